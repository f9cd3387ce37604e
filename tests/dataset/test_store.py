import numpy as np
import pytest

from factsift.core.errors import InputError
from factsift.core.tally import Tally
from factsift.dataset.align import align_corpus
from factsift.dataset.store import DATASET_FILES, is_dataset, load_dataset, save_dataset
from factsift.kb.knowledge_base import read_knowledge_base
from factsift.mentions.lexicon import Lexicon


def save(folder, text="Zoë left Ash."):
    kb = read_knowledge_base([("e1", "left", "Ash")], [("e1", "Zoë", "person"), ("e1", "Zo")], tally=Tally())
    dataset = align_corpus([text], Lexicon(kb), Tally())
    save_dataset(dataset, folder)
    return dataset


@pytest.mark.parametrize("text", ["Zoë left Ash.", "No pair is here."])
def test_a_dataset_comes_back_as_it_was(tmp_path, text):
    assert not is_dataset(tmp_path)
    dataset = save(tmp_path, text)
    assert {file.name for file in tmp_path.iterdir()} == set(DATASET_FILES)
    assert repr(load_dataset(tmp_path)).replace("shape=(0,), ", "") == repr(dataset).replace(
        "shape=(0,), ", ""
    )


@pytest.mark.parametrize("name", DATASET_FILES)
def test_a_cut_off_file_is_refused(tmp_path, name):
    save(tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-3])
    with pytest.raises(InputError, match="damaged"):
        load_dataset(tmp_path)


def test_an_index_out_of_range_is_refused(tmp_path):
    np.save(tmp_path / "sentences.tokens.npy", save(tmp_path).sentences.tokens + 1)
    with pytest.raises(InputError, match="out of range"):
        load_dataset(tmp_path)


def test_a_newer_format_is_refused(tmp_path):
    save(tmp_path)
    index = tmp_path / "dataset.json"
    index.write_bytes(index.read_bytes().replace(b'"version": 1', b'"version": 2'))
    with pytest.raises(InputError, match="Upgrade factsift"):
        load_dataset(tmp_path)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("sentences.text.data.npy", b"left", b"lift"), ("dataset.json", b'"left"]', b'"lift"]')],
)
def test_one_changed_letter_is_refused(tmp_path, name, old, new):
    save(tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes().replace(old, new))
    with pytest.raises(InputError, match=f"damaged .{name} has changed"):
        load_dataset(tmp_path)
