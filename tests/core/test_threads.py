import time

import pytest

from factsift.core.threads import n_threads, parallel_tasks, pause_point, thread_pool


@pytest.mark.parametrize(("threads", "shares"), [(1, [1, 1, 1]), (2, [1, 1, 1]), (7, [2, 2, 2])])
def test_tasks_side_by_side_share_the_threads(threads, shares):
    with thread_pool(threads):
        assert parallel_tasks(lambda item: (item, n_threads()), "abc") == list(
            zip("abc", shares, strict=True)
        )


@pytest.mark.parametrize("failing", [0, 1])
@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_a_failure_ends_the_other_tasks(failing, error):
    finished = []

    def work(number):
        for _ in range(2_000):
            if number == failing:
                raise error
            time.sleep(0.005)
            pause_point()
        finished.append(number)

    with thread_pool(2), pytest.raises(error):
        parallel_tasks(work, range(3))
    assert not finished


def test_three_tasks_take_turns_on_two_threads(monkeypatch):
    monkeypatch.setattr("factsift.core.threads._TURN_SECONDS", 0)
    running, sizes, order = set(), set(), []

    def work(number):
        for _ in range(30):
            running.add(number)
            time.sleep(0.002)
            sizes.add(len(running))
            order.append(number)
            running.remove(number)
            pause_point()

    with thread_pool(2):
        parallel_tasks(work, range(3))
    assert max(sizes) == 2
    assert set(order[:30]) == {0, 1, 2}
