"""Message catalogues: gettext's .po files, which map each English message to the words that readers get."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

from babel.messages.pofile import PoFileError, read_po

from ballotcast.errors import InputError

MessageCatalogue: TypeAlias = Mapping[str, tuple[str, ...]]
"""By the English message, or its singular: the wording, or the wordings for one and for many."""

PLACEHOLDER = re.compile(r"\{(\w+)\}")


def N_(message: str) -> str:
    """Mark a message for the catalogues where it is defined. It is translated later, where it is used."""
    return message


def NN_(one: str, many: str) -> tuple[str, str]:
    """Mark a message and its plural, as `N_` does."""
    return one, many


def forms(text: str | Iterable[str] | None) -> tuple[str, ...]:
    """Give a message or its wording as a tuple, whether or not it has a plural."""
    return (text,) if isinstance(text, str) else tuple(text or ())


def read_catalogue(path: Path) -> MessageCatalogue:
    """Read the entries that have a wording. Raises `InputError` for one that could not be filled in."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            entries = read_po(file, abort_invalid=True)
    except (OSError, PoFileError, ValueError) as error:
        raise InputError(f"cannot read {path}, which must be a .po file in UTF-8: {error}") from error
    catalogue = {}
    for entry in entries:
        english, wordings = forms(entry.id), forms(entry.string)
        if not (entry.id and any(wordings)):
            continue
        known = set(PLACEHOLDER.findall(" ".join(english))) | ({"count"} if entry.pluralizable else set())
        if unknown := set(PLACEHOLDER.findall(" ".join(wordings))) - known:
            raise InputError(
                f"{path}, line {entry.lineno}: {english[0]!r} has no {{{min(unknown)}}} to fill in"
            )
        catalogue[english[0]] = tuple(own or plain for own, plain in zip(wordings, english, strict=False))
    return catalogue
