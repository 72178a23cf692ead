"""The many ways in which a cell says that it has no value."""

import re

_EMPTY = frozenset(("", "na", "n/a", "nan", "nat", "null", "none", "-", "--", "\u2013", "\u2014", "."))
_NO_FIGURE = re.compile(
    r"[-\u2012-\u2015\u2212*?.\u2026_ ]+%?|#n/a|\[\w{1,3}\]"
    r"|n\.? ?[ad]\.?|> ?1 ?%?|n/[rs]|tb[acd]|unk(nown)?|missing|not (available|given|reported|stated|specified|asked)"
)


def is_empty(text: str) -> bool:
    """Say whether a cell was left empty on purpose. Only such a cell can mean the nation, or no embargo."""
    return text.lower() in _EMPTY


def is_blank(text: str) -> bool:
    """Say whether a cell is empty, or holds a mark for a missing value such as "*" or a spreadsheet's "#N/A"."""
    return is_empty(text) or bool(_NO_FIGURE.fullmatch(text.lower()))
