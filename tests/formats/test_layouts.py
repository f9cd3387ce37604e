"""Each layout of labelled sentences, with its traps."""

import gzip
import json
import os
from contextlib import suppress
from threading import Thread

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from factsift.core.arrays import owners_of
from factsift.core.errors import InputError, SettingsError
from factsift.dataset.opening import open_data


def lines(*objects):
    return "".join(json.dumps(value) + "\n" for value in objects)


def entity(id_, name, start):
    return {"id": id_, "name": name, "pos": [start, start + len(name)]}


def opennre(text, head, tail, relation="left", ids=("e1", "e2"), **more):
    h, t = (entity(id_, name, text.index(name)) for id_, name in zip(ids, (head, tail), strict=True))
    return {"text": text, "h": h, "t": t, "relation": relation} | more


def array(text, head, tail, relation="left"):
    h, t = {"id": "e1", "word": head, "type": "person"}, {"id": "e2", "word": tail}
    return {"sentence": text, "head": h, "tail": t, "relation": relation}


def reside(text, head, tail, relation="left"):
    return {"sub": head, "obj": tail, "sub_id": "e1", "obj_id": "e2", "rel": relation, "rsent": text}


def cotype(text, head, tail, relation="left"):
    return {
        "sentText": text,
        "entityMentions": [{"start": 0, "text": head, "label": "PERSON"}],
        "relationMentions": [{"em1Text": head, "em2Text": tail, "label": relation}],
    }


def tacred(text, head, tail, relation="left"):
    tokens = text.split()
    spans = {}
    for key, name in (("subj", head), ("obj", tail)):
        start = len(text[: text.index(name)].split())
        spans |= {f"{key}_start": start, f"{key}_end": start + len(name.split()) - 1, f"{key}_type": key}
    return {"id": "x1", "token": tokens, **spans, "relation": relation}


def tagged(text, head, tail, pad=""):
    return text.replace(head, f"<e1>{pad}{head}{pad}</e1>").replace(tail, f"<e2>{pad}{tail}{pad}</e2>")


WRITERS = {
    "opennre": lambda *row: lines(opennre(*row)),
    "opennre-array": lambda *row: json.dumps([array(*row)], indent=1),
    "nre": lambda text, head, tail: f"e1\te2\t{head}\t{tail}\tleft\t{text}\t###END###\n",
    "gids": lambda text, head, tail: f"/m/1\t/m/2\t{head}\t{tail}\tleft\t{text} ###END### \n",
    "reside": lambda *row: lines(reside(*row)),
    "tacred": lambda *row: json.dumps([tacred(*row)]),
    "semeval": lambda *row: f'7\t"{tagged(*row)}"\r\nleft(e1,e2)\r\nComment: <e1>\r\n\r\n',
    "kbp37": lambda *row: f'7\t" {tagged(*row, " ")} "\nleft(e1,e2)\n\n\n',
    "deepke": lambda text, head, tail: (
        "sentence,relation,head,head_offset,tail,tail_offset\n"
        f'"{text.replace('"', '""')}",left,{head},{text.index(head)},{tail},{text.index(tail)}\n'
    ),
    "cotype": lambda *row: lines(cotype(*row)),
}
ROW = "Zoë Quill left Lowmere .", "Zoë Quill", "Lowmere"
each_layout = pytest.mark.parametrize("layout", WRITERS)
seeded = settings(
    max_examples=20,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        content = content if isinstance(content, bytes) else content.encode(errors="surrogateescape")
        (tmp_path / "data.txt").write_bytes(content)
        return open_data(tmp_path / "data.txt", **options)

    return read


def shown(dataset):
    """For each label of each record: its sentence with [head] and {tail} marked, and the relation."""
    found = []
    for _, row, relation in sorted(dataset.records.tolist(), key=lambda record: (record[0], -record[2])):
        text = list(dataset.sentences.text[dataset.rows.sentence[row]])
        a, b, c, d = dataset.rows.text_spans[row]
        for place, form in ((a, "[%s"), (b - 1, "%s]"), (c, "{%s"), (d - 1, "%s}")):
            text[place] = form % text[place]
        found.append(("".join(text), dataset.relations[relation]))
    return found


@each_layout
def test_a_layout_is_recognised_however_it_is_saved(read, layout):
    content = WRITERS[layout](*ROW)
    for dataset in (
        read(content),
        read(content, format=layout),
        read(gzip.compress(f"\ufeff\n{content}".replace("\r", "").replace("\n", "\r\n").encode())),
        read(content.encode("utf-16"), encoding="utf-16"),
    ):
        assert shown(dataset)[0] == ("[Zoë Quill] left {Lowmere} .", "left")
        assert [dataset.entities.names[entity] for entity in dataset.facts[0, ::2]] == list(ROW[1:])
        assert (dataset.tally.counts["records"], dataset.tally.dropped) == (1, {})


@pytest.mark.parametrize("make", [opennre, array, reside, tacred, cotype])
def test_objects_in_any_container(read, tmp_path, make):
    records = [make(*ROW)]
    pl.DataFrame(records).write_parquet(tmp_path / "data.parquet")
    for dataset in (
        *map(open_data, (records, iter(records), pl.DataFrame(records), tmp_path / "data.parquet")),
        *map(read, (lines(*records), json.dumps(records), repr(records[0]))),
    ):
        assert shown(dataset) == [("[Zoë Quill] left {Lowmere} .", "left")]


def test_manual_test_sets_have_several_labels_as_a_list_or_as_repeated_rows(read):
    repeated = read(lines(opennre(*ROW), opennre(*ROW, "born_in")))
    listed = read(lines(opennre(*ROW, "NA", anno_relation_list=["left", "born_in"])))
    for dataset in (repeated, listed):
        assert (len(dataset.rows), [label for _, label in shown(dataset)]) == (1, ["left", "born_in"])
    assert repeated.tally.counts["records that share a row with an earlier one"] == 1
    assert read(lines(opennre(*ROW, "Other"), opennre(*ROW, anno_relation_list=[]))).relations == ["NA"]


@pytest.mark.parametrize("ids", [lambda n: (f"{n}-a", f"{n}-b"), lambda n: ("head", "tail")])
def test_placeholder_ids_give_way_to_names(read, ids):
    names = [f"Ada{n // 2}x" for n in range(100)]
    records = [opennre(f"{name} left Ash {n}", name, "Ash", ids=ids(n)) for n, name in enumerate(names)]
    dataset = read(lines(*records))
    assert (len(dataset.pairs), dataset.entities.ids[:2]) == (50, ["Ada0x", "Ada1x"])


def test_a_token_for_each_character_with_inclusive_ends(read):
    spans = {"h": {"name": "王小明", "pos": [0, 2]}, "t": {"name": "杭州", "pos": [4, 5]}}
    dataset = read(repr({"token": list("王小明在杭州"), **spans, "relation": "unknown"}))
    assert shown(dataset) == [("[王 小 明] 在 {杭 州}", "NA")]


@pytest.mark.parametrize(
    ("text", "head", "tail", "marked"),
    [
        ("ada met bo , who saw ada leave ash", "ada", "ash", "ada met bo , who saw [ada] leave {ash}"),
        ("ashford , ash and ada", "ada", "ash", "ashford , {ash} and [ada]"),
        ("ada saw new_ash , then ash", "ada", "ash", "[ada] saw new_ash , then {ash}"),
        ("low_mere city is in low_mere", "low_mere_city", "low_mere", "[low_mere city] is in {low_mere}"),
        (
            "low mere city , far from low mere",
            "low_mere",
            "low_mere_city",
            "{low mere city} , far from [low mere]",
        ),
        ("ash , ash", "ash", "ash", "[ash] , {ash}"),
        ("ada -lrb- ash\\/elm -rrb-", "ada", "ash\\/elm", "[ada] ( {ash/elm} )"),
        ("zo ë left ash", "zoë", "ash", "[zo ë] left {ash}"),
        ("Zoë left Bjørnby", "Zoe", "Bjrnby", "[Zoë] left {Bjørnby}"),
        ("Ada_Quill's town. (Ash)", "Ada_Quill", "Ash", "[Ada_Quill]'s town. ({Ash})"),
        ("the lids of a kettle", "lid", "kettle", "the [lids] of a {kettle}"),
        ("王小明出生在杭州。", "王小明", "杭州", "[王小明]出生在{杭州}。"),
    ],
)
def test_names_are_sought_where_there_are_no_offsets(read, text, head, tail, marked):
    for layout in ("nre", "gids", "reside", "opennre-array", "cotype"):
        assert shown(read(WRITERS[layout](text, head, tail))) == [(marked, "left")]


def test_a_name_that_is_not_there_is_counted_and_many_stop_the_run(read):
    good, inside, nested = (
        WRITERS["nre"](*row) for row in (ROW, ("ada was washed", "ada", "ash"), ("new ash", "new_ash", "ash"))
    )
    tally = read(good * 2 + inside + nested).tally
    assert tally.examples == {"a name is not in its sentence": ["data.txt, line 3", "data.txt, line 4"]}
    with pytest.raises(InputError, match="line 5: a name is not in its sentence, and 4 of 8"):
        read(good * 4 + inside * 4)


@pytest.mark.parametrize("separator", ["\t", " "])
def test_columns_with_and_without_ids(read, separator):
    six = read("m.1|m.2|ada|ash|/a/b.c|ada left ash . ###END###\n".replace("|", separator) * 2)
    assert (shown(six), six.entities.ids) == ([("[ada] left {ash} .", "/a/b.c")] * 2, ["m.1", "m.2"])
    four = read("王小明|杭州|unknown|杭州的王小明\n".replace("|", separator))
    assert (shown(four), four.entities.ids) == ([("{杭州}的[王小明]", "NA")], ["王小明", "杭州"])


def test_columns_as_a_spreadsheet_saves_them(read):
    dataset = read('"m.1"\t"m.2"\t"ada"\t"ash"\t"left"\t"ada ""left"" ash ###END### "\ta remark\r\n')
    assert (shown(dataset), dataset.entities.ids) == ([('[ada] "left" {ash}', "left")], ["m.1", "m.2"])


def test_a_stem_is_counted(read):
    counts = read(WRITERS["nre"]("the lids of a kettle", "lid", "kettle") + WRITERS["nre"](*ROW)).tally.counts
    assert counts["records in which a name is only the stem of a word"] == 1


def test_spellings_of_one_relation(read):
    records = [opennre(*ROW, relation) for relation in ("Born In", "born_in ", "No Relation")]
    assert read(lines(*records)).relations == ["NA", "born_in"]


def test_a_pipe_loses_nothing_to_recognition(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    Thread(
        target=(tmp_path / "pipe").write_bytes, args=[WRITERS["nre"](*ROW).encode() * 30], daemon=True
    ).start()
    assert open_data(tmp_path / "pipe").tally.counts["records"] == 30


def test_lines_keep_their_numbers_from_block_to_block(read, monkeypatch):
    monkeypatch.setattr("factsift.formats.sentences.opennre._BLOCK", 300)
    good, bad = lines(opennre(*ROW)), lines(opennre(*ROW) | {"text": "Zoë"})
    tally = read(good * 4 + "\n \n" + good * 4 + bad + "\n\n").tally
    assert tally.examples == {"a span is outside the text": ["data.txt, line 11"]}


BAG = reside("", "ada", "ash", [2, 1]) | {"sents": [{"rsent": "ada left ash"}, {"rsent": "ash lost ada"}]}


@pytest.mark.parametrize(
    "content",
    [
        '{"left": 2, "Other": 0, "born in": 1}',
        "Other 0\nborn in 1\nleft 2",
        "3\r\nleft\t2\r\nborn in\t1\r\nNA\t0\r\n",
    ],
)
def test_numbered_relations_get_their_names(read, tmp_path, content):
    (tmp_path / "map").write_text(content)
    bags = lines(BAG, reside("ada saw elm", "ada", "elm", [0]) | {"obj_id": "e3"})
    given = shown(read(bags, rel2id=tmp_path / "map"))
    assert [label for _, label in given] == ["left", "born in", "left", "born in", "NA"]
    assert shown(read(lines(opennre(*ROW, "unlisted")), rel2id=tmp_path / "map"))[0][1] == "unlisted"
    with pytest.raises(InputError, match=r"line 2: .* no relation with the number 7"):
        read(lines(BAG, BAG | {"rel": [7]}), rel2id=tmp_path / "map")
    with pytest.raises(InputError, match=r"relations are numbers.*--rel2id"):
        read(bags)
    assert read(bags, na="0").relations == ["NA", "1", "2"]
    (tmp_path / "map").rename(tmp_path / "riedel_relation2id.json")
    assert shown(read(bags)) == given


@pytest.mark.parametrize("content", ["", '{"NA": 0', '{"NA": 0, "left": 0}', "NA 0\nleft", "NA zero"])
def test_a_bad_map(read, tmp_path, content):
    (tmp_path / "map").write_text(content)
    with pytest.raises(InputError, match=r"map[:,]"):
        read(lines(BAG), rel2id=tmp_path / "map")


def test_pronouns_are_not_one_entity(read):
    records = [tacred(f"He {verb} -LRB- Ash -RRB-", "He", "Ash", "no_relation") for verb in ("left", "saw")]
    dataset = read(json.dumps(records))
    assert shown(dataset) == [("[He] left ( {Ash} )", "NA"), ("[He] saw ( {Ash} )", "NA")]
    assert (len(dataset.pairs), dataset.entities.types) == (2, ["subj", "subj", "obj", "obj"])
    assert set(read(json.dumps(records[1:])).entities.ids) == set(dataset.entities.ids[1::2])


def test_the_label_gives_the_direction_and_the_order_does_not_give_the_label_away(read):
    dataset = read(
        '1\t"The "low" <e1>hum</e1> of a tea<e2>kettle</e2>"\r\nCause-Effect(e2,e1)\r\nComment:\r\n\r\n'
        '2\t"A <e1>hum</e1>, a <e2>kettle</e2>."\r\nOther\r\nComment: none\r\n'
    )
    assert shown(dataset) == [
        ('The "low" {hum} of a tea[kettle]', "Cause-Effect"),
        ('The "low" [hum] of a tea{kettle}', "NA"),
        ("A [hum], a {kettle}.", "NA"),
        ("A {hum}, a [kettle].", "NA"),
    ]
    assert (sorted(dataset.records[:, 0]), len(dataset.pairs)) == ([0, 0, 1, 1], 4)


def test_a_sentence_with_several_pairs(read):
    record = cotype('"Zoë said "go" to Ash ."\r\n', "Zoe", "Ash")
    record["relationMentions"].append({"em1Text": "Ash", "em2Text": "Zoe", "label": "None"})
    dataset = read(lines(record, record | {"relationMentions": []}))
    assert shown(dataset) == [('[Zoë] said "go" to {Ash} .', "left"), ('{Zoë} said "go" to [Ash] .', "NA")]
    assert (dataset.entities.types, dataset.tally.dropped) == (["PERSON", ""], {"sentences with no pair": 1})


def test_documents_that_carry_their_facts(read):
    mentions = [[{"name": name, "sent_id": 0, "pos": [i, i + 1]}] for i, name in ((0, "Ada"), (2, "Ash"))]
    document = {"title": "A", "sents": [["Ada", "left", "Ash"]], "vertexSet": mentions}
    docred = json.dumps([document | {"labels": [{"h": 0, "t": 1, "r": "left"}]}])
    pubtator = "1|t|Ada left Ash\n1|a|So.\n1\t0\t3\tAda\tP\tD1\n1\t9\t12\tAsh\tL\tD2\n1\tleft\tD1\tD2\n"
    for dataset in map(read, (docred, pubtator)):
        ((pair, relation),) = dataset.labels
        assert dataset.relations[relation] == "left"
        assert dataset.rows.text_spans[dataset.pairs.offsets[pair]].tolist() == [0, 3, 9, 12]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\nthe cat sat by the cat.\n", "line 2: these are not labelled sentences.*factsift align"),
        (lines({"id": 1, "text": "Ada left"}), "line 1: these are not labelled sentences"),
        ("[]", "empty"),
        (f'[\n{json.dumps(array(*ROW))},\n{{"sentence": ', "line 3: .*JSON"),
        (json.dumps([array(*ROW), array(*ROW) | {"tail": {}}]), 'item 2: the record has no "word"'),
        (json.dumps([tacred(*ROW) | {"obj_end": "x"}]), "item 1: .*whole number"),
        (WRITERS["nre"](*ROW) + "e1\te2\tAda\n", "line 2: expected 6 fields"),
        ('1\t"<e1>a</e1> <e2>b</e2>"\n2\t"<e1>a</e1> <e2>c</e2>"\n', "line 1: .*no label.*TEST_FILE_FULL"),
        ('1\t"<e1>a <e2>b</e2>"\nOther\n', "line 1: expected one <e1>"),
        ('1\t"<e1>a</e1> <e2>b</e2>"\nCause(e1,e\n', "broken direction"),
    ],
)
def test_bad_input_names_its_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_chosen_format_is_not_second_guessed(read):
    with pytest.raises(InputError, match='line 1: the record has no "sub"'):
        read(WRITERS["cotype"](*ROW), format="reside")
    with pytest.raises(SettingsError, match="tacred"):
        read(WRITERS["cotype"](*ROW), format="takred")


@each_layout
@seeded
@given(
    names=st.tuples(*(st.from_regex(rf"{first}[aéß0]{{1,3}}( Y[aø])?", fullmatch=True) for first in "AO")),
    gaps=st.lists(st.text("xİé\u0301😀杭,'\"", min_size=1, max_size=4), min_size=3, max_size=3),
    backwards=st.booleans(),
)
def test_offsets_slice_back_to_the_names(read, layout, names, gaps, backwards):
    first, second = reversed(names) if backwards else names
    dataset = read(WRITERS[layout](f"{gaps[0]} {first} {gaps[1]} {second} {gaps[2]}", *names))
    sentences, rows, pairs = dataset.sentences, dataset.rows, dataset.pairs
    tokens = [sentences.words[token] for token in sentences.tokens]
    assert tuple(dataset.entities.names[entity] for entity in dataset.facts[0, ::2]) == names
    for row, pair in enumerate(owners_of(pairs.offsets)):
        for entity, side in ((pairs.head[pair], slice(2)), (pairs.tail[pair], slice(2, 4))):
            name = dataset.entities.names[entity]
            assert sentences.text[0][slice(*rows.text_spans[row, side])] == name
            assert " ".join(tokens[slice(*rows.token_spans[row, side])]) == name


SPLINTERS = [
    *"\"',[]{}<>()-_9 \t\n\r\0é",
    "",
    "null",
    "[]",
    "{}",
    '""',
    "1e99",
    "9" * 30,
    "\\ud800",
    "\udcff",
]
VALUES = [
    None,
    "",
    " ",
    "_",
    "\ud800",
    -1,
    0,
    2**70,
    1.5,
    float("inf"),
    True,
    [],
    [[]],
    [None],
    [1, {}],
    {},
    {"a": []},
]


@each_layout
@seeded
@given(data=st.data())
def test_damaged_text_never_gives_a_traceback(read, layout, data):
    sample = WRITERS[layout](*ROW)
    start = data.draw(st.integers(0, len(sample)))
    end = start + data.draw(st.integers(0, 7))
    with suppress(InputError):
        read(sample[:start] + data.draw(st.sampled_from(SPLINTERS)) + sample[end:])


def with_one_value_replaced(value, other):
    yield other
    places = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for place in places:
        for changed in with_one_value_replaced(value[place], other):
            copy = value.copy()
            copy[place] = changed
            yield copy


@pytest.mark.parametrize("record", [opennre(*ROW), array(*ROW), BAG, tacred(*ROW), cotype(*ROW)])
@seeded
@given(data=st.data())
def test_a_value_of_the_wrong_kind_never_gives_a_traceback(read, record, data):
    choices = list(with_one_value_replaced(record, data.draw(st.sampled_from(VALUES))))
    with suppress(InputError):
        read(lines(data.draw(st.sampled_from(choices))), na="0")


def test_deepke_offsets_win_unless_the_name_is_not_there(read):
    rows = ["Ash met Bo in Ash;left;Bo;8;Ash;0", "Cy left Ulm;None;Cy;0;Ulm;2"]
    dataset = read("\n".join(["Sentence;relation;head;head_offset;tail;tail_offset", *rows]))
    assert shown(dataset) == [("{Ash} met [Bo] in Ash", "left"), ("[Cy] left {Ulm}", "NA")]
    assert dataset.tally.counts["records whose names are not at their offsets, and were sought"] == 1
