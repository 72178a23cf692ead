"""A mapping as the menus, fields and ticks of a screen, and back from what the screen posts."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
from starlette.datastructures import FormData

from ballotcast.election.parties import PARTIES
from ballotcast.errors import InputError
from ballotcast.sources.mapped import LABEL_ROLES, places_of
from ballotcast.sources.mapping import IGNORE, SHARE, FileFacts, SourceMapping
from ballotcast.v1.mapping_service_pb2 import MappingProposal
from ballotcast_services.api.console import fields
from ballotcast_services.api.console.phrases import sentence

_PREFIX = "map-"
_CHOICES = {"state": fields.PLACES, "party": fields.PARTIES, "population": fields.POPULATIONS[1:]}
_HINTS = {
    "year": "Such as 2028, for dates that have none.",
    "timezone": "Such as America/Denver, for times that name none.",
    "office": "Such as President.",
    "date": "Such as 2028-11-07.",
    "released": "Such as 2028-10-03.",
}


@dataclass(frozen=True)
class Menu:
    """One column of the file."""

    heading: str
    role: str
    cells: tuple[str, ...]
    labels: Mapping[str, bool]
    """Each label that can be ticked, and whether it is."""
    candidate: str | None = None
    """Whose share it is, where the heading does not say. None if the column cannot have a name."""
    absent: bool = False
    """True for a column that the mapping keeps labels of, and that the file lacks."""

    @property
    def mixes_rows(self) -> bool:
        """Whether nothing reads it, though its words differ from row to row as subgroups' and questions' do."""
        words = [each for each in self.labels if each[:1].isalpha() and "://" not in each]
        return self.role == IGNORE and len(words) > 1 and not any(self.labels.values())


@dataclass(frozen=True)
class Fact:
    """Something that holds for every row, and that the editor can give in place of a column."""

    role: str
    label: str
    hint: str
    value: str
    missing: bool
    choices: Mapping[str, str]
    """Empty if it is typed."""


def role_choices(proposal: MappingProposal) -> dict[str, str]:
    """A mapping that was written by hand may spell a role in another way, which the menus must not lose."""
    choices = {role.name: role.description for role in proposal.roles}
    return choices | {each.role: each.role for each in proposal.columns if each.role not in choices}


def column_menus(proposal: MappingProposal, mapping: SourceMapping) -> list[Menu]:
    """Offer a column's labels unless they are figures. A label that is kept stays, even if this file lacks it."""
    headings, menus = [column.heading for column in proposal.columns], []
    labelled = places_of(mapping.labels, headings)
    kept_at = {place: mapping.labels[heading] for heading, place in labelled.items()}
    names = {place: mapping.names[heading] for heading, place in places_of(mapping.names, headings).items()}
    for place, column in enumerate(proposal.columns):
        kept, role = kept_at.get(place, []), column.role
        worded = any(label[:1].isalpha() for label in column.labels)
        offered = column.labels if kept or worded or role in (IGNORE, *LABEL_ROLES) else []
        cells = tuple(row.cells[place] for row in proposal.first_rows)
        labels = {label: label in kept for label in (*offered, *kept)}
        candidate = names.get(place, "" if role == SHARE else None) if role in (SHARE, *PARTIES) else None
        menus.append(Menu(column.heading, role, cells, labels, candidate))
    gone = {heading: kept for heading, kept in mapping.labels.items() if heading not in labelled}
    return menus + [Menu(each, IGNORE, (), dict.fromkeys(gone[each], True), absent=True) for each in gone]


def open_facts(proposal: MappingProposal, mapping: SourceMapping) -> list[Fact]:
    """List what no column gives, and what the editor has given."""
    in_columns, labels = {column.role for column in proposal.columns}, role_choices(proposal)
    lacking = (role.name for role in proposal.roles if role.constant and role.name not in in_columns)
    facts = []
    for role, value in (dict.fromkeys(lacking, "") | mapping.constants).items():
        choices = dict(_CHOICES.get(role, ()))
        if choices and value:
            choices.setdefault(value, value)
        label, missing = labels.get(role, role), role in proposal.missing
        facts.append(Fact(role, label, _HINTS.get(role, ""), value, missing, choices))
    return facts


def reading_fault(proposal: MappingProposal, mapping: SourceMapping, refusal: str = "") -> str:
    """Say in the menus' words why nothing can be read. Give nothing if the mapping reads the file."""
    error = refusal or proposal.error
    labels, givers = role_choices(proposal), defaultdict(list)
    for column in proposal.columns:
        givers[column.role].append(f"the column “{column.heading[:60]}”")
    for role, value in mapping.constants.items():
        givers[role].append(f"your “{value[:60]}”")
    faults = [
        f"“{labels.get(role, role)}” is given by {' and by '.join(each[:3])}: keep one."
        for role, each in givers.items()
        if error and len(each) > 1 and role not in (IGNORE, SHARE, *LABEL_ROLES)
    ]
    constant = {role.name for role in proposal.roles if role.constant}
    for how, given in (("Choose a column for", False), ("Give a value, or choose a column, for", True)):
        if lacking := [each for each in dict.fromkeys(proposal.missing) if (each in constant) == given]:
            faults.append(f"{how} {' and '.join(f'“{labels.get(each, each)}”' for each in lacking)}.")
    if proposal.rejected_count and not proposal.row_count:
        faults.append("Every line is rejected, as the preview shows.")
    return " ".join(faults) or (error and sentence(error))


def has_menus(posted: FormData | None) -> bool:
    return posted is not None and f"{_PREFIX}headings" in posted


def posted_mapping(posted: FormData) -> SourceMapping:
    """The file's own words travel as JSON, since a browser rewrites the line breaks in a field's value."""

    def texts(name: str) -> list[str]:
        return [str(each).strip() for each in posted.getlist(_PREFIX + name)]

    def text(name: str) -> str:
        return "".join(texts(name)[:1])

    def decoded(name: str, shape: Any = str) -> list[Any]:
        return [msgspec.json.decode(each, type=shape) for each in texts(name)]

    try:
        places = list(enumerate(decoded("headings", list[str])[0]))
        labels = {heading: decoded(f"keep-{place}") for place, heading in places}
        replacements = list(zip(decoded("in"), texts("cell"), texts("as"), strict=True))
        candidates = list(zip(decoded("named", tuple[str, str]), texts("name"), strict=True))
        file = FileFacts(
            fields.DAY_FIRST.get(text("order")), *("".join(decoded(each)) for each in ("sheet", "rows"))
        )
    except (msgspec.MsgspecError, ValueError):
        raise InputError("the form arrived damaged: open it again") from None
    columns = {heading: role for place, heading in places if (role := text(f"role-{place}"))}
    facts = (name.removeprefix(f"{_PREFIX}fact-") for name in posted if name.startswith(f"{_PREFIX}fact-"))
    replaced: dict[str, dict[str, str]] = {}
    for heading, cell, meaning in replacements:
        if cell or meaning:
            replaced.setdefault(heading, {})[cell] = meaning
    return SourceMapping(
        columns=columns,
        constants={role: value for role in facts if (value := text(f"fact-{role}"))},
        labels={heading: kept for heading, kept in labels.items() if kept},
        replace=replaced,
        # A name can carry a party, so it goes when its column's role changes.
        names={
            heading: name for (heading, role), name in candidates if name and columns.get(heading) == role
        },
        file=file,
    )
