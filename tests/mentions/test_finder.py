import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factsift.core.tally import Tally
from factsift.formats.corpora.documents import Document
from factsift.kb.knowledge_base import read_knowledge_base
from factsift.mentions.finder import MentionFinder
from factsift.mentions.lexicon import Lexicon
from factsift.mentions.sample import Sample


def find(text, names, *, facts=None, title=""):
    """The written form and id of each mention, and what was dropped. A lone name is its own id."""
    rows = [(name, name) if isinstance(name, str) else name for name in names]
    kb, tally = read_knowledge_base(facts, rows, tally=Tally()), Tally()
    finder = MentionFinder(Lexicon(kb), Sample(text), tally, register=None)
    (mentions,) = finder.find([Document("d", text, title)], [None])
    return [(text[start:end], kb.entities.ids[entity]) for start, end, entity, _ in mentions], tally.dropped


def ids(text, names, **options):
    return [id_ for _, id_ in find(text, names, **options)[0]]


def test_documents_that_are_searched_together_stay_apart():
    kb = read_knowledge_base(None, [("a", "Ada Quill"), ("l", "Lowmere")], tally=Tally())
    finder = MentionFinder(Lexicon(kb), Sample("Ada"), Tally(), register=None)
    documents = [
        Document("d", text) for text in ("é Ada", "Quill left Lowmere", "", "Lowmere", "y Ada Quill")
    ]
    assert list(finder.find(documents, [None] * 5)) == [
        [],
        [(11, 18, 1, "name")],
        [],
        [(0, 7, 1, "name")],
        [(2, 11, 0, "name")],
    ]


def test_the_longest_name_wins():
    names = ["Lowmere", "Lowmere Rovers"]
    assert ids("Lowmere Rovers left Lowmere.", names) == ["Lowmere Rovers", "Lowmere"]


def test_a_longer_name_that_ends_inside_a_word_hides_no_shorter_one():
    assert ids("They saw Lowmere roversmith.", ["Lowmere", "Lowmere rovers"]) == ["Lowmere"]


def test_whole_words_in_a_fitting_case():
    assert find("Ashford has ash trees.", ["Ash"]) == ([], {"names in another letter case": 1})
    assert ids("The game was for us in the US.", ["The Game", "Us"]) == []
    assert ids("She met the Quills over breast cancer.", ["The Quills", "Breast cancer"]) == [
        "The Quills",
        "Breast cancer",
    ]


@pytest.mark.parametrize(
    ("listed", "before", "written", "after"),
    [
        ("Ada Quill", "", "Ada Quill", "'s book"),
        ("Ada Quill", "(", "Ada Quill", ")"),
        ("Ada Quill", "WHY ", "ADA QUILL", " QUIT"),
        ("Ada Quill", "Why ", "Ada Quill", " Quit the Mill"),
        ("Ada Quill", "by ", "Ada\r\n  Quill", "."),
        ("Ada Quill", "by ", "Ada\u00a0Quill", "."),
        ("Ada Quill", "by ", "Ada Qu\u00adill", "."),
        ("Ada Quill", "😀 İ, ", "Ada Quill", "."),
        ("ada quill", "by ", "Ada Quill", "."),
        ("Ada_Quill", "by ", "Ada Quill", "."),
        ("Zoë", "by ", "Zoe\u0308", "."),
        ("Zoe\u0308", "by ", "Zoë", "."),
        ("O'Rusk", "by ", "O’Rusk", "."),
        ("O’Rusk", "by ", "O'Rusk", "."),
        ("Ash, Lowmere", "in ", "Ash , Lowmere", " ."),
        ("杭州", "王小明出生在", "杭州", "。"),
        ("東京", "彼は", "東京", "で生まれた。"),
        ("ตาก", "เกิดที่", "ตาก", "เมื่อวาน"),
        ("IBM", "他在", "ＩＢＭ", "工作。"),
        ("IBM", "ทำงานที่", "IBM", "มานาน"),
        ("ガス", "彼は", "ｶﾞｽ", "で働く。"),
        ("ｶﾞｽ", "彼は", "ガス", "で働く。"),
        ("서울", "그는 ", "서울", "에서는 살았다."),
        ("חיפה", "היא גרה ב", "חיפה", "."),
        ("القاهرة", "دبي و", "القاهرة", "."),
        ("दिल्ली", "वह ", "दिल्ली", " में है।"),
        ("Weißbach", "BRAND IN ", "WEISSBACH", " GELÖSCHT"),
        ("Ashfield", "ß in ", "Ashﬁeld", "."),
        ("Λόμερη", "ΦΩΤΙΑ ΣΤΗ ", "ΛΟΜΕΡΗ", ""),
        ("Пётр Квилл", "Это ", "Петр Квилл", "."),
        ("İzbrin", "O yıl ", "İzbrin", "'de doğdu."),
        ("Rusk Y Brin", "por ", "Rusk y Brin", "."),
        ("Lowmere", "Sie liebt die Stadt ", "Lowmere", " und das Meer."),
        ("Quill", "Im Mai gründete ", "Quill", " Firmen."),
        ("Quill", "Elle dîne avec M. ", "Quill", " ce soir."),
        ("Lowmere", "Il est le Maire de ", "Lowmere", "."),
        ("Lowmere", "Nyní ", "Lowmere", " roste."),
        ("Lowmere", "It lies in ", "Lowmere", " Province."),
        ("Lowmere", "He was Duke of ", "Lowmere", "."),
        ("Quill", "She met President ", "Quill", " Tuesday."),
        ("Lowmere", "In ", "Lowmere", " the mill shut."),
        ("Lowmere", "She is Mayor of ", "Lowmere", "."),
        ("Lowmere", "a ", "Lowmere", "-based mill"),
        ("Ada Quill", "by the Danish ", "Ada Quill", "."),
        ("Brin Mills", "said ", "Brin Mills", " CEO Bo Rusk."),
    ],
)
def test_one_mention(listed, before, written, after):
    assert find(before + written + after, [listed]) == ([(written, listed)], {})


@pytest.mark.parametrize(
    ("listed", "text"),
    [
        ("Ash", "They saw Nash, 2Ash and Ash2."),
        ("Ashford", "They saw Ash ford."),
        ("Ash ford", "They saw Ashford."),
        ("Брин", "Они видели Бринск."),
        ("アン", "アンケートに答えた。"),
        ("서울", "그는 서울대학교에 갔다."),
        ("ตาก", "เขาแตากัน"),
        ("राम", "वह रामू है।"),
    ],
)
def test_no_match_inside_a_word(listed, text):
    assert find(text, [listed]) == ([], {})


def test_no_match_across_paragraphs_or_without_an_accent():
    assert ids("by Ada\n\nQuill and Zoe\u0308", ["Ada Quill", "Zoe"]) == []


@pytest.mark.parametrize(
    "text",
    [
        "It passes Lowmere Corner.",
        "New Lowmere is large.",
        "She ran the Duke of Lowmere Hotel.",
        "She left the University of Lowmere.",
        "David Lowmere was born there.",
        "It was by J. Lowmere.",
        "It opened at the Quai du Lowmere.",
        "It was by Rusk-Lowmere.",
    ],
)
def test_a_piece_of_a_longer_name_is_no_mention(text):
    assert find(text, ["Lowmere"]) == ([], {"names inside a longer name": 1})


def test_a_compass_word_before_a_name_is_no_mention():
    assert ids("They crossed the North Brin Sea.", ["North", "Brin Sea"]) == ["Brin Sea"]


def test_a_place_with_a_prefix_has_no_short_form():
    assert ids("Ashby New Brin is far. They saw Ashford and Brin.", ["Ashby New Brin"]) == ["Ashby New Brin"]


def test_two_names_side_by_side():
    assert ids("Then in Lowmere Ada met him.", ["Lowmere", "Ada"]) == ["Lowmere", "Ada"]
    assert ids("He met Ada Lowmere there.", ["Lowmere", "Ada"]) == []


def test_a_common_word_that_opens_a_sentence():
    dropped = {"common words that open a sentence": 1}
    assert find("It rained when she wrote It.", ["It"]) == ([("It", "It")], dropped)
    assert ids("Reading is fun. She likes reading.", ["Reading"]) == []
    assert ids("Reading is a town.", ["Reading"]) == ["Reading"]


def test_a_year_is_not_a_title():
    assert find('In 1941 she saw "1941".', [("e1", "1941")]) == (
        [("1941", "e1")],
        {"years that are also a name": 1},
    )
    assert ids("In 1941 she left.", ["1941"]) == ["1941"]
    assert ids("In 1941 she left.", [("e1", "1941", "year")]) == ["e1"]


def test_a_shared_name_is_settled_by_the_facts_or_skipped():
    names = [("town", "Lowmere"), ("band", "Lowmere"), "Ada Quill", "Bo Rusk"]
    facts = [("Ada Quill", "member_of", "band")]
    assert ids("Ada Quill left Lowmere.", names, facts=facts) == ["Ada Quill", "band"]
    assert find("Bo Rusk left Lowmere.", names, facts=facts) == (
        [("Bo Rusk", "Bo Rusk")],
        {"names that several entities share": 1},
    )


def test_a_shared_name_is_settled_by_another_name_of_the_same_entity():
    names = [("town", "Lowmere"), ("club", "Lowmere Rovers"), ("club", "Lowmere")]
    assert ids("Lowmere Rovers won. Then Lowmere lost.", names) == ["club", "club"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ada Quill paints. Later Quill moved to Lowmere.", ["Ada Quill", "Ada Quill", "Lowmere"]),
        ("Ada Quill paints. Dr. Quill is rich.", ["Ada Quill", "Ada Quill"]),
        ("Quill paints. Ada Quill does too.", ["Ada Quill"]),
        ("Ada Quill lives on Quill Street.", ["Ada Quill"]),
        ("Ada Quill met Cy Quill. Then Quill left.", ["Ada Quill"]),
        ("Ada Quill met Bo Quill. Then Quill left.", ["Ada Quill", "Bo Quill"]),
        ("Di Lowmere paints. Then Lowmere died in Lowmere.", ["Di Lowmere", "Di Lowmere", "Lowmere"]),
        ("He met David Lowmere. Then Lowmere left.", []),
        ("In Lowmere, he took Air Lowmere. Lowmere is small.", ["Lowmere", "Lowmere"]),
    ],
)
def test_short_forms(text, expected):
    assert ids(text, ["Ada Quill", "Bo Quill", "Di Lowmere", "Lowmere"]) == expected


@pytest.mark.parametrize(
    ("name", "text", "short"),
    [
        ("Ada Quill", "Ada Quill ist Malerin. Später zog die Malerin Quill nach Ash.", "Quill"),
        ("Ada Quill", "Ada Quill est peintre. Ensuite Quill part pour la mer.", "Quill"),
        ("Ada Quill", "Ada Quill es de aquí. Ayer vimos a Quill con su perro.", "Quill"),
        ("Ada Quill", "Ada Quill maalaa. Myöhemmin Quill muutti.", "Quill"),
        ("Ada Quill", "Ada Quill是画家。后来Quill搬家了。", "Quill"),
        ("Ада Квилл", "Ада Квилл рисует. Позже Квилл уехала.", "Квилл"),
        ("艾达·奎尔", "艾达·奎尔是画家。后来奎尔搬家了。", "奎尔"),
        ("エイダ・クイル", "エイダ・クイルは画家だ。後にクイルは去った。", "クイル"),
        ("Zhen Lomei", "Zhen Lomei paints. Later Zhen moved.", "Zhen"),
        ("Ada May Quill", "Ada May Quill paints. They like Ada Quill.", "Ada Quill"),
        ("Bo Rusk Jr.", "They met Bo Rusk Jr. in May. Later Rusk moved.", "Rusk"),
        ("Brin Mills Inc.", "It is Brin Mills Inc. that grew. So Brin Mills hired.", "Brin Mills"),
        ("Bank of Lowmere", "The Bank of Lowmere (BoL) grew. Then BoL fell.", "BoL"),
    ],
)
def test_short_forms_of_other_kinds(name, text, short):
    found, _ = find(text, [name])
    assert (found[0], found[-1]) == ((name, name), (short, name))


def test_a_first_name_that_two_share_is_no_mention():
    names = ["Ada Quill", "Ada Rusk"]
    assert ids("Ada Quill met Ada Rusk. Then Ada left.", names) == names


@pytest.mark.parametrize("heading", ["", "Ada Quill\n\n"])
def test_the_title_names_the_subject_and_is_no_mention(heading):
    found = find(f"{heading}Quill paints.", ["Ada Quill"], title="Ada Quill")
    assert found == ([("Quill", "Ada Quill")], {"names in a document's title": 1})


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.text(max_size=12), st.lists(st.sampled_from([*" \n_İß😀\u0308\u200b.", "Ada", "Quill", "Ada Quill"]))
)
def test_offsets_slice_back_to_the_name(noise, parts):
    found, _ = find(f"{noise}, and Ada Quill, {''.join(parts)}", ["Ada Quill"])
    assert ("Ada Quill", "Ada Quill") in found
    assert {"".join(filter(str.isalpha, written)) for written, _ in found} <= {"AdaQuill", "Quill", "Ada"}


@pytest.mark.parametrize(
    ("listed", "before", "written", "after"),
    [
        ("Bo_Rusk_(weaver)", "by ", "Bo Rusk", "."),
        ("Prof. Dr. Bo Rusk", "by ", "Bo Rusk", "."),
        ("Ashby", "It was all made in ", "Ash-\r\nby", "."),
        ("Ash-on-Brin", "It was all made in ", "Ash-\non-Brin", "."),
        ("PLX2", "They cut ", "PLX2", " DNA."),
        ("Бринск", "Она была в ", "Бринске", "."),
        ("Нижний Бринск", "Он был за ", "Нижним Бринском", "."),
        ("Бринів", "Вона була у ", "Бринові", " та пішла."),
        ("Brinów", "Ona była w ", "Brinowie", "."),
        ("Ola Ruska", "On był z ", "Olą Ruską", " i psem."),
        ("Brinaha", "Ona byla v ", "Brinaze", " jako host."),
        ("Brinovac", "Ona je bila u ", "Brinovacu", " kao gost."),
        ("Ashby", "Das ist ", "Ashbys", " Rathaus."),
        ("Alte Brinmühle", "Sie ist in der ", "Alten Brinmühle", " und singt."),
        ("Брина", "Это ", "Брина\u0301", "."),
        ("إبرين", "زار ", "ابرين", " أمس."),
        ("برين", "زار ", "بَرِينُ", " أمس."),
        ("ברין", "היא ראתה את ", "בְּרִין", "."),
        ("森", "昨日は", "森", "さんが来た。"),
    ],
)
def test_other_forms_of_a_name(listed, before, written, after):
    assert find(before + written + after, [listed]) == ([(written, listed)], {})


@pytest.mark.parametrize(
    ("listed", "text"),
    [
        ("森", "この森林は広い。"),
        ("光", "星が光る。"),
        ("Иван", "Он был там, и Иванов был."),
        ("Ashby", "Das ist der Ashbyer und sie ist hier."),
        ("Ash", "It was all made in Ash-\nby."),
        ("Di Marl", "It was by Di Marl Bishop."),
    ],
)
def test_what_only_looks_like_a_form(listed, text):
    assert ids(text, [listed]) == []


def test_a_whole_name_goes_before_a_shortened_one():
    assert ids("by Bo Rusk", ["Bo Rusk (weaver)", "Bo Rusk"]) == ["Bo Rusk"]
    assert ids("by Bo Rusk", ["Bo Rusk (weaver)", "Bo Rusk (poet)"]) == []


def test_a_surname_with_an_ending():
    assert ids("Ян Руск был там, и она была с Руском.", ["Ян Руск"]) == ["Ян Руск"] * 2


def test_short_forms_of_firms_and_genes():
    assert ids("It is Ash Tessile Srl that grew. So Tessile hired.", ["Ash Tessile Srl"]) == [
        "Ash Tessile Srl"
    ]
    assert ids("We saw pellin-6 (PL-6) rise. Then PL-6 fell.", ["pellin-6"]) == ["pellin-6"] * 3


def test_a_name_does_not_end_inside_initials():
    assert ids("It lies in the U.S. now, far from the U.S.S.R. border.", ["The U", "U.S."]) == ["U.S."]
    assert ids("She went to the U. Nobody else did.", ["The U"]) == ["The U"]
