"""A poll's answers that name nobody. They are known by whole words, so that Skipper and Nonemaker are people."""

import re
from functools import lru_cache

from ballotcast.sources.header import words_of

_UNDECIDED = re.compile(
    r"\b(?:(?:not|(?:do|does|did|wo|would|ca|could|have) ?n ?t|cannot|never) ?(?:\w+ ){0,3}"
    r"(?:know|sure|certain|vot\w*|decided?|say|answer\w*|care|caucus\w*|participat\w*|heard|thought|made up|applicable)"
    r"|un(?:decided|sure|certain|committed|pledged|instructed)\w*|refus(?:ed?|als?)|declined?|neither|nobody"
    r"|no ?(?:pref\w*|answer|opinion|response|choice|candidate|vote|idea)|no (?:one|\w+ (?:preference|choice))"
    r"|none(?:ofthe\w+)?|non ?(?:vot\w+|response)|abst(?:ain|ention)\w*|stay\w* (?:at )?home|too (?:early|soon)"
    r"|(?:blank|spoil\w*) (?:ballot|vote)s?|still (?:decid|think)ing)\b"
    r"|^(?:web blank|both|either|(?:all|any|both|either) of (?:them|these|those|the above)|(?:all|both) equally)$"
    r"|^(?:und|undec|skip(?:ped)?|dk(?:na|ref)?|n a|nota|noone|unknown|(?:it )?depends)"
    r"(?: (?:on |the )?(?:web|ballot|race|vol|n ?a|ref|others?))*$"
)
_SOMEONE_ELSE = re.compile(
    r"\b(?:(?:an|all|some)?other(?:s|candidates?|party)?|(?:some|any) ?(?:one|body|thing)(?:else)?|different"
    r"|(?:third|3 rd|minor) ?part(?:y|ies)|writes? ?ins?|not listed|rest of (?:the )?field"
    r"|unnamed candidate|scatter(?:ed|ing))\b"
)
_GENERIC = re.compile(
    r"\bgeneric|^(?:(?:the|an?|any|unnamed) )?(?:democrat(?:ic)?|republican|gop)(?: party)?(?: candidate| nominee)?$"
)
_OF_A_PARTY = re.compile(r"(?:\b|generic)(?:democrat|republican|(?:gop|dem|rep|d|r)\b)")


@lru_cache(maxsize=16_384)
def nobody_role(answer: str) -> str:
    """Return "undecided" or "someone else" for an answer that names nobody, and otherwise "".

    "Generic Democrat" stands for a party's nominee, so it is left to `is_generic`.
    """
    words = " ".join(words_of(answer))
    if _UNDECIDED.search(words):
        return "undecided"
    faceless = _GENERIC.search(words) and not _OF_A_PARTY.search(words)
    return "someone else" if faceless or _SOMEONE_ELSE.search(words) else ""


def is_generic(answer: str) -> bool:
    """Say whether an answer is a party's unnamed candidate, who is nobody in that party's primary."""
    return bool(_GENERIC.search(" ".join(words_of(answer))))
