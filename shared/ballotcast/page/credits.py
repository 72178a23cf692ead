"""The credit that the publishers of polls are owed, as a picture gives it."""

from collections.abc import Sequence

from ballotcast.page.words import Words
from ballotcast.v1.feed_pb2 import Credit


def credit_line(owed: Sequence[Credit], words: Words) -> str:
    """Give a sentence to follow a picture's date, or nothing if nobody is owed one."""
    names = [f"{each.name} ({each.licence})" if each.licence else each.name for each in owed]
    if not names:
        return ""
    return " · " + words.gettext(
        "Includes polls from {sources}, adjusted and averaged.", sources="; ".join(names)
    )
