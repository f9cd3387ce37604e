"""An entailment model as a checker: the text is its premise, and the claim its hypothesis."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import torch
from scipy.special import logsumexp
from tokenizers import Encoding, Tokenizer

from factsift.core.arrays import Array, longest_first
from factsift.core.errors import SettingsError
from factsift.core.model_hub import loading, model_folder, quiet_transformers
from factsift.core.paths import stamps_in, without_folder
from factsift.core.threads import parallel_map
from factsift.systems.checking.checker import Question
from factsift.systems.checking.deberta import MAX_PIECES, Deberta, is_plain_deberta
from factsift.systems.checking.linear_layers import weight_bits

_FIX = "Give an entailment model with safetensors weights and a tokenizer.json, by name or folder"
_BATCH_PIECES = {"cpu": 448, "cuda": 32_768}  # on a CPU, what stays in the cache
_LOADING = Lock()


@dataclass(frozen=True)
class EntailmentModel:
    source: str  # a folder, or a name on the hub
    revision: str | None = None
    device: str = "cpu"

    @property
    def name(self) -> str:
        return without_folder(self.source)

    @cached_property
    def identity(self) -> tuple[object, ...]:
        files = [stamp[1:3] for stamp in stamps_in(self.source)] or self.folder().name
        return self.name, files, weight_bits(torch.device(self.device))

    @property
    def questions_at_once(self) -> int:
        return 128 if self.device == "cpu" else 8192

    def folder(self) -> Path:
        with loading(f"The checker {self.name!r}", _FIX):
            return model_folder(self.source, self.revision)

    def __call__(self, questions: Sequence[Question]) -> Array:
        if not questions:
            return np.empty(0, np.float32)
        with _LOADING:
            reader = _load(self, json.dumps(self.identity))
        return reader(questions)


def _entailment_label(config: dict[str, Any], name: str) -> int:
    for number, label in config.get("id2label", {}).items():
        if label.lower().startswith("entail"):
            return int(number)
    raise SettingsError(f"The checker {name!r} has no label called entailment. {_FIX}.")


@lru_cache(maxsize=2)
def _load(model: EntailmentModel, identity: str) -> Callable[[Sequence[Question]], Array]:
    """Kept for the process. With `identity`, a folder that has changed is read again."""
    folder, device = model.folder(), torch.device(model.device)
    with loading(f"The checker {model.name!r}", _FIX):
        config = json.loads((folder / "config.json").read_bytes())
        label, bits = _entailment_label(config, model.name), weight_bits(device)
        tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
        is_fast = is_plain_deberta(config) and (folder / "model.safetensors").is_file()
        network = Deberta(folder, config, device, bits) if is_fast else _AnyClassifier(folder, device)
    tokenizer.no_padding()
    tokenizer.enable_truncation(min(MAX_PIECES, config.get("max_position_embeddings", 514) - 2))
    # In floats an answer would depend a little on its batch, so a CPU then takes one question at a time.
    n_pieces = _BATCH_PIECES[device.type] if (is_fast and bits <= 8) or device.type == "cuda" else 1

    def read(questions: Sequence[Question]) -> Array:
        encoded = tokenizer.encode_batch_fast(list(map(tuple, questions)))
        batches = list(longest_first(np.array(list(map(len, encoded))), n_pieces))
        logits = np.concatenate(
            parallel_map(lambda own: network.logits([encoded[at] for at in own]), batches)
        )
        odds = logits[:, label] - logsumexp(np.delete(logits, label, 1), 1)
        return odds[np.argsort(np.concatenate(batches))]

    return read


class _AnyClassifier:
    def __init__(self, folder: Path, device: torch.device) -> None:
        with quiet_transformers("A checker that is no DeBERTa v3") as library:
            self._model = library.AutoModelForSequenceClassification.from_pretrained(
                folder, trust_remote_code=False, use_safetensors=True, dtype=torch.float32
            ).to(device)

    @torch.inference_mode()
    def logits(self, texts: Sequence[Encoding]) -> Array:
        config = self._model.config
        parts = {"input_ids": "ids", "attention_mask": "attention_mask"}
        if getattr(config, "type_vocab_size", 0) > 1:
            parts["token_type_ids"] = "type_ids"
        for text in texts:
            text.pad(len(texts[0]), pad_id=config.pad_token_id or 0)
        inputs = {
            name: torch.tensor([getattr(text, part) for text in texts], device=self._model.device)
            for name, part in parts.items()
        }
        return self._model(**inputs).logits.cpu().numpy()
