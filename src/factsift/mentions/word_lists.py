"""The words by which a capital letter can be judged, in lower case. Function words here are English."""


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
