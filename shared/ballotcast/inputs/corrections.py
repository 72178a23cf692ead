"""The desk's corrections. They lie over the imported rows and never change them."""

from collections.abc import Callable, Iterable
from datetime import date, datetime

import msgspec

from ballotcast.election.parties import Party
from ballotcast.inputs.kinds import POLLS, Kind
from ballotcast.inputs.names import candidate_key, pollster_key


class _Correction(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag_field="action", tag=str.lower):
    pass


class Amend(_Correction, frozen=True):
    """Replace the given figures of a poll. Each figure is named as the table's column is."""

    poll_id: str
    dem_candidate: str = ""
    """With `rep_candidate`, the matchup that is amended, as the stored row names it."""
    rep_candidate: str = ""
    dem: float | None = None
    rep: float | None = None
    sample_size: float | None = None
    population: str | None = None
    unit: str | None = None
    start_date: date | None = None
    end_date: date | None = None
    kind: str = POLLS.name
    row_id: str = ""
    """The version whose figures change. Without it, they change in the matchup's preferred version."""
    approve: float | None = None
    disapprove: float | None = None
    shares: str = ""
    """Third candidates' or a primary's new shares, as `inputs.shares` writes them. The rest stay as they are."""
    sponsor: str | None = None
    partisan: str | None = None
    sponsored: bool | None = None
    url: str | None = None


class Retract(_Correction, frozen=True):
    """Leave out a poll with all its copies: every version of it, or only the one that `row_id` names."""

    poll_id: str
    kind: str = POLLS.name
    row_id: str = ""


class Exclude(_Correction, frozen=True):
    """Leave out a pollster's polls, or only its sponsored ones. With no pollster, all sponsored polls."""

    pollster: str = ""
    sponsored_only: bool = False


class Grade(_Correction, frozen=True):
    pollster: str
    score: float
    bias: float | None = None


class Alias(_Correction, frozen=True):
    """Treat one spelling of a pollster's or a candidate's name as another."""

    spelling: str
    name: str


class Strike(_Correction, frozen=True):
    """Strike out a candidate, from a day or from the start: that person's matchups and chances stop counting."""

    candidate: str
    since: date | None = None


class Attribute(_Correction, frozen=True):
    """Take plain polls, which were stored as generic before a party had a nominee, to be about that nominee."""

    party: Party
    candidate: str
    poll_ids: tuple[str, ...]


class AmendPart(_Correction, frozen=True):
    """An amendment of a poll that was partly under embargo. It goes only with the revision that it was made for."""

    kind: str
    amend: Amend
    revision: int
    public: bool
    """True if it is of the figures that readers had, and false if it is of the embargoed ones."""


class RetractRow(_Correction, frozen=True):
    """Leave out a row that is not a poll, so that the row which it replaced stands again."""

    kind: str
    row_id: str


class AmendRow(_Correction, frozen=True):
    """Replace figures of a row that is not a poll, for as long as its source does not revise it."""

    kind: str
    row_id: str
    figures: dict[str, float]


class Embargo(_Correction, frozen=True):
    """Keep a stored poll, or a row of another kind, from every Run until a time."""

    kind: str
    target: str
    """A poll's id, or the id of a row that is not a poll."""
    until: datetime
    made: datetime


class Accept(_Correction, frozen=True):
    """Let a poll count that waits for looking swapped or wild."""

    kind: str
    row_id: str
    revisions: tuple[int, ...]
    """The serials of the revisions that the editor saw. Other figures that come later are judged afresh."""
    names: tuple[str, ...] = ()
    """If the row waited only for names: those, each of which is confirmed as a person."""


class Confirm(_Correction, frozen=True):
    """Settle names that wait, for the whole cycle."""

    names: tuple[str, ...]
    """Each of these is a person."""
    aliases: tuple[Alias, ...] = ()


Correction = Amend | Retract | Exclude | Grade | Alias | Strike | Attribute
"""The corrections that a Snapshot carries, and applies when it selects its polls."""
RowCorrection = RetractRow | AmendRow | Embargo | Accept | AmendPart | Confirm
"""The corrections that decide which rows a Snapshot is given."""


def confirmed_names(corrections: Iterable[RowCorrection]) -> tuple[str, ...]:
    return tuple(name for each in corrections if isinstance(each, Accept | Confirm) for name in each.names)


def amendments_of(kind: Kind, corrections: Iterable[Correction]) -> list[Amend]:
    return [each for each in corrections if isinstance(each, Amend) and each.kind == kind.name]


class Identities:
    """The keys with a desk's aliases laid over them. Of two aliases for one spelling, the later holds."""

    def __init__(self, corrections: Iterable[Correction] = ()) -> None:
        self.aliases = [correction for correction in corrections if isinstance(correction, Alias)]
        self._pollsters = self._links(pollster_key)
        self._candidates = self._links(candidate_key)

    def pollster(self, name: str) -> str:
        return _follow(self._pollsters, pollster_key(name))

    def candidate(self, name: str) -> str:
        return _follow(self._candidates, candidate_key(name))

    @property
    def has_loop(self) -> bool:
        return any(
            _follow(links, key) in links for links in (self._pollsters, self._candidates) for key in links
        )

    def _links(self, key: Callable[[str], str]) -> dict[str, str]:
        links = {key(alias.spelling): key(alias.name) for alias in self.aliases}
        return {spelling: name for spelling, name in links.items() if spelling != name}


def _follow(links: dict[str, str], key: str) -> str:
    path: list[str] = []
    while key in links:
        if key in path:
            return min(path[path.index(key) :])
        path.append(key)
        key = links[key]
    return key
