"""Which role each column seems to have, by its heading and its cells. Only a proposal may use these."""

from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher

from ballotcast.election.cycles import PARTIES, Cycle
from ballotcast.election.units import find_unit
from ballotcast.sources.blanks import is_blank
from ballotcast.sources.counts import MOST_PERCENT_IN
from ballotcast.sources.dates import read_span
from ballotcast.sources.header import Layout, find_columns, role_of, squash
from ballotcast.sources.joined import with_year
from ballotcast.sources.mapping import SHARE
from ballotcast.sources.meaning.labels import is_descriptive, is_number
from ballotcast.sources.numbers import number_readings
from ballotcast.sources.parties import party_of_primary
from ballotcast.sources.polls.names import reads_as_a_name
from ballotcast.sources.populations import POPULATION_OF

LEAST_LIKENESS = 0.7
_Check = Callable[[str], object]
_Columns = Mapping[str, Sequence[str]]
"""The distinct cells under each heading."""


def _within(low: float, high: float) -> _Check:
    return lambda text: any(
        low <= n <= high for n in number_readings(text.lstrip("<").split(" ")[0]).values()
    )


def _is_date(text: str) -> bool:
    return not (is_number(text) and len(text) < 8) and bool(read_span(with_year(text, "2000")))


def _is_name(text: str) -> bool:
    return not (is_number(text) or "://" in text or _is_date(text))


_SHARES = ("pct", "percent_in", "approve", "disapprove", "dem_share", "rep_share", "chance", SHARE)
_PLAINLY: dict[str, _Check] = {
    **dict.fromkeys(("start_date", "end_date", "dates", "released"), _is_date),
    "time": lambda text: ":" in text,
    "state": lambda text: not is_number(text) and find_unit(text),
    "party": party_of_primary,
    "population": lambda text: squash(text) in POPULATION_OF,
}
"""The roles that a column's cells show by themselves. For the others, the heading must be like the role's too."""
_CELLS = _PLAINLY | {
    **dict.fromkeys(("pollster", "candidate", "rater"), _is_name),
    **dict.fromkeys(_SHARES, _within(0, MOST_PERCENT_IN)),
    **dict.fromkeys(("dem", "rep", "votes", "total_votes", "value", "interest"), is_number),
    "sample_size": _within(100, 10**6),
    "year": _within(1900, 2100),
}
_NEEDED = ("state", "party", "population")
"""To propose leaving out one of these, for its odd cells, would be to propose a wrong reading."""


def guess_roles(layouts: Sequence[Layout], columns: _Columns, cycle: Cycle) -> dict[str, str]:
    """Give by heading the roles in the layout that needs the fewest guesses."""
    return min((_roles_in(layout, columns, cycle) for layout in layouts), key=lambda each: each[0])[1]


def _roles_in(layout: Layout, columns: _Columns, cycle: Cycle) -> tuple[float, dict[str, str]]:
    headings = list(columns)
    spelt = {headings[at[0]]: role_of(name) for name, at in find_columns(headings, layout).items()}
    roles = {
        each: role for each, role in spelt.items() if role in _NEEDED or _holds(columns[each], role) != 0
    }
    doubt = 0.0
    sought = [*layout.required, *layout.optional.keys() & {"state", "pollster", "sample_size", "time"}]
    for name in sorted(sought, key=lambda each: (each not in _PLAINLY, each)):
        role = role_of(name)
        if role in roles.values() or (role in ("start_date", "end_date") and "dates" in roles.values()):
            continue
        free = [
            each for each in headings if each not in roles and role in _CELLS and _holds(columns[each], role)
        ]
        nominees = [squash(each.nominee.split()[-1]) for each in cycle.tickets if role.startswith(each.party)]
        likeness = {each: _likeness(each, [*layout.heading_keys[name], *nominees]) for each in free}
        heading = max(free, key=likeness.__getitem__, default="")
        sole = (
            len(free) == 1 and name in layout.required and role not in PARTIES and not is_descriptive(heading)
        )
        if heading and (role in _PLAINLY or sole or likeness[heading] > LEAST_LIKENESS):
            roles[heading] = role
            doubt += 0.3
        else:
            doubt += name in layout.required
    rest = [each for each in headings if each not in roles]
    if layout.share and "pollster" in layout.required:
        roles |= {each: SHARE for each in rest if reads_as_a_name(each) and _holds(columns[each], SHARE)}
        doubt += 2 * (sum(role in (SHARE, *PARTIES) for role in roles.values()) < 2)
    if "embargo" in layout.optional and "embargo" not in roles.values():
        roles |= {each: "embargo" for each in rest if "embargo" in squash(each)}
    return doubt, roles


def _holds(cells: Sequence[str], role: str) -> bool | None:
    """Say whether most of a column's cells suit a role. For an empty column the answer is None."""
    texts = [text for text in cells[:200] if not is_blank(text)]
    return 2 * sum(bool(_CELLS.get(role, bool)(text)) for text in texts) >= len(texts) if texts else None


def _likeness(heading: str, keys: Sequence[str]) -> float:
    letters = squash(heading)
    return max(
        SequenceMatcher(None, key, letters).ratio() + (len(key) > 2 and key in letters) for key in keys
    )
