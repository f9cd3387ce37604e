import time

import pytest

from factsift.threads import computing, end_if_abandoned, n_threads, side_by_side


@pytest.mark.parametrize(("threads", "shares"), [(1, [1, 1, 1]), (2, [1, 1, 2]), (7, [2, 2, 2])])
def test_tasks_side_by_side_share_the_threads(threads, shares):
    with computing(threads):
        assert side_by_side(lambda item: (item, n_threads()), "abc") == list(zip("abc", shares, strict=True))


@pytest.mark.parametrize("failing", [0, 1])
@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_a_failure_ends_the_other_tasks(failing, error):
    finished = []

    def work(number):
        for _ in range(2_000):
            if number == failing:
                raise error
            time.sleep(0.005)
            end_if_abandoned()
        finished.append(number)

    with computing(2), pytest.raises(error):
        side_by_side(work, range(3))
    assert not finished
