"""Changing a cycle: its nominees, conventions and third candidates, or its whole definition."""

from dataclasses import replace
from datetime import date, datetime

from ballotcast.election.calendar import campaign_day
from ballotcast.election.cycles import Cycle, Ticket, built_in_cycles
from ballotcast.errors import BallotcastError, NotFoundError, Reason, StateError
from ballotcast.inputs.attributions import attributions_in_force
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import POLLS
from ballotcast.inputs.ledger import Ledger
from ballotcast.inputs.names import GENERIC, candidate_key
from ballotcast.runs.acts.inputs.counted_polls import Standing, about_polls, counting_effects, not_among
from ballotcast.runs.acts.inputs.cycle_facts import fact_effects
from ballotcast.runs.acts.inputs.plain_polls import answer_effects, ended_answers, new_answer, question
from ballotcast.runs.acts.inputs.state import Change, Definition, Inputs, maker_of
from ballotcast.runs.acts.outcome import A_RUN_FOLLOWS, Effect, Outcome, Precedent, effect, unchanged
from ballotcast.wire.cycles import CycleEdit, encode_cycle

_NIGHT_STAYS = effect(
    "But the cycle is frozen, so election night [will keep|keeps] the frozen Run's names and figures."
    " To change those, end the freeze, publish a new Run and freeze that."
)


def start_cycle(cycle: Cycle, author: str, now: datetime) -> Change:
    """Define a cycle that is not built in, for the first time."""
    inputs = Inputs(Holdings(cycle, Ledger.of({})), definitions=(Definition(cycle, Precedent(author, now)),))
    template = "The {year} cycle [will be|is] defined, with its election on {day}."
    effects = (effect(template, year=cycle.year, day=cycle.election_day),)
    return Change(inputs, Outcome("define cycle", f"the {cycle.year} cycle", effects))


def edit_cycle(
    inputs: Inputs, edit: CycleEdit, author: str, now: datetime, *, frozen: bool = False
) -> Change:
    old, today = inputs.holdings.cycle, campaign_day(now)
    cycle, summary = edit.apply(old, today)
    after = inputs
    if cycle != old or (edit.definition and not inputs.definitions):
        after = inputs.with_definition(Definition(cycle, Precedent(author, now)))
    if ended := ended_answers(after, edit, author, now):
        after = after.with_undone(*ended)
    if attribution := new_answer(after.holdings, edit, author, now):
        after = after.with_corrections((*after.corrections, attribution))
        summary += f"; {attribution.summary}"
    asked = question(after.holdings, edit)
    if after is inputs:
        outcome = _already(inputs, edit, summary, today)
        return Change(inputs, replace(outcome, effects=(*outcome.effects, *asked)))
    if cycle != old and edit.seen_etag not in ("", encode_cycle(old).etag):
        other = inputs.definitions[-1].made.author if inputs.definitions else "someone"
        raise StateError(
            f"{other} has changed the {old.year} cycle since you saw it: look again",
            reason=Reason.STALE_OUTCOME,
            field="etag",
        )

    effects = list(fact_effects(old, cycle, today, edit.ticket))
    if frozen and cycle != old:
        effects.append(_NIGHT_STAYS)
    if edit.definition:
        effects.insert(0, effect("The {year} cycle [will be|is] defined as you wrote it.", year=old.year))
    for each in ended:
        effects.append(effect("Correction {id} [will be|is] undone: {what}.", id=each.id, what=each.summary))
    if attribution and edit.ticket:
        effects += answer_effects(attribution, after.holdings, edit.ticket, now)
    effects += [*_poll_effects(inputs.holdings, after.holdings, edit.ticket, now), *asked, A_RUN_FOLLOWS]
    basis = encode_cycle(old).etag if edit.definition else ""
    return Change(after, Outcome(edit.action, summary, tuple(effects), basis=basis), attribution, ended)


def _poll_effects(before: Holdings, after: Holdings, ticket: Ticket | None, now: datetime) -> list[Effect]:
    """A new ticket is judged on its first day, if that is still to come."""
    if not ticket:
        return counting_effects(before, after, now, [POLLS])
    old, new = (Standing.of(POLLS, each, now, ticket.since).counted for each in (before, after))
    stopped = not_among(old, new)
    is_generic = [not name or candidate_key(name) == GENERIC for name in stopped[f"{ticket.party}_candidate"]]
    generic = stopped.loc[is_generic]
    prefix = f"On {ticket.since}, " if ticket.since > campaign_day(now) else ""
    verb, start, count, left = (
        ("will stop", "will start", "will count", f"{prefix}no general-election poll will count.")
        if prefix
        else (
            *("[will stop|{has} stopped]", "[will start|{has} started]", "[will count|count{s}]"),
            "No general-election poll [will count|is left that counts].",
        )
    )
    effects = [
        *about_polls(f"{prefix}{{polls}} {verb} counting: {{names}}.", POLLS, generic, "generic poll"),
        *about_polls(
            f"{prefix}{{polls}} of other candidates {verb} counting: {{names}}.",
            *(POLLS, not_among(stopped, generic), "poll"),
        ),
        *about_polls(f"{prefix}{{polls}} {start} to count: {{names}}.", POLLS, not_among(new, old)),
    ]
    if len(new):
        return [*effects, *about_polls(f"{prefix}{{polls}} {count} in all.", POLLS, new)]
    return [*effects, *[effect(left)] * bool(len(old))]


def _already(inputs: Inputs, edit: CycleEdit, summary: str, today: date) -> Outcome:
    """Name the author of the definition since which this edit has had nothing to do."""

    def has_it(cycle: Cycle | None) -> bool:
        try:
            return cycle is not None and edit.apply(cycle, today)[0] == cycle
        except BallotcastError:
            return False

    cycle, definitions = inputs.holdings.cycle, inputs.definitions
    befores = (built_in_cycles().get(cycle.year), *(each.cycle for each in definitions))
    makers = [each.made for each, before in zip(definitions, befores, strict=False) if not has_it(before)]
    if edit.missing and not makers:
        raise NotFoundError(edit.missing(cycle))
    if edit.ticket and edit.plain_polls:
        standing = {each.party for each in attributions_in_force(inputs.holdings.corrections, cycle)}
        said = (each for each in inputs.in_force if each.attribute.party in standing & {edit.ticket.party})
        makers = sorted([*makers, *map(maker_of, said)], key=lambda each: each.time)
    why = "it was already taken back" if edit.missing else "that was already entered"
    return unchanged(edit.action, summary, why, makers[-1] if makers else None)
