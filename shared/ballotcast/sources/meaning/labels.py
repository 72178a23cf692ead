"""Sorts a file's further columns by their headings, and reduces their cells to the words that matter."""

import re
from functools import lru_cache

import pandas as pd

from ballotcast.election.states import STATES
from ballotcast.election.units import NAME_OF
from ballotcast.sources.blanks import is_blank
from ballotcast.sources.header import SECTION, squash, words_of


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


MEASURES = word_set(
    """
    adj adjpoll adjusted advantage bias change ci confidence deff diff difference effect error grade id ids index
    influence lead margin moe net pollscore prev previous pvi quality rank rating row score spread swing transparency
    turnout undecided unnamed unweighted weight weighted weighting wt
    """
)
_DESCRIPTIVE = MEASURES | word_set(
    """
    accessed analyst author checked color colour contact display downloaded editor endorsed entered firm funder
    hypothetical incumbent leader lean link method methodology mode occupation pollster realtime reporter retrieved
    sponsor sponsors timestamp url winner
    """
)
_NOTES = word_set("note notes comment comments remark remarks footnote footnotes memo source details")
_FILLER = word_set(
    """
    a among an and as at by for general in is lv of on only or poll polling polls question respondents rv statewide
    survey the us voter voters likely registered adults people figures this
    """
)
PLACE_WORDS = frozenset(word for code in STATES for word in words_of(f"{code} {NAME_OF[code]}"))
_NUMBER = re.compile(r"[-+\u2212\u00b1<>~$]?\s?[\d.,\s]+(e[-+]?\d+)?\s?%?", re.I)
_PARTS = re.compile(r"[:;|(),/]| [-\u2013\u2014] ")
_MARK = re.compile(
    r"(?i)(?<=\w) ?\((d|r|dem|rep|gop|democrat(ic)?|republican)\b[^()]*\)|\bu\.? ?s\b|['\u2019]s\b"
)
MAX_LABEL_LENGTH = 300


def plain_heading(heading: str) -> str:
    """Return a heading as lower-case words with spaces between, without the number of a repeated one."""
    return " ".join(words_of(re.sub(r"#\d+$", "", heading)))


def is_descriptive(heading: str) -> bool:
    """Say whether a heading is of a kind, such as a grade or a link, that never changes what a row means."""
    return not _DESCRIPTIVE.isdisjoint([squash(heading), *words_of(heading)])


def is_notes(heading: str) -> bool:
    """Say whether a column holds free text, which counts only where it begins with a bare label."""
    return heading == SECTION or squash(heading) in ("status", "model") or bool(_NOTES & {*words_of(heading)})


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def texts_in(cells: "pd.Series[str]") -> list[str]:
    """List a column's distinct cells, leaving out blanks, numbers and links."""
    return [
        text for text in cells.unique().tolist() if not (is_number(text) or is_blank(text) or "://" in text)
    ]


@lru_cache(maxsize=4096)
def labels_in(text: str) -> tuple[frozenset[str], ...]:
    """Return the telling words of each part of a cell: "AZ Senate race (2024)" gives "az", "senate" and "race"."""
    parts = map(words_of, _PARTS.split(_MARK.sub("", text[:MAX_LABEL_LENGTH])))
    return tuple(filter(None, (frozenset(w for w in words if not w.isdigit()) - _FILLER for words in parts)))
