"""Numbers as people write them: 1,200 and 1.200 and 1 200, 47.5 and 47,5 and 47.5%."""

import math
import re
from collections.abc import Iterable

UNDER_ONE = 0.5
"""What "<1" stands for."""

_DECORATION = str.maketrans({"\u2212": "-", "\u2013": "-", "%": None, "~": None, "\u2248": None})
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3}(?!\d))")
_PLAIN = re.compile(r"\d{1,15}(\.\d\d?)?", re.A)
_FORMS = {
    mark: re.compile(
        rf"[+-]?((\d+|[1-9]\d{{0,2}}(\{group}\d{{3}})+)(\{mark}\d*)?|\{mark}\d+)(e[+-]?\d{{1,2}})?",
        re.I | re.A,
    )
    for mark, group in (".,", ",.")
}


def number_readings(text: str) -> dict[str, float]:
    """The value under each decimal mark that can explain the text. 1,200 has two, and 47,5 one."""
    if _PLAIN.fullmatch(text):
        return {".": float(text)} if "." in text else dict.fromkeys(".,", float(text))
    bare = _SPACED_THOUSANDS.sub("", text.translate(_DECORATION)).strip()
    readings = {
        mark: float(bare.replace(group, "").replace(mark, "."))
        for mark, group in (".,", ",.")
        if _FORMS[mark].fullmatch(bare)
    }
    return {mark: value for mark, value in readings.items() if math.isfinite(value)}


def is_under_one(text: str) -> bool:
    return bool(re.fullmatch(r"(?i)(<|less than|under) ?(1([.,]0)?|0?[.,]5) ?%?|trace", text))


def decimal_mark(numbers: Iterable[dict[str, float]]) -> str | None:
    """The mark that some of these numbers need and none rules out."""
    needed = {mark for readings in numbers if len(readings) == 1 for mark in readings}
    return needed.pop() if len(needed) == 1 else None
