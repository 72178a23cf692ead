"""One key for the many spellings of a pollster or a candidate. Keys are for comparing, never for showing."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

import msgspec

GENERIC = "generic"
"""The key of "Generic Democrat" and its like."""

_MARKS = re.compile(r"\((?:d|r|dem|rep)\b\.?(?:\s*-[^()]*\)|\)?)|\[.*?\]")
_FILLER = frozenset(("the", "and", "inc", "llc", "co", "company", "corp", "corporation"))
_TITLES = re.compile(r"^((former|vice|president|vp|senator|sen|governor|gov|the|a)\s+)+")
_SUFFIXES = frozenset(("jr", "junior", "sr", "ii", "iii", "iv"))


class _Spellings(msgspec.Struct, frozen=True):
    outlets: list[str]
    namesakes: list[str]
    candidates: dict[str, list[str]]
    pollsters: dict[str, list[str]]


@dataclass(frozen=True)
class _KnownNames:
    outlets: frozenset[str]
    namesakes: frozenset[str]
    candidates: dict[str, str]
    pollsters: dict[str, str]
    usual: tuple[str, ...]


@lru_cache(maxsize=16_384)
def pollster_key(name: str) -> str:
    known = _known_names()
    whole = _plain_pollster(name)
    if whole in known.pollsters:
        return known.pollsters[whole]
    firms = "/".join(part for part in whole.split("/") if part not in known.outlets) or whole
    return known.pollsters.get(firms, firms)


@lru_cache(maxsize=16_384)
def candidate_key(name: str) -> str:
    """The start of the first name and the surname, so that Josh is Joshua, but Michelle is not Barack."""
    known, plain = _known_names(), _plain_candidate(name)
    with_initial = _plain_candidate(name, middle_initial=True)
    return with_initial if with_initial in known.namesakes else known.candidates.get(plain, plain)


def could_mean(name: str, person: str) -> bool:
    """Say whether a name is a person's in full or by surname. "Jr." may be left off, unless that names the father."""
    key, theirs = candidate_key(name), candidate_key(person)
    short = "" if key in _known_names().candidates else theirs.removesuffix("jr")
    return key in (theirs, surname(theirs), short, surname(short))


def surname(key: str) -> str:
    """Give the surname in a candidate's key, with any "jr"."""
    return key.rpartition(" ")[2]


def usual_names() -> tuple[str, ...]:
    """List the candidates who have several spellings, each by the name that readers know."""
    return _known_names().usual


def _fold(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).casefold()
    return _MARKS.sub(" ", "".join(letter for letter in letters if not unicodedata.combining(letter)))


def _plain_pollster(name: str) -> str:
    parts = (
        "".join(
            "university" if word == "univ" else word
            for word in re.findall(r"[^\W_]+", part)
            if word not in _FILLER
        )
        for part in re.split(r"[/|]", _fold(name))
    )
    return "/".join(sorted(set(filter(None, parts)))) or name.strip().casefold()


def name_words(name: str) -> tuple[list[str], bool]:
    """Give a candidate's names in plain letters, with the surname last, and whether "Jr." follows."""
    last, _, first = re.sub(r"[-'\u2019]", "", _fold(name)).partition(",")
    words = _TITLES.sub("", " ".join(re.findall(r"[^\W_]+", f"{first} {last}"))).split()
    return [word for word in words if word not in _SUFFIXES], "jr" in words or "junior" in words[1:]


def _plain_candidate(name: str, middle_initial: bool = False) -> str:
    words, junior = name_words(name)
    if not words:
        return name.strip().casefold()
    initial = words[1][0] if middle_initial and len(words) > 2 else ""
    return (f"{words[0][:3]}{initial} {words[-1]}" if len(words) > 1 else words[0]) + "jr" * junior


@cache
def _known_names() -> _KnownNames:
    listed = msgspec.toml.decode(files(__package__).joinpath("aliases.toml").read_bytes(), type=_Spellings)

    def keys(names: dict[str, list[str]], plain: Callable[[str], str]) -> dict[str, str]:
        return {plain(other): plain(name) for name, others in names.items() for other in (name, *others)}

    return _KnownNames(
        frozenset(map(_plain_pollster, listed.outlets)),
        frozenset(_plain_candidate(name, middle_initial=True) for name in listed.namesakes),
        keys(listed.candidates, _plain_candidate),
        keys(listed.pollsters, _plain_pollster),
        tuple(listed.candidates),
    )
