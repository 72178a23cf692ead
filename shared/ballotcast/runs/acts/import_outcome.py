"""What an import does."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ballotcast.election.calendar import eastern_time
from ballotcast.inputs.kinds import POLL_KINDS, KindRows
from ballotcast.runs.acts.inputs.names import NAMES_TOLD, quoted
from ballotcast.runs.acts.outcome import (
    A_RUN_FOLLOWS,
    Effect,
    Outcome,
    Precedent,
    effect,
    unchanged,
)
from ballotcast.sources.import_plan import ImportPlan, PlannedRows
from ballotcast.sources.plain import plain_cells
from ballotcast.wire.descriptions import name_row, row_figures
from ballotcast.wire.imports import plan_etag
from ballotcast.wording import several

_NAMED, _LOGGED, _POLLSTERS_LOGGED = 5, 10, 300


def import_outcome(plan: ImportPlan, source: str, first: Precedent | None = None) -> Outcome:
    """Say what a planned import does. `first` is who stored its rows, if it changes nothing."""
    new, changed, same = (
        sum(part.count(each) for part in plan.parts) for each in ("new", "changed", "unchanged")
    )
    rejected = len(plan.reading.rejected)
    summary = (
        f"{plan.parts[0].kind.name} from {source}: {new:,} new, {changed:,} changed,"
        f" {same:,} unchanged, {rejected:,} rejected"
    ) + "".join(map(_logged, plan.parts))
    cautions = [each for part in plan.parts for each in (*_doubted(part), *_overlaid(part))]
    cautions += _named(plan)
    if not plan.stores_rows:
        why = (
            ("it is already stored" if same == 1 else "these rows are already stored")
            if same
            else "no row is usable"
        )
        nothing = unchanged("import", summary, why, first)
        return replace(nothing, effects=(nothing.effects[0], *cautions, *nothing.effects[1:]))
    effects = []
    if new + changed:
        noun = "poll" if plan.parts[0].kind in POLL_KINDS else "row"
        stored = "{count} [will be|was] stored" if new + changed == 1 else "{count} [will be|were] stored"
        count = several(new + changed, noun)
        effects.append(
            effect(stored + ": {new:,} new and {changed:,} changed.", count=count, new=new, changed=changed)
        )
    if rejected:
        effects.append(
            effect("It [will leave|leaves] out {lines}.", lines=several(rejected, "rejected line"))
        )
    effects += [*cautions, *(each for part in plan.parts for each in (*_idle(part), *_released(part)))]
    effects += _embargoed(plan)
    if any(part.stored.difference(part.intake.left_out, part.embargoed) for part in plan.parts):
        effects.append(A_RUN_FOLLOWS)
    else:
        effects.append(effect("Nothing in it [will reach|reaches] readers for now."))
    return Outcome("import", summary, tuple(effects), basis=plan_etag(plan))


def _cells(part: PlannedRows, rows: Sequence[int]) -> Iterator[tuple[int, dict[str, str]]]:
    return zip(rows, plain_cells(part.kind, part.as_counted.iloc[list(rows)]), strict=True)


def _logged(part: PlannedRows) -> str:
    """Name the first polls with their figures, and the rest by pollster, so that a search of the log finds each."""
    if part.kind not in POLL_KINDS:
        return ""
    changes, accepted = part.changes, set(part.intake.doubts) - set(part.intake.waiting)
    rows = changes.incoming.iloc[sorted(part.stored)] if part.stored else changes.incoming
    first, before = rows.head(_LOGGED), changes.before[changes.before.index.isin(rows.index[:_LOGGED])]
    earlier = dict(zip(before.index, map(row_figures, plain_cells(part.kind, before)), strict=True))
    words = []
    for row, cells in zip(first.index.tolist(), plain_cells(part.kind, first), strict=True):
        figures = row_figures(cells)
        was = f"from {earlier[row]} to " if earlier.get(row, figures) != figures else ""
        state = ", accepted though suspect" if row in accepted else ", waiting" * (row in part.waiting)
        words.append(f"{name_row(cells)} ({cells['poll_id']}): {was}{figures}{state}")
    if len(rows) > _LOGGED:
        words.append(f"{len(rows) - _LOGGED:,} more, by {_other_pollsters(rows)}")
    return "".join(f". {each}" for each in (*words, *_logged_releases(part)))


def _logged_releases(part: PlannedRows) -> Iterator[str]:
    if (rows := part.intake.released) is None:
        return
    for cells in plain_cells(part.kind, rows.head(_LOGGED)):
        poll = f"{name_row(cells)} ({cells['poll_id']})"
        yield f"{poll}: {row_figures(cells)}, released since another pollster agrees"
    if len(rows) > _LOGGED:
        yield f"{len(rows) - _LOGGED:,} more released, by {_other_pollsters(rows)}"


def _other_pollsters(rows: KindRows) -> str:
    return ", ".join(rows["pollster"].iloc[_LOGGED:].unique()[:_POLLSTERS_LOGGED])


def _doubted(part: PlannedRows) -> Iterator[Effect]:
    doubts = part.intake.doubts
    fate = (
        "It [will wait|waits], and [will count|counts] nowhere until an editor accepts or corrects it."
        if part.intake.waiting
        else "You [accept|accepted] it, so it [will not wait|does not wait]{what}."
    )
    for row, cells in _cells(part, list(doubts)[:_NAMED]):
        stands = " Its earlier figures still count." * (row in part.intake.revising)
        yield effect(
            "{poll}: {why}. " + fate + stands,
            poll=name_row(cells),
            why=doubts[row].text,
            what=" for its figures" * (row in part.name_waits),
        )
    if len(doubts) > _NAMED:
        rest = "[will be|are] kept waiting" if part.intake.waiting else "[will be|are] accepted"
        yield effect("In all, {count:,} rows that look swapped or wild " + rest + ".", count=len(doubts))


def _named(plan: ImportPlan) -> Iterator[Effect]:
    near = [each for each in plan.new_names if each.likely]
    for each in near[:NAMES_TOLD]:
        yield effect("{why}, so that name [will wait|waits] for an editor's confirmation.", why=each.text)
    if rest := [each.name for each in plan.new_names if each not in near[:NAMES_TOLD]]:
        yield effect(
            "{names} [will wait|wait{s}] for an editor's confirmation, as {what}.",
            names=quoted(rest, NAMES_TOLD),
            s="" if rest[1:] else "s",
            what="new names" if rest[1:] else "a new name",
        )
    waits = [wait.whole for part in plan.parts for wait in part.name_waits.values()]
    for rows, template in (
        (waits.count(True), "Until then, {rows} [will count|count{s}] nowhere."),
        (waits.count(False), "Until then, readers [will get|get] {rows} without a minor candidate's share."),
    ):
        if rows:
            yield effect(template, rows=several(rows, "row"), s="s" * (rows == 1))
    if names := plan.names.released:
        yield effect(
            "{names} [will wait|wait{s}] no longer in any poll, since these polls have {them}.",
            names=quoted(names),
            **({"s": "", "them": "those names"} if names[1:] else {"s": "s", "them": "that name"}),
        )


def _overlaid(part: PlannedRows) -> Iterator[Effect]:
    rows = part.amended
    sent = plain_cells(part.kind, part.changes.incoming.iloc[rows[:_NAMED]])
    for (_, cells), given in zip(_cells(part, rows[:_NAMED]), sent, strict=True):
        yield effect(
            "The desk's amendment lies over {poll}. You gave {given}, but it [will stand|stands] as {result}."
            " If your figures are right, undo the amendment.",
            poll=name_row(given),
            given=row_figures(given),
            result=row_figures(cells)
            if name_row(cells) == name_row(given)
            else f"{name_row(cells)}: {row_figures(cells)}",
        )
    if len(rows) > _NAMED:
        yield effect("In all, amendments lie over {count:,} of these rows.", count=len(rows))


def _idle(part: PlannedRows) -> Iterator[Effect]:
    """Rows that wait or are under embargo have sentences of their own."""
    whole = (row for row, wait in part.name_waits.items() if wait.whole)
    stored = part.stored.intersection(part.reported).difference(part.intake.waiting, whole, part.embargoed)
    rows = sorted(row for row in stored if part.left_out[row])
    for row, cells in _cells(part, rows[:1]):
        template = (
            "{poll} [will not|does not] count today: {why}."
            if len(rows) == 1
            else "{count:,} of them [will not|do not] count today. The first is {poll}: {why}."
        )
        yield effect(template, count=len(rows), poll=name_row(cells), why=part.left_out[row])


def _released(part: PlannedRows) -> Iterator[Effect]:
    if (rows := part.intake.released) is None:
        return
    for cells, why in zip(
        plain_cells(part.kind, rows.head(_NAMED)), rows["waiting"].head(_NAMED), strict=True
    ):
        yield effect(
            "{poll} [will wait|waits] no longer, since another pollster agrees with it. It waited because {why}."
            " Check that the two polls do not share one slip.",
            poll=name_row(cells),
            why=why,
        )
    if len(rows) > _NAMED:
        yield effect("In all, {count:,} rows [will wait|wait] no longer.", count=len(rows))


def _embargoed(plan: ImportPlan) -> Iterator[Effect]:
    times = [time for part in plan.parts for row, time in part.embargoed.items() if row in part.stored]
    if times:
        first, last = eastern_time(min(times)), eastern_time(max(times))
        yield effect(
            "No Run will use {count} under embargo, and no reader will see {them}, until {time}.",
            count="the poll" if len(times) == 1 else f"the {len(times):,} polls",
            them="it" if len(times) == 1 else "them",
            time=first if first == last else f"times from {first} to {last}",
        )
