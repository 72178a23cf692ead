"""Which candidates' names are so alike that one is probably a slip for the other.

A slip is a letter added, dropped, changed or swapped with its neighbour. Two names are alike if they have:

- the same surname, and first names that are one slip apart, or of which one is only initials
- the same first name, or none, and surnames that are one slip apart, or two if they are long
- the same letters with other spaces, give or take one slip
- the same first name and surname, in the other order
- the whole of one within the other, which adds a title, a state or a second surname

A father is never taken for a son, and names that differ in a number or a lone letter are different people.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from ballotcast.inputs.names import name_words

_SHORTEST_FIRST_NAME, _SHORTEST_SURNAME, _SHORTEST_BARE_SURNAME, _SHORTEST_WHOLE_NAME = 3, 4, 5, 7
"""In letters. Shorter names of different people are too often one slip apart."""
_LONG_SURNAME, _MOST_WORDS = 8, 8
_PAIRS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class _Parts:
    first: str
    last: str
    junior: bool
    words: int
    letters: str

    @classmethod
    def of(cls, name: str) -> Self:
        words, junior = name_words(name)
        return cls(
            words[0] if words[1:] else "",
            "".join(words[-1:]),
            junior,
            len(words),
            "".join(words) + "jr" * junior,
        )


def alike_names(names: Sequence[str], others: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Pair each name with the others that it is like. The caller knows which pairs are one person already."""
    mine, theirs = list(map(_Parts.of, names)), list(map(_Parts.of, others))
    turned = defaultdict(list)
    for other, parts in zip(others, theirs, strict=True):
        turned[parts.last, parts.first, parts.junior].append(other)
    for name, parts in zip(names, mine, strict=True):
        yield from ((name, other) for other in turned.get((parts.first, parts.last, parts.junior), ()))
    yield from _within(names, others)
    yield from ((name, other) for other, name in _within(others, names))
    step = max(_PAIRS_AT_ONCE // max(len(others), 1), 1)
    for start in range(0, len(names) if others else 0, step):
        for row, column in np.argwhere(_slips_apart(mine[start : start + step], theirs)).tolist():
            yield names[start + row], others[column]


def _within(names: Sequence[str], longer: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Pair each name of several words with the longer ones that have those words in a row."""
    holders = defaultdict(list)
    for other in longer:
        words, junior = name_words(other.replace("-", " "))
        for start, end in combinations(range(min(len(words), _MOST_WORDS) + 1), 2):
            if 1 < end - start < len(words):
                holders[*words[start:end], junior].append(other)
    for name in names:
        words, junior = name_words(name.replace("-", " "))
        yield from ((name, other) for other in holders.get((*words, junior), ()))


def _slips_apart(mine: Sequence[_Parts], theirs: Sequence[_Parts]) -> np.ndarray:
    """(mine, theirs) whether the two names are alike in any way but the last two."""
    first, last, whole = (
        _Compared.of(*([getattr(each, part) for each in side] for side in (mine, theirs)))
        for part in ("first", "last", "letters")
    )
    bare = first.shorter == 0
    initials = (first.shorter < _SHORTEST_FIRST_NAME) & first.same_initial & ~first.numbered
    in_first = (last.slips == 0) & ~bare & (first.one_slip(_SHORTEST_FIRST_NAME) | initials)
    two_slips = (
        (last.slips == 2) & (last.longer >= _LONG_SURNAME) & last.same_initial & ~last.numbered & ~bare
    )
    in_last = (first.same_start & (last.one_slip(_SHORTEST_SURNAME) | two_slips)) | (
        bare & last.one_slip(_SHORTEST_BARE_SURNAME)
    )
    junior, words = (
        np.equal.outer(*([getattr(each, part) for each in side] for side in (mine, theirs)))
        for part in ("junior", "words")
    )
    in_spaces = (whole.slips == 0) | (~words & whole.one_slip(_SHORTEST_WHOLE_NAME))
    return np.asarray(((in_first | in_last) & junior) | in_spaces)


@dataclass(frozen=True, eq=False)
class _Compared:
    """Each array has a value for each pair of words."""

    slips: np.ndarray
    shorter: np.ndarray
    longer: np.ndarray
    numbered: np.ndarray
    same_initial: np.ndarray
    same_start: np.ndarray

    @classmethod
    def of(cls, mine: list[str], theirs: list[str]) -> Self:
        words, split = mine + theirs, len(mine)

        def pairs(compare: np.ufunc, values: np.ndarray) -> np.ndarray:
            return np.asarray(compare.outer(values[:split], values[split:]))

        def same(letters: int) -> np.ndarray:
            return pairs(np.equal, np.unique([word[:letters] for word in words], return_inverse=True)[1])

        lengths = np.array([min(len(word), 99) for word in words], np.uint8)
        return cls(
            cdist(mine, theirs, scorer=OSA.distance, score_cutoff=2, dtype=np.uint8),
            pairs(np.minimum, lengths),
            pairs(np.maximum, lengths),
            pairs(np.logical_and, np.array([not word.isalpha() for word in words])),
            same(1),
            same(3),
        )

    def one_slip(self, shortest: int) -> np.ndarray:
        return np.asarray((self.slips == 1) & (self.longer >= shortest) & ~self.numbered)
