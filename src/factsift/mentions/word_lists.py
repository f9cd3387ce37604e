"""The words by which a capital letter can be judged, in lower case. Function words here are English."""

from typing import Literal

Gender = Literal["he", "she", "it"]


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = word_set("""
    a an the this that these those each every some any no all both either neither another other such one two
    many most much more several few i you he she it we they me him her us them my your his its our their
    who whom whose which what when where why how and or but nor so yet if because although though while
    whilst whereas unless since until as than not is are was were be been has have had do does did can could
    would should must about above across after against along alongside amid among around at before behind
    below beside besides between beyond by despite down during except for from in inside into like near of
    off on onto out outside over per through throughout to toward towards under unlike up upon via with
    within without also again already always even ever here however instead just later earlier meanwhile
    moreover furthermore never nevertheless next now often once only perhaps soon still then there thereafter
    therefore thus today together tomorrow tonight yesterday afterwards otherwise sometimes indeed yes born
""")

PARTICLES = word_set("van von de der den del della di da do dos das du des la le ten ter zu bin ibn al el")
"""Capitalised in one spelling of a name and not in another."""

TITLES = word_set("""
    mr mrs ms miss dr prof professor sir dame president vice senator sen governor gov mayor minister premier
    chancellor secretary ambassador representative rep congressman congresswoman judge justice general gen
    colonel col captain capt major lieutenant admiral sergeant chief chairman chairwoman chair director ceo
    cfo cto coach manager founder author actor actress singer king queen prince princess emperor empress pope
    bishop rev reverend prime attorney mp former doctor madam madame father sister brother uncle aunt cardinal
    archbishop rabbi imam sheikh sultan tsar pastor commander commissioner inspector detective officer agent
    constable sheriff marshal sgt lt adm cmdr councillor deputy speaker principal provost editor engineer hon
    herr frau mme mlle monsieur mademoiselle docteur professeur président présidente señor señora señorita sr
    sra srta dra doña presidente senhor senhora dona signor signora sig dott dottor prof.ssa dhr mevr meneer
    mevrouw pani
""")

HONORIFICS = "Dr", "Prof", "Professor", "Mr", "Ms", "Sir", "Dame", "Rev"
"""The titles that a table may put before a name, as it spells them."""

TITLES_AND_SURNAMES = word_set(
    "king queen prince bishop pope judge justice major marshal singer sultan sheikh"
)

DATES = word_set("""
    monday tuesday wednesday thursday friday saturday sunday january february march april may june july
    august september october november december
""")

NAME_SUFFIXES = word_set("inc ltd llc llp plc corp co gmbh ag kg sa sarl spa srl nv bv ab oy jr sr")
"""A name is the same with and without them."""

DESIGNATORS = word_set("province prefecture region district municipality governorate oblast voivodeship")
"""They say what kind of place a name is: "Brin Province" is Brin."""

PLACE_PREFIXES = word_set("""
    new old north south east west northern southern eastern western central northeast northwest southeast
    southwest upper lower great greater little mid middle inner outer fort ft port mount mt lake cape saint st
    san santa los las united royal nueva nuevo nouvelle nova novo nuova neu nieuw sankt sainte são
""")
"""Before a name they make another place: "New Lowmere" is not Lowmere, and is never called that."""

PLACE_PREPOSITIONS = word_set("in near at across throughout around outside within")

NAME_HEADS = word_set("""
    university college school academy institute museum library hospital church cathedral diocese archdiocese
    bank society association council assembly parliament congress senate house court department ministry
    party army navy order board battle siege treaty war gulf bay sea strait isle
""")
"""With "of" and a name they make another name: "University of Lowmere"."""

COMMON_NOUNS = NAME_HEADS | word_set("""
    city town county state states province district region republic kingdom empire union island islands river
    valley park beach hills mountains ocean street road company group corporation club team records pictures
    studios films press news times award awards league cup games center centre duke duchess earl count
    countess baron marquess lord lady
""")
"""They end many names and are the short form of none."""

NO_NAMES = word_set("""
    ad bc bce ce am pm fm ii iii iv vi vii viii ix xi xii tv hd cd cds dvd dvds vhs lp ep pc dj djs ph phd
    ba ma bsc msc ok uss hms fr ibn
""")
"""They have capitals wherever they stand."""

PRONOUNS: dict[str, Gender] = {
    **dict.fromkeys(("he", "his", "him"), "he"),
    **dict.fromkeys(("she", "her"), "she"),
    **dict.fromkeys(("it", "its"), "it"),
}

NEVER_OWNED = FUNCTION_WORDS - word_set("one two many most other later next only few several then")
"""Before these, "her" is no possessive."""

_MEN = word_set("""
    father son brother husband uncle nephew grandfather grandson stepfather stepson boy man king prince duke
    emperor bishop priest actor businessman statesman nobleman clergyman chairman boyfriend lord
""")
_WOMEN = word_set("""
    mother daughter sister wife aunt niece grandmother granddaughter stepmother widow girl woman queen
    princess duchess empress actress businesswoman girlfriend lady
""")
_PEOPLE = word_set("""
    child cousin friend partner successor predecessor teacher student pupil rival opponent colleague mentor
    person author writer poet novelist journalist critic historian biographer scholar professor scientist
    artist painter sculptor architect engineer composer musician singer songwriter director producer player
    footballer cricketer athlete coach manager politician president mayor governor minister senator judge
    lawyer officer soldier general leader founder owner physician doctor character editor
""")
PERSON_NOUNS: dict[str, tuple[Gender, ...]] = {
    **dict.fromkeys(_MEN, ("he",)),
    **dict.fromkeys(_WOMEN, ("she",)),
    **dict.fromkeys(_PEOPLE, ("he", "she")),
}

_KINDS = word_set("""
    company/firm/business/corporation/manufacturer/retailer airline bank organization/organisation/charity
    association society foundation agency party union band/group/duo/trio club/team university college
    school institute academy museum library hospital church cathedral abbey temple castle palace building
    hotel stadium theatre/theater bridge dam mill mine airport station railway/line road/highway/route park
    city town village municipality commune township parish suburb neighborhood/neighbourhood community
    settlement borough county district region province constituency island river creek/stream lake mountain
    film/movie series/show/sitcom/programme episode album song/single book/novel play opera musical poem
    painting game magazine newspaper/paper journal website channel network label software language ship
    aircraft car festival tournament/competition league award/prize battle treaty/agreement regiment
    battalion squadron species genus drug protein gene disease
""")
KINDS_OF_THING = [frozenset(group.split("/")) for group in _KINDS]
"""The nouns by which a text calls its subject. Those of one group stand for each other."""

THINGS = frozenset().union(*KINDS_OF_THING)
