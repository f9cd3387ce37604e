"""What only a GPU does. The tests that need one skip without it, and the contract test has more."""

import copy
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
import torch

import factsift as fs
from factsift.core.work import job
from factsift.systems.networks.tensors import has_bfloat16

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


@pytest.mark.parametrize(("capability", "expected"), [((7, 0), False), ((7, 5), False), ((8, 0), True)])
def test_emulated_bfloat16_does_not_count(monkeypatch, capability, expected):
    cards = {0: (9, 0), 1: capability}
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: cards[device.index])
    assert has_bfloat16(torch.device("cuda:1")) == expected


@needs_gpu
@pytest.mark.parametrize("system", ["pcnn+att", "pcnn+2att", "bigru+att", "blstm+2att", "sift"])
def test_values_and_gradients_on_cuda_are_those_in_float64(build, toy, system):
    network, packer = build(system, toy["dev"], hidden_width=64, dropout=0)
    batch, results = packer.pack(np.arange(60)), []
    for own in copy.deepcopy(network).double(), network.to("cuda"):
        with torch.no_grad():
            scored = own.eval().encode(batch)
        words = own.word_vectors(batch).requires_grad_()
        (own.train().encoder(batch, words).square().sum() * 1e-9).backward()  # too faint for float16
        results.append([scored.cpu().double(), words.grad.cpu().double()])
    for expected, found, tolerance in zip(*results, (1e-5, 0.03), strict=True):
        assert (found - expected).norm() < tolerance * expected.norm()


@needs_gpu
@pytest.mark.parametrize("system", ["sift", "bigru+2att"])
def test_a_run_on_cuda_lists_what_the_cpu_lists_with_its_model(toy_text, tmp_path, system):
    text = {"corpus": toy_text["corpus"], "kb": toy_text["kb"], "entities": toy_text["names"], "top": 20}
    fs.run(**text, system=system, vectors="none", epochs=4, device="cuda", out=tmp_path)
    on_gpu, on_cpu = (fs.extract(tmp_path, **text, device=device).facts for device in ("cuda", "cpu"))
    np.testing.assert_allclose(on_gpu["score"], on_cpu["score"], atol=1e-4)
    assert len(toy_text["hidden"] & set(on_gpu.select("head", "relation", "tail").rows())) >= 15


@pytest.mark.parametrize(("device", "n_stages"), [("cpu", 2), ("cuda", 1)])
def test_a_cluster_gets_no_work_that_needs_the_gpu(toy, toy_text, monkeypatch, device, n_stages):
    model, sent = fs.train(toy["train"], system="cnn+att", vectors="none"), []
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(job, "connect", nullcontext)
    monkeypatch.setattr(
        job, "cluster", lambda function, _: sent.append(function) or job.this_process(function)
    )
    assert len(replace(model, device=device).extract(toy_text["corpus"], scheduler="a cluster").facts)
    assert len(sent) == n_stages  # finding mentions, and scoring
