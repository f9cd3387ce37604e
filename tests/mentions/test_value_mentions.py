import pytest

from factsift.dataset.sources import ModelEntities, align_sources

DATE, NUMBER = ("Ada Quill", "born_on", "1801-01-13"), ("Ada Quill", "owns", "77")


def found(text, *facts, **options):
    """The spelling and id of each value that is paired with Ada Quill."""
    document = {"text": f"Ada Quill: {text}"} | options
    dataset = align_sources([document], list(facts), None)
    rows, entities = dataset.rows, dataset.entities
    return {
        dataset.sentences.text[rows.sentence[row]][slice(*rows.text_spans[row, 2:])]: entities.ids[tail]
        for head, tail, row in zip(
            dataset.pairs.head, dataset.pairs.tail, dataset.pairs.offsets, strict=False
        )
        if entities.ids[head] == "Ada Quill" and entities.kinds.get(tail) == "value"
    }


def labels(dataset):
    ids = dataset.entities.ids
    return {(ids[dataset.pairs.head[pair]], ids[dataset.pairs.tail[pair]]) for pair, _ in dataset.labels}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(3 May 1901 – June 4, 1980)", {"3 May 1901": "1901-05-03", "June 4, 1980": "1980-06-04"}),
        ("in Sept. 1901 and in 1920–1925", {"Sept. 1901": "1901-09", "1920": "1920", "1925": "1925"}),
        ("on 1901-05-03, in the 2001-02 season", {"1901-05-03": "1901-05-03", "2001": "2001"}),
        ("on August 20 , 1920", {"August 20 , 1920": "1920-08-20"}),
        ("from 03/04/1901 to 25/12/1902", {"03/04/1901": "1901-04-03", "25/12/1902": "1902-12-25"}),
        ("on 03/04/1901", {}),
        ("the 1930s, 1500 metres, $1999, 1200 BC, 3.1415, 21901, A1901, 476 men", {}),
        ("sie ist am 3. März 1901 in der Stadt und nicht auf dem Land", {"3. März 1901": "1901-03-03"}),
        ("生于1901年5月3日", {"1901年5月3日": "1901-05-03"}),
    ],
)
def test_dates(text, expected):
    assert found(text, DATE) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("12,500 weavers and three mills", {"12,500": "12500", "three": "3"}),
        (
            "$3.5 million, or 40% of 12 square miles",
            {"$3.5 million": "3500000", "40%": "40", "12 square miles": "12"},
        ),
        ("the 3rd, A4, 007, COVID-19, at 10:30 on 3 May 1901", {}),
        ("sie hat 12.500 Weber und auch 3,5 km in der Stadt", {"12.500": "12500", "3,5 km": "3.5"}),
    ],
)
def test_numbers(text, expected):
    assert found(text, NUMBER) == expected


def test_a_name_holds_no_value_and_a_date_no_name():
    facts = DATE, NUMBER, ("Apollo 11", "carried", "May")
    assert found("Apollo 11 on 3 May 1901", *facts) == {"3 May 1901": "1901-05-03"}


def test_no_value_is_sought_without_such_a_relation():
    assert found("12 mills in 1901", ("Ada Quill", "born_in", "Lowmere")) == {}


def test_values_beside_given_mentions():
    given = [{"start": 0, "end": 9, "id": "Ada Quill"}, {"start": 11, "end": 15, "id": "1901"}]
    assert found("1901 to 1902", DATE, mentions=given) == {"1901": "1901", "1902": "1902"}


def test_the_spelling_of_the_knowledge_base_is_the_id():
    assert found("12 kilometres, 12 miles", ("Ada Quill", "ran", "12km")) == {
        "12 kilometres": "12km",
        "12 miles": "12",
    }


def test_a_date_that_agrees_has_the_label():
    texts = ["Ada Quill was born in 1901.", "Bo Rusk was born on 3 May 1902.", "Cy Marl was born in 1901."]
    days = [("Ada Quill", "born", "1901-05-03"), ("Bo Rusk", "born", "1902"), ("Cy Marl", "born", "1903")]
    assert labels(align_sources(texts, days, None)) == {("Ada Quill", "1901")}
    assert labels(align_sources(texts, days[1:], None)) == {("Bo Rusk", "1902-05-03")}


def test_a_model_remembers_which_relations_have_values():
    known = ModelEntities(align_sources(["Ada Quill, born in 1950."], [DATE], None).entities)
    entities = align_sources(["Ada Quill died in May 1980."], None, None, known=known).entities
    assert [entities.ids[entity] for entity in entities.of_kind("value")] == ["1801-01-13", "1950", "1980-05"]
