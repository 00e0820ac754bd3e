"""The English words that deny a relation, leave it open, or end it."""

import re
from functools import lru_cache

from ..util.words import word_set


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """What a word's regular forms share. A lemmatiser is often left out of a pipeline."""
    word = re.sub(r"(?<=..)i(es|ed)$", "y", word.lower())
    word = re.sub(r"(?<=...)(ing|ed|(?<!s)s)$", "", word)
    return re.sub(r"(?<=...)e$", "", re.sub(r"(.)\1$", r"\1", word))


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


NEGATIONS = word_set("""
    cannot n't neither never no none nor not n’t
""")
MODALS = word_set("""
    'd 'll ca can could may might must ought shall should will wo would ’d ’ll
""")
CONDITIONS = word_set("""
    assuming if provided should unless whether
""")
#: Adverbs and adjectives that leave their clause or noun open, and then those that deny it.
HEDGES = word_set("""
    allegedly apparently likely maybe perhaps possibly potentially presumably probably purportedly
    reportedly soon supposedly
""")
OPEN_MODIFIERS = word_set("""
    alleged expected future imminent intended likely mooted pending planned possible potential
    presumed proposed prospective purported reported rumored rumoured suspected unconfirmed upcoming
""")
DENYING_MODIFIERS = word_set("""
    abandoned aborted almost blocked canceled cancelled erroneously failed false falsely incorrectly
    mistakenly nearly rejected scrapped unsuccessful unsuccessfully wrongly
""")
ENDING_MODIFIERS = word_set("""
    anymore erstwhile ex former formerly once onetime originally outgoing previous previously
    retired
""")
#: Words that deny the clause or the event that they govern.
DENYING = _stems("""
    abandon abort avoid ban bar baseless block cancel collapse decline denial deny dispute fail
    failure false forbade forbid forbidden prevent prohibit rebuff refusal refuse refute reject
    rejection resist scrap shelve snub spurn thwart unable unfounded untrue veto withdraw withdrawn
    withdrew
""")
#: These only deny a plan or a claim: one can also lose a job or dismiss a manager.
DENYING_AN_ATTEMPT = _stems("""
    dismiss drop end halt kill lose lost quash stop suspend terminate
""")
#: Verbs that deny together with their particle or preposition.
DENYING_PHRASES = frozenset(
    (stem(verb), particle)
    for verbs, particle in [
        ("call break broke broken", "off"),
        ("rule back pull", "out"),
        ("turn vote break broke strike struck", "down"),
        ("fall fell fallen", "through"),
        ("fall fell fallen", "apart"),
        ("give gave given", "up"),
        ("walk back", "away"),
        ("decide vote", "against"),
    ]
    for verb in verbs.split()
)
#: Words that leave open what they govern, be it a clause or a noun.
OPEN_WITH_ANY_OBJECT = _stems("""
    bid consider contemplate court discuss expect explore eye mull negotiate offer plan propose
    pursue seek sought weigh
""")
OPEN_WITH_A_CLAUSE = _stems("""
    agree aim allege appear apply approve ask attempt believe claim doubt dream due eager engaged
    going gonna hope intend interested keen like likely look need pledge poised possible predict
    prepare promise ready recommend rumor rumour scheduled seem set slated speculate suggest suspect
    think thought threaten tipped try uncertain unclear unlikely urge vow want willing wish wonder
""")
#: The same for nouns and adjectives: "interest in buying", "close to a deal".
OPEN_STATES = word_set("close doubt doubts hope hopes interest near")
#: Nouns for what has not happened, or may not have.
PLANS = _stems("""
    allegation approach attempt bid bidder bidding chance claim contender discussion
    effort intent intention negotiation offer option plan possibility proposal prospect pursuit
    rumor rumour running speculation suitor talk target
""")
#: Nouns that only announce what an infinitive after them says: "an agreement to buy".
ARRANGEMENTS = _stems("""
    accord agreement approval candidate clearance contract deal order pact permission right
""")
#: Nouns for an event, whose fate the rest of the sentence may tell.
EVENTS = _stems("""
    acquisition agreement appointment buyout deal job marriage merger move partnership purchase
    report sale takeover tie transaction
""")
#: The date of these verbs is that of the report, and not of what is reported.
REPORTING = _stems("announce confirm disclose report reveal said say tell told")
#: Verbs that say that a plan was carried out.
COMPLETING = _stems("""
    accept close complete conclude confirm finalise finalize manage prove seal succeed win won
""")
#: Words that end the tie between their subject and their object.
LEAVING = _stems("""
    depart departure dismiss dismissal divest divorce exit expel fire leave left oust quit resign
    resignation retire sack sell separate sold
""")
LEAVING_PHRASES = frozenset(
    (stem(verb), particle)
    for verbs, particle in [
        ("step stand stood", "down"),
        ("spin spun lay laid", "off"),
        ("move", "away"),
    ]
    for verb in verbs.split()
)
#: After these verbs, a purpose is taken as achieved: "moved to Oslo to run Acme".
MOVING = _stems("move come came return go went take took appoint hire elect choose chosen")
#: Verbs that end a tie that their object names, and those nouns.
BREAKING = _stems("""
    cut dissolve end lose lost sever terminate
""")
TIES = _stems("""
    alliance contract job marriage membership ownership partnership post relationship tie
""")
