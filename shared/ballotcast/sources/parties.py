"""A party as people write it: alone, or as a mark beside the name of a candidate or a pollster."""

import re

from ballotcast.election.parties import Party
from ballotcast.sources.header import squash

PARTY_WORDS: dict[Party, tuple[str, ...]] = {
    "dem": ("dem", "democrat", "democratic", "democrats", "dems", "d"),
    "rep": ("rep", "republican", "republicans", "gop", "r"),
}
OTHER_PARTY = "other"

_PARTY_OF: dict[str, Party] = {
    f"{word}{ending}": party
    for party, words in PARTY_WORDS.items()
    for word in words
    for ending in ("", "party")
} | dict.fromkeys(("dfl", "democraticfarmerlabor", "democraticnpl"), "dem")
_OTHER_WORDS = frozenset((
    "i", "ind", "indep", "independent", "l", "lib", "libertarian", "g", "gre", "grn", "green", "constitution",
))  # fmt: skip
_BRACKETED = re.compile(
    r"\(\s*([A-Za-z]{1,12})\.?(?: [Pp]arty)?\s*(?:(?:[-\u2013:,]|/(?!\s*\w{1,3}\s*\)))\s*([^()]{1,200}))?\)"
)
_EDGES = " ,:-\u2013_"


def party_named(text: str) -> Party | None:
    """Return the main party that the whole text names, as "DEM" and "Republican Party" do."""
    return _PARTY_OF.get(squash(text))


def party_of_primary(text: str) -> Party | None:
    return party_named(re.sub("(?i)primary|caucus", "", text))


def bracketed_marks(text: str) -> list[tuple[str, str]]:
    """List each mark such as "(R)" or "(D-Some Group)" as a party or `OTHER_PARTY`, and what follows it."""
    marks = ((_any_party(word), rest.strip()) for word, rest in _BRACKETED.findall(text))
    return [(party, rest) for party, rest in marks if party]


def name_and_party(text: str) -> tuple[str, str]:
    """Split "Name (D)", "Name, Republican" or "dem_name" into the name and the party, which may be ""."""
    if marks := bracketed_marks(text):
        return " ".join(_BRACKETED.sub(" ", text).split()).strip(_EDGES), marks[0][0]
    words = re.split(r"[\s_,:]+|(?<=\s)[-\u2013]|-(?=[DR]$)", re.sub(r"(?i) party$", "", text).strip())
    for mark, name in ((words[-1], words[:-1]), (words[0], words[1:])):
        # Green is also a surname, and a lone letter before a name is an initial.
        if (
            name
            and squash(mark) != "green"
            and (party := _any_party(mark))
            and not re.fullmatch(r"\w\.", mark)
        ):
            return " ".join(filter(None, name)).strip(_EDGES), party
    return text, ""


def _any_party(word: str) -> str:
    return party_named(word) or (OTHER_PARTY if squash(word) in _OTHER_WORDS else "")
