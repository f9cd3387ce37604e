import numpy as np
import polars as pl
import pytest

from factsift.core.tokens import tokenize


def tokens_of(text, edges=()):
    found, token_edges = tokenize(pl.Series([text]), np.array([0]), np.array([edges], np.int64))
    return [found.words[token] for token in found.tokens], token_edges[0].tolist()


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Ada's half-century, 1892.", ["Ada", "'", "s", "half", "-", "century", ",", "1892", "."]),
        ("Zoe\u0308\u00a0left", ["Zoe\u0308", "left"]),
        ("王小明在HQ。", ["王", "小", "明", "在", "HQ", "。"]),
        ("東京タワーへ", ["東", "京", "タ", "ワ", "ー", "へ"]),
        ("ที่ตาก", ["ที่", "ต", "า", "ก"]),
    ],
)
def test_tokens(text, tokens):
    assert tokens_of(text)[0] == tokens


def test_a_token_ends_at_every_edge():
    assert tokens_of("😀 Lowmerey folk", [2, 9]) == (["😀", "Lowmere", "y", "folk"], [1, 2])
