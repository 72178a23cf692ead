"""Which role each column seems to have, by its heading and its cells. Only a proposal may use these."""

import re
from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher

from ballotcast.election.cycles import Cycle
from ballotcast.election.parties import PARTIES
from ballotcast.election.units import find_unit
from ballotcast.sources.blanks import is_blank
from ballotcast.sources.counts import IN_SHARES, MOST_PERCENT_IN, MOST_VOTES
from ballotcast.sources.counts import LAYOUTS as COUNT_LAYOUTS
from ballotcast.sources.dates import has_clock, is_zone, read_date, read_span
from ballotcast.sources.header import Layout, find_columns, role_of, squash
from ballotcast.sources.joined import with_year
from ballotcast.sources.mapped import SIDE_BY_SIDE
from ballotcast.sources.mapping import IGNORE, SHARE
from ballotcast.sources.meaning.further_columns import label_role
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
    "time": lambda text: ":" in text or has_clock(text),
    "timezone": lambda text: is_zone(text) and (len(text) < 3 or not find_unit(text)),
    "state": lambda text: not is_number(text) and find_unit(text),
    "party": party_of_primary,
    "population": lambda text: squash(text) in POPULATION_OF.keys() - {"all", "everyone"},
}
"""The roles that a column's cells show by themselves. For the others, the heading must be like the role's too."""
_CELLS = _PLAINLY | {
    **dict.fromkeys(("pollster", "candidate", "rater"), _is_name),
    **dict.fromkeys(_SHARES, _within(0, MOST_PERCENT_IN)),
    **dict.fromkeys(("dem", "rep", "votes", "total_votes", "value", "interest"), is_number),
    "count": _within(102, MOST_VOTES),
    "sample_size": _within(100, 10**6),
    "year": _within(1900, 2100),
}
_NEEDED = ("state", "party", "population")
"""To propose leaving out one of these, for its odd cells, would be to propose a wrong reading."""
_HINTS = {
    "percent_in": ["reportingpct", "pctreporting"],
    "dem_share": ["dem"],
    "rep_share": ["rep"],
    "sample_size": ["base"],
    "pollster": ["org"],
    "candidate": ["cand", "name"],
}
_PLACING = re.compile(r"(?i)\d|leading|trailing")
_SOUGHT = {
    "state",
    "pollster",
    "start_date",
    "sample_size",
    "time",
    "timezone",
    "candidate",
    "party",
    "population",
}


def guess_roles(layouts: Sequence[Layout], columns: _Columns, cycle: Cycle) -> dict[str, str]:
    """Give by heading the roles in the layout that needs the fewest guesses."""
    return min((_roles_in(layout, columns, cycle) for layout in layouts), key=lambda each: each[0])[1]


def _roles_in(layout: Layout, columns: _Columns, cycle: Cycle) -> tuple[float, dict[str, str]]:
    def holds(heading: str, role: str) -> bool | None:
        if role == "percent_in" and re.search(r"(?i)^(?!.*(pct|percent|%)).*precinct", heading):
            return False
        return _holds(
            columns[heading],
            "count" if role in (*PARTIES, "votes", "total_votes") and layout in COUNT_LAYOUTS else role,
        )

    headings = list(columns)
    spelt = {headings[at[0]]: role_of(name) for name, at in find_columns(headings, layout).items()}
    roles = {each: role for each, role in spelt.items() if role in _NEEDED or holds(each, role) != 0}
    doubt, unlike = 0.0, set()
    for name in sorted(
        {*layout.required, *(each for each in layout.optional if role_of(each) in _SOUGHT)},
        key=lambda n: (n not in _PLAINLY, n),
    ):
        role = role_of(name)
        if role in roles.values() or (role in ("start_date", "end_date") and "dates" in roles.values()):
            continue
        free = [each for each in headings if each not in roles and role in _CELLS and holds(each, role)]
        nominees = [squash(each.nominee.split()[-1]) for each in cycle.tickets if role.startswith(each.party)]
        likeness = {
            each: _likeness(each, [*layout.heading_keys[name], *nominees, *_HINTS.get(role, ())])
            for each in free
        }
        known = [each for each in free if (label_role(each) or is_descriptive(each)) and likeness[each] < 1]
        free = [each for each in free if role in _PLAINLY or each not in known]
        heading = max(free, key=likeness.__getitem__, default="")
        sole = len(free) == 1 and name in layout.required and role not in (*PARTIES, "sample_size")
        if heading and (role in _PLAINLY or sole or likeness[heading] > LEAST_LIKENESS):
            roles[heading] = role
            doubt += 0.3
            unlike |= {heading} if likeness[heading] < 1 else set()
    doubt += sum(
        role_of(name) not in roles.values()
        and not any(role_of(by) in roles.values() for by, held in layout.joined.items() if name in held)
        for name in layout.required
    )
    if (
        layout is IN_SHARES
        and "total_votes" in roles.values()
        and sum(bool(holds(each, "votes")) for each in headings) == 1
    ):
        doubt -= 0.5  # one column of votes is not both parties'
    if layout.side_by_side:
        doubt += 2 * {"candidate", "party"}.isdisjoint(roles.values())
        roles = _side_by_side(roles, headings) | roles
    roles = _with_days_in_order(roles, columns, unlike)
    rest = [each for each in headings if each not in roles and not label_role(each)]
    if layout.share and "pollster" in layout.required:
        roles |= {each: SHARE for each in rest if reads_as_a_name(each) and _holds(columns[each], SHARE)}
        doubt += 2 * (sum(role in (SHARE, *PARTIES) for role in roles.values()) < 2)
    if "embargo" in layout.optional and "embargo" not in roles.values():
        roles |= {each: "embargo" for each in rest if "embargo" in squash(each)}
    return doubt, roles


def _side_by_side(roles: dict[str, str], headings: list[str]) -> dict[str, str]:
    """Give "cand2_pct" the role of "cand1_pct", if the second candidate has a name."""
    like = {_PLACING.sub("", each): role for each, role in roles.items() if role in SIDE_BY_SIDE}
    found = {each: like[key] for each in headings if (key := _PLACING.sub("", each)) in like}
    named = [_PLACING.findall(each) for each, role in found.items() if role == "candidate"]
    return {each: role for each, role in found.items() if _PLACING.findall(each) in named}


def _with_days_in_order(roles: dict[str, str], columns: _Columns, unlike: set[str]) -> dict[str, str]:
    """Of two columns of dates whose headings say nothing, the earlier is the first day."""
    by_role = {role: heading for heading, role in roles.items()}
    pair = start, end = by_role.get("start_date", ""), by_role.get("end_date", "")
    first, last = (read_date(with_year([*columns.get(each, ()), ""][0], "2000"), False) for each in pair)
    if start not in unlike or not (first and last and first > last):
        return roles
    return roles | ({start: "end_date", end: "start_date"} if end in unlike else {start: IGNORE})


def _holds(cells: Sequence[str], role: str) -> bool | None:
    """Say whether most of a column's cells suit a role. For an empty column the answer is None."""
    texts = [text for text in cells[:200] if not is_blank(text)]
    return 2 * sum(bool(_CELLS.get(role, bool)(text)) for text in texts) >= len(texts) if texts else None


def _likeness(heading: str, keys: Sequence[str]) -> float:
    letters = squash(heading)
    return max(
        SequenceMatcher(None, key, letters).ratio() + (len(key) > 2 and key in letters) for key in keys
    )
