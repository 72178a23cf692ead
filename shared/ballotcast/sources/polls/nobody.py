"""A poll's answers that name nobody."""

import re

from ballotcast.sources.header import squash

_UNDECIDED = re.compile(
    r"(dont|not)know|undecided|unsure|notsure|notvot|wontvote|wouldntvote|refus|neither|noanswer|noopinion"
    r"|^none|^skip|^uncommitted|^noone|^dk|^und$"
)
_SOMEONE_ELSE = re.compile(r"^(an|all)?other|^someone|^some(body|other)|^thirdparty|^writein")


def nobody_role(answer: str) -> str:
    """Return "undecided" or "someone else" for an answer that names nobody, and otherwise ""."""
    letters = squash(answer)
    return (
        "undecided" if _UNDECIDED.search(letters) else "someone else" if _SOMEONE_ELSE.search(letters) else ""
    )
