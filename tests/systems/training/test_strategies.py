from collections import Counter
from math import log

import numpy as np
import pytest
import torch

from factsift.core.arrays import owners_of
from factsift.dataset.opening import open_data
from factsift.systems.batching.batch import Bags
from factsift.systems.catalogue import neural_systems
from factsift.systems.kernels.episodes import play_episodes
from factsift.systems.training.strategies.base import bags_by_fact
from factsift.systems.training.strategies.reinforcement import Environment
from factsift.systems.training.strategies.soft_labels import soft_labels


@pytest.fixture
def strategy_of(build):
    def strategy_of(system, records, **settings):
        network, packer = build(system, records, hidden_width=8, **settings)
        return neural_systems()[system].method.strategy(network, packer, np.random.default_rng(0))

    return strategy_of


def rows_of(batches):
    return sorted(np.concatenate([rows for rows, _ in batches]).tolist())


def test_a_pair_with_two_relations_is_two_bags(record):
    lines = [
        record(f"{{h}} {verb} {{t}}", relation=name) for verb in ("left", "ruled") for name in ("a", "b")
    ]
    bags = bags_by_fact(open_data([*lines, record("{h} met {t}", tail="Brin")]))
    contents = {int(label): bags.take(np.array([bag])).rows.tolist() for bag, label in enumerate(bags.labels)}
    assert contents == {1: [0, 1], 2: [0, 1], 0: [2]}


@pytest.mark.parametrize("system", ["pcnn+att", "pcnn+c2sa", "pcnn+att+softlabel"])
def test_every_row_is_used_once_in_every_epoch(strategy_of, toy, system):
    strategy = strategy_of(system, toy["train"])
    for epoch in range(2):
        assert rows_of(strategy.start_epoch(epoch, 2)) == list(range(len(strategy.packer.dataset.rows)))


@pytest.mark.parametrize("system", ["pcnn+att", "sift"])
def test_a_giant_bag_is_sampled_anew(strategy_of, record, system):
    lines = [record(f"{{h}} left {{t}} in {year}", relation="left") for year in range(60)]
    strategy = strategy_of(system, lines, max_bag_size=5)
    first, second = (rows_of(strategy.start_epoch(epoch, 2)) for epoch in range(2))
    assert len(set(first)) == len(set(second)) == 5
    assert first != second


def test_the_loss_is_the_negative_log_likelihood(strategy_of, toy):
    logits, bags = torch.tensor([[0, log(3)], [0, 0]]), Bags(np.arange(3), np.array([1, 0]))
    assert strategy_of("pcnn+att", toy["dev"]).loss(logits, bags).item() == pytest.approx(-log(3 / 4 / 2) / 2)


def test_superbags_share_a_label_change_each_epoch_and_leave_na_alone(strategy_of, toy):
    strategy, groupings = strategy_of("pcnn+c2sa", toy["train"], superbag_size=3), []
    for epoch in range(2):
        sizes, grouping = Counter(), set()
        for rows, bags in strategy.start_epoch(epoch, 2):
            for start, end in zip(bags.superbags, bags.superbags[1:], strict=False):
                (label,) = set(bags.labels[start:end])
                sizes[bool(label), end - start] += 1
                grouping.add(frozenset(rows[bags.offsets[start] : bags.offsets[end]]))
        assert {size for is_relation, size in sizes if not is_relation} == {1}
        assert sizes[True, 1] + sizes[True, 2] <= 2 < sizes[True, 3]
        groupings.append(grouping)
    assert groupings[0] != groupings[1]


def test_a_soft_label_gives_way_only_below_its_share_of_the_best():
    probabilities = torch.tensor([[0.8, 0.2], [0.75, 0.25], [0.05, 0.95], [0.1, 0.9]])
    labels, confidence = torch.tensor([1, 1, 0, 0]), torch.tensor([0.7, 0.7, 0.9, 0.9])
    assert soft_labels(probabilities, labels, confidence).tolist() == [0, 1, 1, 0]


def test_soft_labels_start_after_the_warm_up(strategy_of, toy):
    strategy, losses = (
        strategy_of("pcnn+att+softlabel", toy["dev"], warmup_share=0.5, relation_confidence=0.7),
        [],
    )
    for epoch in 1, 2:
        strategy.start_epoch(epoch, 4)
        losses.append(strategy.loss(torch.tensor([[log(9), 0]]), Bags(np.arange(2), np.array([1]))).item())
    assert losses == pytest.approx([-log(0.1), -log(0.9)])


def test_an_episode_remembers_the_mean_of_what_it_kept():
    own, remembered = np.zeros(4), np.array([log(3), -log(3), 50, 50])
    kept, for_own, for_memory = play_episodes(
        own, remembered, np.array([0, 4]), np.array([0.4, 0.7, 0.6, 0.1])
    )
    # The chances are 1/2, then 3/4 with the first in memory, then 1/2 twice with the first two.
    assert kept.tolist() == [True, True, False, True]
    assert for_own == pytest.approx([0.5, 0.25, -0.5, 0.5])
    assert for_memory == pytest.approx([0.25 - 0.5 / 2 + 0.5 / 2, -0.5 / 2 + 0.5 / 2, 0, 0])


def test_reinforce_by_hand():
    environment = Environment(
        torch.ones(2, 1), torch.tensor([[2.0], [6]]), np.array([-1.0, -5]), np.array([0, 2])
    )
    # Keeping the first, the second and neither earns -1, -5 and the mean -3: advantages 2, -2 and 0.
    # The states are [1, 0, 2, 1], then [1, 2, 6, 1] if the first was kept and [1, 0, 6, 1] if not.
    draws = np.array([[0.1, 0.9], [0.9, 0.1], [0.9, 0.9]])
    assert environment.gradient(environment.new_policy(), draws).tolist() == pytest.approx([0, -2, -8, 0])
    assert environment.clean(torch.tensor([0.0, 0, -1, 3])).tolist() == [True, False]


def test_the_policy_learns_to_drop_sentences_that_fit_badly():
    rng, offsets = np.random.default_rng(0), np.arange(0, 601, 3)
    noisy = np.arange(600) - offsets[owners_of(offsets)] == rng.integers(3, size=200).repeat(3)
    sentences = torch.tensor(np.where(noisy, -1.0, 1.0)[:, None], dtype=torch.float32)
    environment = Environment(torch.zeros(600, 1), sentences, np.where(noisy, -4.0, -0.1), offsets)
    policy = environment.new_policy()
    for _ in range(10):
        policy += environment.gradient(policy, rng.random((3, 600)))
    assert environment.clean(policy).tolist() == (~noisy).tolist()


def test_joint_training_moves_the_target_by_its_rate(strategy_of, toy):
    strategy = strategy_of("pcnn+att+rl", toy["dev"], target_rate=0.25, policy_epochs=2)
    strategy.start_epoch(0, 2)
    assert strategy.memory.get("policy") is None
    strategy.start_epoch(1, 2)
    assert strategy.memory.get("policy").any()
    bias = strategy.network.selector.output.bias.data
    before = bias.clone()
    bias += 4
    strategy.end_epoch()
    torch.testing.assert_close(bias, before + 1)


def test_the_selector_starts_from_a_trained_classifier_and_never_drops_a_whole_relation(strategy_of, toy):
    strategy = strategy_of("pcnn+att+rl", toy["dev"], policy_epochs=0)
    everything = rows_of(strategy.start_epoch(0, 1))
    assert strategy.memory.get("policy") is None
    strategy.start_epoch(1, 3)
    strategy.memory.get("policy")[-1] = -1e6
    assert rows_of(strategy.start_epoch(2, 3)) == everything


def test_sift_takes_every_labelled_pair_with_all_its_labels_and_a_sample_of_the_rest(strategy_of, record):
    lines = [record("{h} ruled {t}", relation=name) for name in ("a", "b")]
    lines += [record("{h} met {t}", tail=f"Brin{number}") for number in range(9)]
    ((rows, bags),) = strategy_of("sift", lines, na_ratio=3).start_epoch(0, 1)
    assert len(rows) == 4
    assert sorted(bags.labels.tolist()) == [[0, 0, 0]] * 3 + [[0, 1, 1]]
