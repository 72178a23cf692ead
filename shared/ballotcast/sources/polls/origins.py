"""Who paid for a poll, whose side they are on, and where the poll can be found."""

import re
from urllib.parse import urlsplit

import pandas as pd

from ballotcast.election.cycles import Cycle
from ballotcast.inputs.kinds import FLAG, TEXT
from ballotcast.sources.header import squash
from ballotcast.sources.meaning.further_columns import is_publishers
from ballotcast.sources.parties import OTHER_PARTY, bracketed_marks, party_named
from ballotcast.sources.table import Table
from ballotcast.sources.values import MAX_TEXT_LENGTH, Values, tidy

ORIGIN_COLUMNS = {
    "sponsor": (
        "sponsors", "sponsored", "sponsored by", "sponsor name", "poll sponsor", "client", "paid for by",
        "paid by", "commissioned by", "conducted for", "funder", "funded by",
    ),
    "partisan": ("is partisan", "partisan poll", "partisan sponsor"),
    "sponsor_party": (
        "sponsor_candidate_party", "sponsor's party", "pollster party", "pollster affiliation",
    ),
    "internal": ("internal poll", "is internal"),
    "sponsor_candidate": (),
    "sponsored": (),
    "source_id": ("poll_id", "survey id", "pollster.url"),
    "url": ("link", "source url", "source link", "poll url", "poll link", "url_article", "url_topline", "source"),
}  # fmt: skip
MAX_URL_LENGTH = 2000

_NO = frozenset(("no", "n", "false", "f", "0", "00", "nonpartisan", "independent", "bipartisan", "neutral"))
_YES = re.compile(r"yes|y|true|t|x|1|1\.0|d|r", re.I)
_NOT_A_NEWSPAPER = r"\b(?!.gazette| (and|&) chronicle)"
_PARTY_NAMES = {
    "dem": re.compile(rf"\b(dems?|dnc|dccc|dscc|democrat(s|ic)?){_NOT_A_NEWSPAPER}", re.I),
    "rep": re.compile(r"\b(rep(?!\. )|gop|rnc|nrcc|nrsc|republicans?)\b", re.I),
}
_CAMPAIGN = re.compile(r"\bfor (president|america)\b|\b(campaign|internal|(?<!non-)partisan|pac|rep)\b", re.I)


def read_origins(values: Values, cycle: Cycle) -> pd.DataFrame:
    """Return `sponsor`, `sponsored`, `partisan`, `url` and `source_id` by line.

    A newspaper that pays for a poll is its `sponsor`, but only a campaign or a party's ally makes it `sponsored`.
    """
    nominees = {ticket.nominee.split()[-1].lower(): ticket.party for ticket in cycle.tickets}

    def side_of_sponsor(text: str) -> str:
        sponsor = text[:MAX_TEXT_LENGTH]
        last_name = re.sub(r"(?i)( for (president|america)| campaign| \d+)+$", "", sponsor).split(" ")[-1]
        named = [party for party, pattern in _PARTY_NAMES.items() if pattern.search(sponsor)]
        side = _marked_side(sponsor) or party_named(sponsor) or nominees.get(last_name.lower())
        if side or len(named) == 1:
            return side or named[0]
        return OTHER_PARTY if _YES.fullmatch(sponsor) or _CAMPAIGN.search(sponsor) else ""

    def stated_side(text: str) -> str:
        return "" if squash(text) in _NO else side_of_sponsor(text) or OTHER_PARTY

    def side_of_pollster(pollster: str) -> str:
        if bracketed_marks(pollster):
            return _marked_side(pollster)
        remark = remark_on(pollster)
        side = side_of_sponsor(remark)
        return "" if side == OTHER_PARTY and _YES.fullmatch(remark) else side

    stated = ("partisan", "sponsor_party", "sponsor_candidate", "internal", "sponsored")
    sides = [values.parse(column, stated_side, TEXT, "") for column in stated]
    sides.append(values.parse("pollster", side_of_pollster, TEXT, ""))
    guessed = values.parse("sponsor", side_of_sponsor, TEXT, "")
    # A file that marks partisan polls itself needs no guess from the sponsor's name, except for which party.
    marked = pd.concat(sides, axis=1).ne("").any(axis=1)
    sides.append(guessed.where(marked, "") if "partisan" in values.table.cells else guessed)
    partisan = pd.Series("", values.lines, TEXT)
    for side in reversed(sides):
        partisan = side.where(side.isin(list(_PARTY_NAMES)), partisan)

    sponsor = values.parse("pollster", _sponsor_in_mark, TEXT, "")
    for column in ("sponsor_candidate", "sponsor"):
        named = values.parse(column, _sponsor_name, TEXT, "")
        sponsor = named.where(named != "", sponsor)
    return pd.DataFrame(
        {
            "sponsor": sponsor,
            "sponsored": marked | (sides[-1] != ""),
            "partisan": partisan,
            "url": _links(values),
            "source_id": values.parse("source_id", _source_id, TEXT, ""),
        }
    )


def with_affiliation(table: Table) -> Table:
    """Beside `partisan` in HuffPost Pollster's files, `affiliation` is the sponsor's party."""
    if "partisan" not in table.cells or "sponsor_party" in table.cells or not is_publishers(table):
        return table
    return table.reading_also(
        {str(h): "sponsor_party" for h in table.unread if squash(str(h)) == "affiliation"}
    )


def remark_on(pollster: str) -> str:
    """Return what follows a pollster's name in brackets, or after a dash."""
    remark = re.search(r"\(([^()]*)\)| [-\u2013\u2014] (.*)", pollster[:MAX_TEXT_LENGTH])
    return (remark[1] or remark[2] or "").strip() if remark else ""


def _marked_side(name: str) -> str:
    """A Democratic and a Republican firm that poll together are on neither side."""
    parties = {party for party, _ in bracketed_marks(name)} - {OTHER_PARTY}
    return parties.pop() if len(parties) == 1 else ""


def _sponsor_in_mark(pollster: str) -> str:
    return next((rest for _, rest in bracketed_marks(pollster) if rest), "")


def _sponsor_name(text: str) -> str:
    if _YES.fullmatch(text) or squash(text) in _NO:
        return ""
    return tidy(text[:MAX_TEXT_LENGTH]) or ""


def _source_id(text: str) -> str:
    """Give the source's id without the ".0" that a spreadsheet may add to a number."""
    return re.sub(r"^(\d+)\.0$", r"\1", text[:MAX_TEXT_LENGTH])


def _links(values: Values) -> "pd.Series[str]":
    links = values.parse("url", _link, TEXT, "")
    meant = values.parse("url", lambda text: bool(re.match(r"\w+:|www\.", text)), FLAG, "")
    if dropped := int((meant & (links == "")).sum()):
        values.notes.append(
            f"{dropped} of the links are not kept, since they are not http or https addresses"
        )
    return links


def _link(text: str) -> str:
    """Return the cell's first address if it is http or https, and otherwise nothing."""
    address = text.split()[0].rstrip(",;")
    try:
        parts = urlsplit(address)
    except ValueError:
        return ""
    sound = parts.scheme in ("http", "https") and parts.hostname and address.isprintable()
    return parts.scheme + address[len(parts.scheme) :] if sound and len(address) <= MAX_URL_LENGTH else ""
