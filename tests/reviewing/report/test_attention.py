from factsift.reviewing.report.attention import write_attention_page

PLAIN = {
    "tokens": ["Ada", "<i>", "Osk"],
    "head": [0, 1],
    "tail": [2, 3],
    "word_weights": None,
    "weight": None,
    "score": 0.5,
    "similarities": None,
    "weights": None,
}


def view(*sentences, superbag=None):
    return {
        "system": "blstm+c2sa",
        "head_name": "Ada",
        "tail_name": "Osk",
        "relation": "born_in",
        "relations": ["NA", "born_in"],
        "sentences": list(sentences),
        "superbag": superbag,
    }


def shaded(page, tag):
    return [
        (element["text"], float(element["style"].removeprefix("--shade: ")))
        for element in page.find(tag)
        if "shaded" in element["class"]
    ]


def test_words_are_shaded_against_the_heaviest_and_names_are_marked(written):
    page = written(write_attention_page, view(PLAIN | {"word_weights": [0.1, 0.5, 0.4], "weight": 1.0}))
    assert shaded(page, "span") == [("Ada", 0.2), ("<i>", 1), ("Osk", 0.8)]
    roles = [span["class"].split()[1:] for span in page.find("span") if "shaded" in span["class"]]
    assert roles == [["head"], [], ["tail"]]
    assert "weight 1.000" in page.text


def test_heat_maps_have_a_row_for_each_relation_and_span_their_values(written):
    first = PLAIN | {"similarities": [-1, 1], "weights": [0.2, 0.8]}
    second = PLAIN | {"similarities": [0.5, 0], "weights": [0.8, 0.2]}
    cells = shaded(written(write_attention_page, view(first, second)), "td")
    assert cells[:4] == [("-1.00", 0), ("0.50", 0.75), ("1.00", 1), ("0.00", 0.5)]
    assert cells[4:] == [("0.20", 0.25), ("0.80", 1), ("0.80", 1), ("0.20", 0.25)]


def test_the_superbag_shows_each_bag_with_its_weight(written):
    bag = {"head_name": "Bo", "tail_name": "Ulm", "sentence": "Bo left Ulm.", "weight": 0.125}
    page = written(write_attention_page, view(PLAIN, superbag=[bag]))
    assert "Bo born_in Ulm Bo left Ulm. weight 0.125" in page.text


def test_what_a_system_does_not_compute_is_left_out(written):
    page = written(write_attention_page, view(PLAIN))
    assert [heading["text"] for heading in page.find("h2")] == ["Sentences"]
    assert "weigh" not in page.text
    assert {shade for _, shade in shaded(page, "span")} == {0}
