import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

import factsift as fs
from factsift.core.records import Scores
from factsift.dataset.opening import open_data
from factsift.dataset.split import folds_of
from factsift.systems.batching.batch import Bags
from factsift.systems.catalogue import neural_systems
from factsift.systems.networks import products, segments
from factsift.systems.networks.cascade import CANDIDATE, Cascade
from factsift.systems.networks.encoders import cnn, rnn, word_attention
from factsift.systems.settings import Settings
from factsift.systems.training import checkpoints, loop, optimizer
from factsift.systems.training.data import training_part
from factsift.systems.training.strategies.pairs import PairStrategy


def train(system, toy, **options):
    chosen = neural_systems()[system]
    settings = replace(chosen.encoder.defaults, hidden_width=16, epochs=4, policy_epochs=2, warmup_share=0.25)
    return loop.train_network(chosen, open_data(toy["train"]), settings, dev=open_data(toy["dev"]), **options)


@pytest.mark.parametrize("system", ["sift", "cnn+att+rl"])
def test_training_that_was_stopped_ends_as_if_it_had_not_been(system, toy, tmp_path, monkeypatch):
    whole, history = train(system, toy)
    write, epochs, real_epoch = checkpoints.Checkpoint.write, [], loop._train_epoch

    def stop_once(strategy, optimizer, seed, epoch, *others):
        epochs.append(epoch)
        if epochs == [0, 1, 2]:
            raise KeyboardInterrupt
        return real_epoch(strategy, optimizer, seed, epoch, *others)

    monkeypatch.setattr(checkpoints.Checkpoint, "write", lambda *all_, is_last: write(*all_, is_last=True))
    monkeypatch.setattr(loop, "_train_epoch", stop_once)
    with pytest.raises(KeyboardInterrupt):
        train(system, toy, checkpoint=tmp_path / "saved")
    resumed, resumed_history = train(system, toy, checkpoint=tmp_path / "saved")
    assert epochs == [0, 1, 2, 2, 3]
    assert [epoch.loss for epoch in resumed_history] == [epoch.loss for epoch in history]
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), rtol=0, atol=0)


def test_the_adversarial_step_adds_the_gradient_at_the_worst_nearby_words(build, toy):
    network, packer = build("sift", toy["dev"], adversarial_step=0.3, dropout=0)
    strategy = PairStrategy(network, packer, np.random.default_rng(0))
    rows, bags = strategy.start_epoch(0, 1)[0]
    batch = packer.pack(rows)

    def loss_and_gradient(words):
        loss = strategy.loss(
            network.selector.logits(network.encoder(batch, words.requires_grad_()), bags), bags
        )
        return loss.item(), torch.autograd.grad(loss, words)[0]

    words = network.word_vectors(batch)
    loss, gradient = loss_and_gradient(words)
    worse, second = loss_and_gradient(words.detach() + 0.3 * torch.nn.functional.normalize(gradient))
    assert loop._add_gradients(strategy, batch, bags, words) == pytest.approx(loss)
    assert worse > loss
    torch.testing.assert_close(words.grad, gradient + second)


def test_a_pair_with_a_verdict_is_in_every_epoch_and_weighs_more(build, toy):
    network, packer = build("sift", toy["dev"], na_ratio=1)
    dataset = packer.dataset
    pair = np.setdiff1d(np.arange(len(dataset.pairs)), dataset.labels[:, 0])[0]
    verdict = [dataset.pairs.head[pair], 2, dataset.pairs.tail[pair], 0]
    dataset = replace(dataset, facts=dataset.facts[:2], verdicts=np.array([verdict], np.int32))
    strategy = PairStrategy(network, network.packer(dataset), np.random.default_rng(0))
    for epoch in range(5):
        ((rows, bags),) = strategy.start_epoch(epoch, 5)
        (bag,), (relation,) = np.nonzero(bags.weights > 1)
        assert (rows[bags.offsets[bag]], relation) == (dataset.pairs.offsets[pair], 2)
    one = Bags(np.array([0, 1]), np.zeros((1, 3), np.float32), weights=np.array([[1, 1, 3]], np.float32))
    assert strategy.loss(torch.zeros(1, 2, 3), one).item() == pytest.approx(4 * np.log(2))


def test_a_fold_knows_no_fact_about_the_pairs_that_it_scores(record):
    dataset = open_data(
        [record("{h} met {t}", head, tail, "met") for head, tail in ["AB", "BA", "AC", "CD", "DE", "EF"]]
    )
    is_held_out = folds_of(dataset, 3) == folds_of(dataset, 3)[0]
    part = training_part(dataset, is_held_out)
    assert 0 < len(part.facts) == len(part.labels) == np.sum(~is_held_out)


def test_only_candidates_get_the_second_pass(record):
    class Fixed:
        settings = Settings(deep_share=0.5)

        def __init__(self, *values):
            self.values = np.array([[1 - value, value] for value in values], np.float32)

        def score(self, dataset):
            assert len(dataset.pairs) == len(self.values)
            return Scores(*(self.values.copy() for _ in range(3)))

    dataset = open_data([record("{h} met {t}", "A", "B"), record("{h} met {t}", "C", "D")])
    scores = Cascade(Fixed(CANDIDATE / 2, 0.4), Fixed(0.9)).score(dataset)
    for own in scores.pairs, scores.rows:
        np.testing.assert_allclose(own, [[0.995, 0.005], [0.4, 0.6]], rtol=1e-5)
    np.testing.assert_allclose(scores.wording[:, 1], [0.005, 0.4])


def torchrun(*arguments):
    launcher = ["torch.distributed.run", "--nproc-per-node=2", "--standalone", "--local-addr=127.0.0.1"]
    subprocess.run([sys.executable, "-m", *launcher, "-m", "factsift", *arguments], check=True)


def test_two_torchrun_processes_do_one_run(toy_text, tmp_path):
    inputs = toy_text["corpus"], "--kb", toy_text["kb"], "--entities", toy_text["names"]
    torchrun("run", *inputs, "--out", tmp_path, "--vectors", "none", "--epochs", "2", "--top", "5")
    assert len((tmp_path / "facts.jsonl").read_text().splitlines()) == 5


def test_two_torchrun_processes_train_one_model(toy, toy_files, tmp_path):
    command = ["train", toy_files["train"], "--dev", toy_files["dev"], "--out", tmp_path / "model"]
    torchrun(*command, "--vectors", "none", "--epochs", "3")
    alone = fs.train(toy["train"], dev=toy["dev"], vectors="none", epochs=3)
    shared = json.loads((tmp_path / "model/model.json").read_text())["training"]
    assert shared["dev"]["auc"] == pytest.approx(alone.training["dev"]["auc"], abs=0.03)
    assert shared["epochs"][-1]["loss"] < shared["epochs"][0]["loss"] / 2


@pytest.mark.parametrize("system", ["sift", "sift-deep", "pcnn+2att", "bigru+att", "blstm+c2sa"])
def test_the_twins_learn_as_on_a_gpu(system, toy, backbone, monkeypatch):
    for module in segments, cnn, rnn, word_attention, products, optimizer:
        monkeypatch.setattr(module, "has_kernels", lambda tensor: False)
    monkeypatch.setattr(products, "FASTEST", "bfloat16")
    chosen = neural_systems()[system]
    settings = replace(
        chosen.encoder.defaults, hidden_width=16, epochs=3, learning_rate=0.01, backbone=backbone
    )
    _, history = loop.train_network(chosen, open_data(toy["test"]), settings)
    assert history[-1].loss < history[0].loss
