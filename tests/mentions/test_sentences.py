from itertools import pairwise

import pytest

from factsift.mentions.languages import language_of
from factsift.mentions.sentences import sentence_starts


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Quill joined St. Brin Mills Inc. in May. ", "She left."],
        ["Ada Quill was born in\nLowmere. ", "She left."],
        ["Early life\n \n", "Ada was born."],
        ["Members:\n", "- Ada Quill\n", "- Bo Rusk"],
        ["Ada Quill (1901)\r\n", "Bo Rusk (1902)"],
        ["ada left ash\n", "bo left ash\n", "cy left ash\n", "di left ash"],
        ["王小明出生在杭州。", "他走了。"],
    ],
)
def test_sentences(sentences):
    text = "".join(sentences)
    found = [text[start:end].strip() for start, end in pairwise(sentence_starts(text))]
    assert list(filter(None, found)) == [sentence.strip() for sentence in sentences]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Quill grew Pellia brinae var. alba in pots. ", "They died."],
        ["It was shown by Rusk et al. [12] to heal. ", "See Fig. 2 for more."],
        ["Rusk took vitamin C. ", "Doses were low."],
        ["They all had hepatitis B. ", "None died."],
        ["It was by the poet A. Rusk and Bo C. Marl of Ashby."],
        ["Cells were grown. ", "mRNA was taken."],
        ["Sie kam zum 3. Festival nach Ashby und blieb bis um 5. ", "Dann ging sie."],
        ["Ada se narodila ve 20. Století a byla v Ashby."],
    ],
)
def test_stops_that_mislead(sentences):
    text = "".join(sentences)
    starts = sentence_starts(text, language_of(text))
    assert [text[start:end] for start, end in pairwise(starts)] == sentences
