"""Candidates' names in headings and in a matchup's description."""

import re

import pandas as pd

from ballotcast.election.cycles import Cycle
from ballotcast.inputs.names import could_mean
from ballotcast.sources.blanks import is_blank
from ballotcast.sources.header import squash, words_of
from ballotcast.sources.meaning.labels import is_descriptive, is_notes, word_set
from ballotcast.sources.meaning.vocabulary import SUBSAMPLE
from ballotcast.sources.numbers import number_readings
from ballotcast.sources.parties import name_and_party, party_named
from ballotcast.sources.polls.nobody import nobody_role

_SHARE_WORDS = re.compile(r"(?i)^(?:pct|rawpoll)[ _]|[ _](?:pct|percent|share|vote|support)$|\(?%\)?")
_NOT_NAMES = frozenset(
    """
    actual adj adjpoll adjusted advantage age approval approve average avg bias candidate candidates change
    college confidence count cycle day days deff delta design diff difference disapprove duration edge effect
    error ev fav favorable female grade id ideology index influence lead leader lean leaning length lower male
    margin max mean median men method min mode model moe month n na name net no nominee num number order other
    others party pid points pollscore prev previous prior prob probability pvi quality question rank rate rating
    remainder response rest result results round row sample score sd se seat shift size spread squared sum swing
    total transparency trend turnout type unfav unfavorable unnamed unweighted upper version voters votes wave week
    weight weighted white win winner women wt year
    """.split()  # noqa: SIM905
)
_ORDINARY_WORDS = word_set(
    """
    abstain amount area attempts batch battleground blank block bonus boost budget calls cd cell cellphone cells
    chart check chg ci city class code col column comp completes contacts cost county coverage credit date decided
    digits dist district done draft dummy ec ecv electors enthusiasm entry extra factor fee field figure file fips
    flag form frame gain gap generic group hours ident include internal issue item items keep key label lag landline
    landlines leaners level limit line list live loss mail marks minutes misc mix move multiplier new nights
    nonvoters note nr null office offset old online option others page pages panel par part partisan pct percent
    period phase phone pick plus poll polls pop pos primary pts quarter questions race range ratings ratio reach ref
    region rev rounding run scale seats section seq sequence serial series set share sheet sig sigma sizes skew
    slide slot sms sort source spend split stage star stars state status std stdev step subtotal table tag tally
    target temp term terms test text tier tilt time times top totals track tracker try uncertain unit units unknown
    usage use val value var variance variant views volume vote vs waves web weeks weights wgt years zip
    """
)
_ORDINARY_ENDING = re.compile(
    r".{3,}(tions?|sions?|ity|ments?|ness|[ae]ncy|acy|inty|ship|[dr]ence|tance|ed|ing|able|ive|ics|ous)"
)


def heading_name(heading: str) -> tuple[str, str]:
    """Return the name and the party's mark in the heading of a column of shares."""
    name, party = name_and_party(_SHARE_WORDS.sub("", heading).strip())
    name = name.replace("_", " ")
    return name.title() if name.islower() else name, party


def could_be_candidate(heading: str) -> bool:
    """Say whether a heading could be a person's name, and is not a measure or an answer such as "Unsure"."""
    name = heading_name(heading)[0]
    words, letters = words_of(re.sub(r"^Candidate (?=[A-Z]\w*$)", "", name)), squash(name)
    if not 0 < len(words) <= 5 or len(letters) < 3 or party_named(name) or "+" in heading:
        return False
    answer = nobody_role(name) or nobody_role(heading)
    return not (answer or any(w in _NOT_NAMES or w.isdigit() for w in [letters, *words] if len(w) > 1))


def reads_as_a_name(heading: str) -> bool:
    """Say whether a heading that could be a person's name also has none of the words that head other figures."""
    words = words_of(heading_name(heading)[0])
    ordinary = _ORDINARY_WORDS | SUBSAMPLE.unwanted
    described = is_descriptive(heading) or is_notes(heading)
    return not (described or any(word in ordinary or _ORDINARY_ENDING.fullmatch(word) for word in words))


def holds_shares(cells: "pd.Series[str]") -> bool:
    """Say whether most of a column's texts are percentages."""
    texts = [text.lstrip("<") for text in cells.unique().tolist() if not is_blank(text)]
    shares = [text for text in texts if any(0 <= n <= 100 for n in number_readings(text).values())]
    return 2 * len(shares) > len(texts)


def known_name(name: str, people: list[str]) -> str | None:
    """Return the one of these people whom a full name or a surname means."""
    return next((person for person in people if could_mean(name, person)), None)


def third_candidate(cycle: Cycle, name: str) -> str | None:
    """Return the cycle's spelling of a third candidate's full name or surname."""
    return known_name(name, [candidate.name for candidate in cycle.third_candidates])
