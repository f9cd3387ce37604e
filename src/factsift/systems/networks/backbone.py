"""A Hugging Face encoder: fetched by name or folder, rebuilt from a saved model, and run over sentences."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from factsift.core.arrays import Array, longest_first
from factsift.core.errors import SettingsError
from factsift.core.model_hub import load_tokenizer, loading, model_folder, quiet_transformers
from factsift.systems.batching.pieces import Backbone, Pieces
from factsift.systems.networks.products import IntegerLayers, Precision, precision_of
from factsift.systems.networks.side_by_side import side_by_side
from factsift.systems.networks.tensors import has_bfloat16, has_kernels, to_device_of

# Padded pieces in one call. On a CPU padding costs as much as text, and on a GPU each call does.
_CALL_SIZES = {"float32": 320, "int16": 320, "bfloat16": 1024}  # autocast rounds the weights at each call
_GPU_CALL = 65_536
_REMEMBERED = 2_048  # pieces whose activations a CPU keeps: about 450 MB with the default backbone


@lru_cache(maxsize=1)
def fetch_backbone(name: str) -> tuple[Backbone, dict[str, Tensor]]:
    """The encoder's description and its weights. Neither code nor a pickle from the hub is ever run."""
    fix = "Give a folder, or the name of an encoder with safetensors weights on the Hugging Face hub"
    with (
        quiet_transformers("A transformer") as library,
        loading(f"The backbone {name!r}", fix),
        torch.random.fork_rng(devices=[]),
    ):
        torch.default_generator.manual_seed(0)  # for layers that the file lacks, such as a pooler
        folder = model_folder(name)
        tokenizer = load_tokenizer(library, folder)
        model = library.AutoModel.from_pretrained(
            folder, trust_remote_code=False, use_safetensors=True, dtype=torch.float32
        )
        description = tokenizer.backend_tokenizer.to_str()
    if getattr(model.config, "is_encoder_decoder", False):
        raise SettingsError(f"The backbone {name!r} has a decoder. Give an encoder alone, such as a BERT.")
    # Some models keep two positions for padding.
    n_positions = getattr(model.config, "max_position_embeddings", 514) - 2
    config = {key: value for key, value in model.config.to_dict().items() if not key.startswith("_")}
    return Backbone(config, description, min(tokenizer.model_max_length, n_positions)), model.state_dict()


def build_backbone(backbone: Backbone) -> Any:
    """With random weights."""
    # These entries can name code to fetch, and a saved model is only data.
    config = {key: value for key, value in backbone.config.items() if "implementation" not in key}
    config.pop("auto_map", None)
    with quiet_transformers("A transformer") as library:
        # On sentences, the fused attention's backward pass is several times slower on a CPU.
        model = library.AutoModel.from_config(
            library.AutoConfig.for_model(**config), dtype=torch.float32, attn_implementation="eager"
        )
    model.get_input_embeddings().requires_grad_(False)  # most of the weights, and mostly unseen in a batch
    return model


def read_pieces(model: Any, pieces: Pieces, embedded: Tensor, training: bool) -> Tensor:
    """`(n_pieces, width)`: the last layer's states, from the pieces' `embedded` input vectors."""
    sizes, kind = np.diff(pieces.offsets), embedded.device.type
    precision = precision_of(training=training and has_kernels(embedded))
    if training and embedded.is_cuda and has_bfloat16(embedded.device):
        precision = "bfloat16"
    rounding, call_size = _rounding(precision, kind), _CALL_SIZES[precision] if embedded.is_cpu else _GPU_CALL

    def read(places: Array, is_piece: Array) -> Tensor:
        inputs, mask = embedded[to_device_of(places, embedded)], to_device_of(is_piece, embedded)
        with rounding():
            return model(inputs_embeds=inputs, attention_mask=mask).last_hidden_state.flatten(0, 1)

    # Few distinct shapes, since torch compiles and keeps a kernel for each.
    lengths = np.minimum(-(-sizes // 4) * 4, sizes.max())
    calls, where, n_done = [], np.empty(len(embedded), np.int64), 0
    for group in longest_first(lengths, call_size):
        steps = np.arange(lengths[group[0]])
        is_piece = steps < sizes[group, None]
        places = (pieces.offsets[group, None] + steps) * is_piece
        calls.append(partial(read, places, is_piece))
        where[places[is_piece]] = n_done + np.flatnonzero(is_piece)
        n_done += is_piece.size
    if training and embedded.is_cpu:
        weights = [weight for weight in model.parameters() if weight.requires_grad]
        states = side_by_side(calls, weights, _REMEMBERED // call_size)
    else:
        states = tuple(call() for call in calls)
    return torch.cat(states).index_select(0, to_device_of(where, embedded)).float()


def _rounding(precision: Precision, kind: str) -> Callable[[], AbstractContextManager[Any]]:
    if precision == "bfloat16":
        return partial(torch.autocast, kind, torch.bfloat16)
    layers = IntegerLayers() if precision == "int16" else nullcontext()
    return lambda: layers
