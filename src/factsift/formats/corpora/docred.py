"""DocRED: documents of tokens, with their entities and facts."""

from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from factsift.core.tally import Tally
from factsift.formats.corpora.documents import Document, GivenMention
from factsift.formats.items import Origin, as_list, as_offset, as_text

_LAYOUT = (
    'A DocRED document has "sents" of tokens, a "vertexSet" of mentions with "sent_id" and "pos", '
    'and "labels" with "h", "r" and "t"'
)
_LABEL_KEYS = {"h": "head", "r": "relation_id", "t": "tail"}
_BREAK = "\n\n"  # which no sentence crosses


def is_docred(fields: Any) -> bool:
    return isinstance(fields, Mapping) and "vertexSet" in fields


def read_docred(
    fields: Mapping[str, Any], default_id: str, origin: Origin, number: int, tally: Tally
) -> Document:
    """An entity means nothing outside its document, so its id is `title#number:name`."""
    id_ = as_text(fields.get("title")).strip() or default_id
    try:
        text, starts = _join([list(map(as_text, _listed(own, "sents"))) for own in _at(fields, "sents")])
        ids, mentions = [], []
        for place, vertex in enumerate(_at(fields, "vertexSet")):
            spans = [(*_span(given, starts), given.get("type")) for given in _objects(vertex, "vertexSet")]
            name = text[spans[0][0] : spans[0][1]].strip() if spans else ""
            ids.append(f"{id_}#{place}:{name}")
            for start, end, type_ in spans:
                if text[start:end].strip():
                    mentions.append(GivenMention(start, end, ids[-1], as_text(type_)))
                else:
                    tally.drop("mentions that cover no words", examples=[id_])
        facts = tuple(
            (_pick(ids, head, "h"), as_text(relation), _pick(ids, tail, "t"))
            for head, relation, tail in _labels(fields.get("labels"))
        )
    except ValueError as error:
        raise origin.error(f"in the document {id_[:60]!r}, {error}", _LAYOUT, number) from error
    return Document(id_, text, id_, tuple(mentions), facts=facts)


def _labels(labels: Any) -> list[tuple[Any, ...]]:
    """Hugging Face has other keys, and a list under each in place of a list of objects."""
    if isinstance(labels, Mapping):
        columns = [_at(labels, own if own in labels else other) for own, other in _LABEL_KEYS.items()]
        if len(set(map(len, columns))) > 1:
            raise ValueError('the lists of "labels" differ in length')
        return list(zip(*columns, strict=True))
    listed = _objects([] if labels is None else labels, "labels")
    return [tuple(label.get(own, label.get(other)) for own, other in _LABEL_KEYS.items()) for label in listed]


def _join(sentences: list[list[str]]) -> tuple[str, list[list[int]]]:
    """The text, and for each sentence where its tokens start and where one more would."""
    texts, starts, at = [" ".join(tokens) for tokens in sentences], [], 0
    for tokens, text in zip(sentences, texts, strict=True):
        starts.append(list(accumulate((len(token) + 1 for token in tokens), initial=at)))
        at += len(text) + len(_BREAK)
    return _BREAK.join(texts), starts


def _span(mention: Mapping[str, Any], starts: list[list[int]]) -> tuple[int, int]:
    own = _pick(starts, mention.get("sent_id"), "sent_id")
    ends = [_pick(own, token, "pos") for token in _at(mention, "pos")]
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise ValueError(f'"pos" is {mention["pos"]}, and not a start and a later end')
    return ends[0], ends[1] - 1


def _pick(options: list[Any], value: Any, key: str) -> Any:
    if (index := as_offset(value)) is None or not 0 <= index < len(options):
        raise ValueError(f'"{key}" has {as_text(value)[:20] or "nothing"}, which is out of range')
    return options[index]


def _at(fields: Mapping[str, Any], key: str) -> list[Any]:
    return _listed(fields.get(key), key)


def _listed(value: Any, key: str) -> list[Any]:
    if (listed := as_list(value)) is None:
        raise ValueError(f'"{key}" lacks a list')
    return listed


def _objects(value: Any, key: str) -> list[Mapping[str, Any]]:
    listed = _listed(value, key)
    if not all(isinstance(item, Mapping) for item in listed):
        raise ValueError(f'"{key}" lacks an object')
    return listed
