"""A DeBERTa v3 text classifier (He et al. 2021, 2023), for inference alone.

It gives what transformers' does, several times as fast: the distances are projected once and not for each
batch, nothing is padded, the products are in 8 bits, and the last layer reads only the first token.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import safe_open
from tokenizers import Encoding
from torch import Tensor
from torch.nn.functional import gelu, layer_norm, linear, scaled_dot_product_attention

from factsift.core.arrays import Array, offsets_of, places_in
from factsift.core.threads import parallel_map
from factsift.systems.checking.linear_layers import linear_layer
from factsift.systems.kernels.disentangled import STRIDE, attend_within_texts
from factsift.systems.networks.tensors import has_kernels, kernel_array, to_device_of

MAX_PIECES = 256
_REACH = MAX_PIECES + 40  # past the longest text, and no power of two, at which the cache would thrash

Layer = Callable[[Tensor], Tensor]


def is_plain_deberta(config: dict[str, Any]) -> bool:
    """Whether the model is of the one form that `Deberta` computes."""
    form = {
        "model_type": "deberta-v2",
        "relative_attention": True,
        "share_att_key": True,
        "position_biased_input": False,
        "norm_rel_ebd": "layer_norm",
        "hidden_act": "gelu",
        "pooler_hidden_act": "gelu",
        "type_vocab_size": 0,
    }
    return (
        all(config.get(name) == value for name, value in form.items())
        and all(kind in config.get("pos_att_type", "") for kind in ("c2p", "p2c"))
        and config.get("position_buckets", 0) > 0
        and not config.get("conv_kernel_size")
        and config.get("embedding_size", config["hidden_size"]) == config["hidden_size"]
        and config["hidden_size"] % (config["num_attention_heads"] * STRIDE) == 0
        and config["intermediate_size"] % STRIDE == 0
    )


@dataclass(frozen=True)
class _Block:
    by_distance: Tensor  # as `attend_within_texts` takes it
    project: Layer  # to queries, keys and values
    merge_heads: Layer
    first_norm: Layer
    widen: Layer
    narrow: Layer
    second_norm: Layer


class Deberta:
    def __init__(self, folder: Path, config: dict[str, Any], device: torch.device, bits: int) -> None:
        self._config, self._device, self._bits = config, device, bits
        self._dtype = torch.float16 if bits == 16 else torch.float32
        self._file = safe_open(folder / "model.safetensors", "pt")
        self._words = self._file.get_tensor("deberta.embeddings.word_embeddings.weight").to(device)
        self._word_norm = self._norm("deberta.embeddings.LayerNorm")
        distances = self._norm("deberta.encoder.LayerNorm")(
            self._read("deberta.encoder.rel_embeddings.weight")
        )
        distances = distances[self._buckets()]
        self._blocks = parallel_map(
            lambda number: self._block(f"deberta.encoder.layer.{number}", distances),
            range(config["num_hidden_layers"]),
        )
        self._pooler, self._classifier = self._weights("pooler.dense"), self._weights("classifier")

    @torch.inference_mode()
    def logits(self, texts: Sequence[Encoding]) -> Array:
        """`(n_texts, n_labels)`, for texts with at most `MAX_PIECES` pieces."""
        offsets = offsets_of(list(map(len, texts)))
        ids = to_device_of(
            np.fromiter(chain.from_iterable(text.ids for text in texts), np.int64), self._words
        )
        states = self._word_norm(self._words[ids].to(self._dtype))
        for block in self._blocks:
            projected = block.project(states).view(len(states), 3, self._config["num_attention_heads"], -1)
            mixed = attend(projected, offsets, block.by_distance)
            if block is self._blocks[-1]:
                first = to_device_of(offsets[:-1], states)
                states, mixed = states[first], mixed[first]
            states = block.first_norm(block.merge_heads(mixed).add_(states))
            states = block.second_norm(block.narrow(gelu(block.widen(states))).add_(states))
        # One text at a time on a CPU, where a product's rounding depends on its number of rows.
        parts = states.split(1) if states.is_cpu else [states]
        logits = [linear(gelu(linear(part.clone(), *self._pooler)), *self._classifier) for part in parts]
        return torch.cat(logits).float().cpu().numpy()

    def _block(self, name: str, distances: Tensor) -> _Block:
        n_heads = self._config["num_attention_heads"]
        query, key, value = (
            self._weights(f"{name}.attention.self.{part}_proj") for part in ("query", "key", "value")
        )
        scale = (3 * self._config["hidden_size"] / n_heads) ** -0.5
        query = query[0] * scale, query[1] * scale
        by_distance = torch.stack([linear(distances, *query).T, linear(distances, *key).T])
        weight, bias = (torch.cat(parts) for parts in zip(query, key, value, strict=True))
        return _Block(
            by_distance.reshape(2, n_heads, -1, len(distances)).contiguous(),
            linear_layer(weight, bias, self._bits),
            linear_layer(*self._weights(f"{name}.attention.output.dense"), self._bits),
            self._norm(f"{name}.attention.output.LayerNorm"),
            linear_layer(*self._weights(f"{name}.intermediate.dense"), self._bits),
            linear_layer(*self._weights(f"{name}.output.dense"), self._bits),
            self._norm(f"{name}.output.LayerNorm"),
        )

    def _buckets(self) -> Tensor:
        """The row of the table of distances for each `j - i`. Far ones share rows, on a log scale."""
        n_buckets, longest = self._config["position_buckets"], self._config.get("max_relative_positions", -1)
        longest, half = longest if longest > 0 else self._config["max_position_embeddings"], n_buckets // 2
        signed = -torch.arange(-_REACH, _REACH)
        size = signed.abs()
        far = (
            (size.clamp(min=half) / half).log() / math.log((longest - 1) / half) * (half - 1)
        ).ceil() + half
        return (torch.where(size <= half, size, far.long()) * signed.sign() + n_buckets).clamp(
            0, 2 * n_buckets - 1
        )

    def _read(self, name: str) -> Tensor:
        return self._file.get_tensor(name).to(self._device, self._dtype)

    def _weights(self, name: str) -> tuple[Tensor, Tensor]:
        return self._read(f"{name}.weight"), self._read(f"{name}.bias")

    def _norm(self, name: str) -> Layer:
        weight, bias = self._weights(name)
        return lambda states: layer_norm(states, weight.shape, weight, bias, self._config["layer_norm_eps"])


def attend(projected: Tensor, offsets: Array, by_distance: Tensor) -> Tensor:
    """`(n_tokens, n_heads * width)`. `attend_within_texts` describes the arguments."""
    if has_kernels(projected):
        mixed = torch.empty(len(projected), projected[0, 0].numel())
        attend_within_texts(kernel_array(projected), offsets, kernel_array(by_distance), mixed.numpy())
        return mixed
    sizes = np.diff(offsets)
    longest, middle = int(sizes.max()), by_distance.shape[3] // 2
    text, place = (to_device_of(numbers, projected) for numbers in places_in(sizes))
    padded = projected.new_zeros(len(sizes), longest, *projected.shape[1:])
    padded[text, place] = projected
    queries, keys, values = padded.permute(2, 0, 3, 1, 4)
    queries_at, keys_at = by_distance[..., middle - longest : middle + longest]
    steps = torch.arange(longest, device=projected.device)
    distance = (steps - steps[:, None] + longest).expand(*queries.shape[:2], -1, -1)
    bias = (queries @ keys_at).gather(3, distance) + (keys @ queries_at).gather(3, distance.mT).mT
    bias.masked_fill_((steps >= to_device_of(sizes, projected)[:, None])[:, None, None], -torch.inf)
    mixed = scaled_dot_product_attention(queries, keys, values, bias, scale=1.0)
    return mixed.transpose(1, 2)[text, place].flatten(1)
