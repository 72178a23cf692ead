"""Changing a cycle: its nominees, conventions and third candidates, or its whole definition."""

from dataclasses import replace
from datetime import date, datetime

from ballotcast.election.calendar import campaign_day
from ballotcast.election.cycles import Cycle, Party, Ticket, built_in_cycles
from ballotcast.errors import BallotcastError, NotFoundError, StateError
from ballotcast.inputs.attributions import attributions_in_force, plain_polls
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import POLLS, Polls
from ballotcast.inputs.ledger import Ledger
from ballotcast.inputs.names import GENERIC, candidate_key
from ballotcast.runs.acts.inputs.counted_polls import (
    Standing,
    about_polls,
    counting_effects,
    named,
    not_among,
    several,
)
from ballotcast.runs.acts.inputs.cycle_facts import fact_effects
from ballotcast.runs.acts.inputs.state import Change, Definition, Inputs, maker_of
from ballotcast.runs.acts.outcome import A_RUN_FOLLOWS, Effect, Outcome, Precedent, effect, unchanged
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.wire.cycles import CycleEdit, encode_cycle
from ballotcast.wire.times import timestamp


def start_cycle(cycle: Cycle, author: str, now: datetime) -> Change:
    """Define a cycle that is not built in, for the first time."""
    inputs = Inputs(Holdings(cycle, Ledger.of({})), definitions=(Definition(cycle, Precedent(author, now)),))
    template = "The {year} cycle [will be|is] defined, with its election on {day}."
    effects = (effect(template, year=cycle.year, day=cycle.election_day),)
    return Change(inputs, Outcome("define cycle", f"the {cycle.year} cycle", effects))


def edit_cycle(inputs: Inputs, edit: CycleEdit, author: str, now: datetime) -> Change:
    old, today = inputs.holdings.cycle, campaign_day(now)
    cycle, summary = edit.apply(old, today)
    after = inputs
    if cycle != old or (edit.definition and not inputs.definitions):
        after = inputs.with_definition(Definition(cycle, Precedent(author, now)))
    ticketed, attribution = after, _attribution(after, edit, author, now)
    if attribution:
        after = after.with_corrections((*after.corrections, attribution))
        summary += f"; {attribution.summary}"
    question = _question(after, edit)
    if after is inputs:
        outcome = _already(inputs, edit, summary, today)
        return Change(inputs, replace(outcome, effects=(*outcome.effects, *question)))
    if cycle != old and edit.seen_etag not in ("", encode_cycle(old).etag):
        other = inputs.definitions[-1].made.author if inputs.definitions else "someone"
        raise StateError(f"{other} has changed the {old.year} cycle since you saw it: look again")

    effects = list(fact_effects(old, cycle, today, edit.ticket))
    if edit.definition:
        effects.insert(0, effect("The {year} cycle [will be|is] defined as you wrote it.", year=old.year))
    if attribution and edit.ticket:
        polls = _plain(edit.ticket.party, ticketed.holdings)
        template = "{polls} [will be|{is}] taken to be about this nominee, by a correction that can be undone: {names}."
        effects += about_polls(template, POLLS, polls, "plain poll")
    effects += [*_poll_effects(inputs.holdings, after.holdings, edit.ticket, now), *question, A_RUN_FOLLOWS]
    basis = encode_cycle(old).etag if edit.definition else ""
    return Change(after, Outcome(edit.action, summary, tuple(effects), basis=basis), attribution)


def _plain(party: Party, holdings: Holdings) -> Polls:
    attributions = attributions_in_force(holdings.corrections, holdings.cycle)
    return plain_polls(party, POLLS.type(holdings.revisions(POLLS)), attributions)


def open_plain_polls(inputs: Inputs, edit: CycleEdit) -> int:
    """Count the plain polls about which the editor is asked: those before a party's first nominee."""
    ticket, cycle = edit.ticket, inputs.holdings.cycle
    if not ticket:
        return 0
    first = min((each for each in cycle.tickets if each.party == ticket.party), key=lambda each: each.since)
    polls = _plain(ticket.party, inputs.holdings)
    return int(polls["poll_id"].nunique()) if first.nominee == ticket.nominee else 0


def _question(after: Inputs, edit: CycleEdit) -> list[Effect]:
    if not (edit.ticket and open_plain_polls(after, edit)):
        return []
    polls = _plain(edit.ticket.party, after.holdings)
    template = (
        "{polls}, stored with no names before there was a nominee, [will stay|stay{s}] generic: {names}."
    )
    effects = about_polls(template, POLLS, polls, "plain poll")
    if edit.plain_polls is None:
        template = "Were the plain polls about {name}? [Say so|Name the nominee again with a yes], and they will count."
        effects.append(effect(template, name=edit.ticket.nominee))
    return effects


def _attribution(inputs: Inputs, edit: CycleEdit, author: str, now: datetime) -> pb.Correction | None:
    if not (edit.ticket and edit.plain_polls):
        return None
    party, nominee = edit.ticket.party, edit.ticket.nominee
    polls = _plain(party, inputs.holdings)
    if not (ids := sorted(set(polls["poll_id"].tolist()))):
        return None
    return pb.Correction(
        attribute=pb.Attribution(party=party, candidate=nominee, poll_ids=ids),
        summary=f"{several(len(ids), 'plain poll')} taken to be about {nominee}: {named(POLLS, polls)}",
        reason=edit.reason or f"Said when {nominee} was named",
        author=author,
        create_time=timestamp(now),
    )


def _poll_effects(before: Holdings, after: Holdings, ticket: Ticket | None, now: datetime) -> list[Effect]:
    """A new ticket is judged on its first day, if that is still to come."""
    if not ticket:
        return counting_effects(before, after, now, [POLLS])
    old, new = (Standing.of(POLLS, each, now, ticket.since).counted for each in (before, after))
    stopped = not_among(old, new)
    is_generic = [not name or candidate_key(name) == GENERIC for name in stopped[f"{ticket.party}_candidate"]]
    generic = stopped.loc[is_generic]
    prefix = f"On {ticket.since}, " if ticket.since > campaign_day(now) else ""
    verb = "will stop" if prefix else "[will stop|{has} stopped]"
    effects = [
        *about_polls(f"{prefix}{{polls}} {verb} counting: {{names}}.", POLLS, generic, "generic poll"),
        *about_polls(
            f"{prefix}{{polls}} of other candidates {verb} counting: {{names}}.",
            *(POLLS, not_among(stopped, generic), "poll"),
        ),
        *about_polls("{polls} [will start|{has} started] to count: {names}.", POLLS, not_among(new, old)),
    ]
    if len(new):
        return [*effects, *about_polls(f"{prefix}{{polls}} [will count|count{{s}}] in all.", POLLS, new)]
    return [
        *effects,
        *[effect("No general-election poll [will count|is left that counts].")] * bool(len(old)),
    ]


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
