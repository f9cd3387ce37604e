from itertools import pairwise

import pytest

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
