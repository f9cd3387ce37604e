import os

import pytest

from factsift.dataset.opening import open_data


@pytest.fixture(scope="session")
def make_dataset():
    """A dataset from (sentence, head, tail, relation). Each name is found in its sentence."""

    def mention(words, name):
        parts = name.split()
        start = next(start for start in range(len(words)) if words[start : start + len(parts)] == parts)
        return {"id": name, "name": name, "pos": [start, start + len(parts)]}

    def record(sentence, head, tail, relation):
        words = sentence.split()
        return {"token": words, "h": mention(words, head), "t": mention(words, tail), "relation": relation}

    return lambda *rows: open_data([record(*row) for row in rows])


@pytest.fixture(scope="session")
def english_pipeline():
    folder = os.environ.get("FACTSIFT_TEST_SPACY_MODEL")
    if not folder:
        pytest.skip("set FACTSIFT_TEST_SPACY_MODEL to the folder of en_core_web_sm")
    return folder
