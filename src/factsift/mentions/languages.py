"""The language of a text, as far as sentence ends and capital letters depend on it."""

from dataclasses import dataclass
from functools import lru_cache

from factsift.mentions.word_lists import FUNCTION_WORDS, PLACE_PREPOSITIONS, word_set

_ENOUGH = 5  # distinct function words that confirm the expected language


@dataclass(frozen=True, eq=False)
class Language:
    code: str  # whose abbreviations the sentence splitter uses
    function_words: frozenset[str]
    place_prepositions: frozenset[str] = frozenset()
    capitalises_nouns: bool = False
    locale: str = "en"  # whose dates and numbers it has
    stemmer: str = ""  # Snowball's, if names take endings


def _language(locale: str, places: str, others: str, stemmer: str = "") -> Language:
    code = "en" if locale == "fr" else locale  # the English rules know "M." and "Mme."
    return Language(code, word_set(f"{places} {others}"), word_set(places), locale == "de", locale, stemmer)


GERMAN_DETERMINERS = word_set("""
    der die das dem den des ein eine einem einen einer eines im am zum zur vom beim ins als sein seine seinem
    seinen seiner ihr ihre ihrem ihren ihrer diese dieser dieses diesem diesen kein keine viele alle
""")

ENGLISH = Language("en", FUNCTION_WORDS, PLACE_PREPOSITIONS)
GERMAN = _language(
    "de",
    "in nach aus",
    " ".join(GERMAN_DETERMINERS)
    + """ und oder aber ist sind war waren wurde wurden wird hat hatte er sie es wir ich sich nicht mit von zu
    bei für auf über unter seit durch gegen auch noch dann dort später heute gestern danach wenn weil dass""",
    "german",
)
OTHER = Language("en", frozenset())
"""Any language that is not listed. Only the corpus itself shows its common words."""

_LISTED = [
    ENGLISH,
    GERMAN,
    _language(
        "fr",
        "à",
        """le la les un une des du de au aux et ou mais est sont était fut été il elle ils elles nous je ce
        cette ces son sa ses qui que dans en sur pour par avec chez depuis après avant puis ensuite alors hier
        selon quand plus pas""",
    ),
    _language(
        "es",
        "en",
        """el la los las un una de del al a y o pero es son fue era está él ella se su sus que con por para
        desde hasta tras según cuando luego después entonces ayer hoy más este esta también allí""",
    ),
    _language(
        "pt",
        "em",
        """o a os as um uma de do da dos das no na ao e ou mas é são foi era ele ela se seu sua que com por
        para pelo pela desde após quando depois então ontem hoje mais este esta também não""",
    ),
    _language(
        "it",
        "in",
        """il lo la gli le un una di del della dei nel nella al alla a da e ed ma è sono fu era ha lui lei si
        suo sua che con per dopo quando poi allora ieri oggi più questo questa anche non""",
    ),
    _language(
        "nl",
        "in te naar uit",
        """de het een van en of maar is zijn was werd heeft hij zij ze zich haar die dat deze dit met voor op
        bij door aan na toen later daarna gisteren vandaag ook niet""",
    ),
    _language(
        "pl",
        "w we",
        """i a oraz ale jest są był była został została on ona się jego jej że który która z ze na do od po
        przez dla gdy potem później następnie wczoraj dziś też nie to""",
        "polish",
    ),
    _language(
        "ru",
        "в во из",
        """и а но или был была были он она они мы я его её их что который которая с со на к от по за для у о
        после когда потом позже затем вчера сегодня также не это как""",
        "russian",
    ),
    _language(
        "uk",
        "в у",
        """і й та а але або був була були він вона вони ми я його її їх що який яка з із зі на до від по за
        для про після коли потім пізніше вчора сьогодні також не це як""",
        "ukrainian",
    ),
    _language(
        "cs",
        "v ve",
        """a i ale nebo je jsou byl byla bylo on ona se si jeho její že který která z ze na do od po pro při
        když poté později včera dnes také jako kde""",
        "czech",
    ),
    _language(
        "sr",
        "u у iz из",
        """i a ali ili je su bio bila on ona se njegov njen da koji koja sa na od do za nakon kada zatim
        kasnije također kao gdje и али или је су био била он она се да који која са на од до за као где""",
        "serbian",
    ),
]


@lru_cache(maxsize=1)  # finding a document's mentions and cutting its sentences both ask
def language_of(text: str, expected: Language = OTHER, *, n_characters: int = 400) -> Language:
    """The one with the most function words at the start of the text. In doubt, the expected one."""
    words = set(text[:n_characters].split())
    n_expected = len(words & expected.function_words)
    if n_expected >= _ENOUGH:
        return expected
    words.update(word.lower() for word in text[:20].split()[:1])
    best = max(_LISTED, key=lambda language: len(words & language.function_words))
    # Languages share short words, so a few of them in a long text are chance.
    needed = max(1, len(words) ** 0.5 // 1.5) if expected is OTHER else n_expected + 3
    return best if len(words & best.function_words) >= min(needed, 15) else expected
