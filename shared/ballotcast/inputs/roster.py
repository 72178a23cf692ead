"""The people whom a cycle knows, and the names in its polls that wait for an editor's word.

It follows from the rows and corrections that stand, so undoing an import or a confirmation has a name wait again.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from rapidfuzz.distance import OSA

from ballotcast.election.cycles import Cycle
from ballotcast.inputs.casts import Mentions
from ballotcast.inputs.corrections import Correction, Identities, Strike
from ballotcast.inputs.names import GENERIC, candidate_key, surname, usual_names
from ballotcast.inputs.near_misses import alike_names


@dataclass(frozen=True)
class NewName:
    name: str
    """Its commonest spelling."""
    likely: str = ""
    """The name for which it may be a slip."""

    @property
    def text(self) -> str:
        return f"“{self.name}” may be “{self.likely}”" if self.likely else f"“{self.name}” is a new name"


class Roster:
    def __init__(
        self,
        cycle: Cycle,
        mentions: Mentions,
        corrections: Sequence[Correction] = (),
        confirmed: Collection[str] = (),
    ) -> None:
        """`confirmed` are the names that editors have said are people."""
        identities, self._mentions = Identities(corrections), mentions
        self.key = cache(identities.candidate)
        self.spellings: Counter[str] = Counter()
        self.rows: Counter[str] = Counter()
        """How many rows have each key."""
        vouched = set()
        for name, rows, vouches in mentions.names():
            self.spellings[name] += rows
            if vouches:
                vouched.add(name)
        for name, rows in self.spellings.items():
            self.rows[self.key(name)] += rows
        commonest = sorted(self.spellings, key=lambda name: (-self.spellings[name], name))
        self._commonest = self._by_key(commonest)

        self._leaders = [cycle.president, *(each.nominee for each in cycle.tickets)]
        self._leaders += [each.name for each in cycle.third_candidates]
        self.people = self._by_key([
            *(each.name for each in identities.aliases if self.key(each.name) in self.rows),
            *self._leaders,
            *(each.running_mate for each in cycle.tickets),
            *cycle.ineligible,
            *usual_names(),
            *confirmed,
            *(name for name in commonest if name in vouched),
            *(each.candidate for each in corrections if isinstance(each, Strike)),
        ])  # fmt: skip
        """The name of everyone who is known, by key."""

    def _by_key(self, names: Iterable[str]) -> dict[str, str]:
        """The first name with each key stands for it. A generic candidate is nobody."""
        named: dict[str, str] = {}
        for name in names:
            named.setdefault(self.key(name), name)
        return {key: name for key, name in named.items() if key not in ("", GENERIC)}

    @cached_property
    def _known(self) -> set[str]:
        """A surname means the one person who bears it. One known by surname alone is its commonest bearer."""
        known, bearers = {"", GENERIC, *self.people}, _bearers(self.people)
        known |= {bare for bare, keys in bearers.items() if len(keys) == 1}
        known |= {surname(self.key(name)) for name in self._leaders}
        known |= {bare.removesuffix("jr") for bare in bearers if bare.removesuffix("jr") not in bearers}
        for bare, keys in _bearers(self._commonest).items():
            if bare in self.people and bare not in bearers:
                first, *rest = sorted(keys, key=self.rows.__getitem__, reverse=True)
                if all(self.rows[each] < self.rows[first] for each in rest):
                    known.add(first)
        return known

    def knows(self, name: str) -> bool:
        return self.key(name) in self._known

    @cached_property
    def waiting(self) -> Mapping[str, NewName]:
        """The names that are not known, by each of their spellings."""
        keys = {key: name for key, name in self._commonest.items() if key not in self._known}
        likely = self._likely_matches(keys)
        new = {key: NewName(name, likely.get(key, "")) for key, name in keys.items()}
        return {name: new[self.key(name)] for name in self.spellings if self.key(name) in new}

    def _likely_matches(self, new: Mapping[str, str]) -> dict[str, str]:
        """A new name may be a known one, or another that is at least as common. Two in one row are two people."""
        if not new:
            return {}
        names = self._commonest | self.people
        spelled = [name for name in self.spellings if self.key(name) in new]
        others = [name for name in {*self.spellings, *self.people.values()} if self.key(name) in names]
        pairs = {(self.key(name), self.key(other)) for name, other in alike_names(spelled, others)}
        pairs = {
            (mine, theirs)
            for mine, theirs in pairs
            if mine != theirs and (theirs not in new or self.rows[theirs] >= self.rows[mine])
        }
        casts = self._casts_with({key for pair in pairs for key in pair})

        def likelihood(pair: tuple[str, str]) -> tuple[bool, int, int, str]:
            mine, theirs = pair
            return theirs not in new, -OSA.distance(new[mine], names[theirs]), self.rows[theirs], theirs

        best_last = sorted(pairs, key=likelihood)
        return {mine: names[theirs] for mine, theirs in best_last if casts[mine].isdisjoint(casts[theirs])}

    def _casts_with(self, keys: Collection[str]) -> Mapping[str, set[int]]:
        spellings, casts = {name for name in self.spellings if self.key(name) in keys}, defaultdict(set)
        for number, (cast, _) in enumerate(self._mentions.rows if keys else ()):
            for name in spellings.intersection(cast):
                casts[self.key(name)].add(number)
        return casts

    def are_rivals(self, name: str, other: str) -> bool:
        """Say whether some row has both names."""
        casts = self._casts_with({self.key(name), self.key(other)})
        return self.key(name) != self.key(other) and not casts[self.key(name)].isdisjoint(
            casts[self.key(other)]
        )

    def spelled(self, name: str) -> str | None:
        """Give the desk's spelling of a name that is known or that waits. A surname will do for one who is known."""
        key, names = self.key(name), self._commonest | self.people
        bearers = _bearers(self.people).get(key, ())
        return names[bearers[0]] if len(bearers) == 1 and key not in self.people else names.get(key)

    def is_alias(self, name: str) -> bool:
        return self.key(name) != candidate_key(name)


def _bearers(keys: Iterable[str]) -> dict[str, list[str]]:
    """List the full names that have each surname."""
    bearers = defaultdict(list)
    for key in keys:
        if key != surname(key):
            bearers[surname(key)].append(key)
    return dict(bearers)
