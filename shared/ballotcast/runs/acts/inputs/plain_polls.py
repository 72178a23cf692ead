"""The question whether plain polls, stored before a party had a nominee, were about one, and the desk's answer."""

from datetime import datetime

from ballotcast.election.cycles import Ticket
from ballotcast.inputs.attributions import attributions_in_force, plain_polls
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import POLLS, Polls
from ballotcast.inputs.matchups import nominees_at_end
from ballotcast.runs.acts.inputs.counted_polls import Standing, about_polls, named, not_among
from ballotcast.runs.acts.inputs.state import Inputs, as_undone
from ballotcast.runs.acts.outcome import Effect, effect
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.wire.cycles import CycleEdit
from ballotcast.wire.times import timestamp
from ballotcast.wording import several


def _open_to(ticket: Ticket, holdings: Holdings) -> Polls:
    """Give the plain polls that can have been about a nominee. A successor gets none that ended before the change."""
    attributions = attributions_in_force(holdings.corrections, holdings.cycle)
    polls = plain_polls(ticket.party, POLLS.type(holdings.revisions(POLLS)), attributions)
    return POLLS.type(polls[nominees_at_end(ticket.party, polls, holdings.cycle) == ticket.nominee])


def open_plain_polls(holdings: Holdings, edit: CycleEdit) -> int:
    """Count the plain polls about which the editor is asked."""
    return int(_open_to(edit.ticket, holdings)["poll_id"].nunique()) if edit.ticket else 0


def question(holdings: Holdings, edit: CycleEdit) -> list[Effect]:
    if not edit.ticket:
        return []
    template = (
        "{polls}, stored with no names before there was a nominee, [will stay|stay{s}] generic: {names}."
        " That number includes any that did not count in the first place."
    )
    effects = about_polls(template, POLLS, _open_to(edit.ticket, holdings), "plain poll")
    if effects and edit.plain_polls is None:
        template = (
            "Were the plain polls about {name}? [Say so|Name the nominee again with a yes],"
            " and they will be taken as that nominee's."
        )
        effects.append(effect(template, name=edit.ticket.nominee))
    return effects


def new_answer(holdings: Holdings, edit: CycleEdit, author: str, now: datetime) -> pb.Correction | None:
    """Make the correction that a yes asks for, if it covers any poll."""
    if not (edit.ticket and edit.plain_polls):
        return None
    nominee, polls = edit.ticket.nominee, _open_to(edit.ticket, holdings)
    if not (ids := sorted(set(polls["poll_id"].tolist()))):
        return None
    return pb.Correction(
        attribute=pb.Attribution(party=edit.ticket.party, candidate=nominee, poll_ids=ids),
        summary=f"{several(len(ids), 'plain poll')} taken to be about {nominee}: {named(POLLS, polls)}",
        reason=edit.reason or f"Said when {nominee} was named",
        author=author,
        create_time=timestamp(now),
    )


def answer_effects(answer: pb.Correction, after: Holdings, ticket: Ticket, now: datetime) -> list[Effect]:
    polls = after.in_force(POLLS)
    polls = polls[polls["poll_id"].isin(list(answer.attribute.poll_ids))]
    idle = not_among(polls, Standing.of(POLLS, after, now, ticket.since).counted)
    taken = (
        "{polls} [will be|{is}] taken to be about this nominee, by a correction that can be undone: {names}."
    )
    still = "{polls} [will be|{is}] left out all the same, for another reason: {names}."
    return [*about_polls(taken, POLLS, polls, "plain poll"), *about_polls(still, POLLS, idle, "plain poll")]


def ended_answers(inputs: Inputs, edit: CycleEdit, author: str, now: datetime) -> tuple[pb.Correction, ...]:
    """Undo each yes whose nominee has no ticket left, or about whom the answer is now no, so that it cannot return."""
    nominees: set[tuple[str, str]] = {(each.party, each.nominee) for each in inputs.holdings.cycle.tickets}
    reason = "The ticket was taken back"
    if edit.ticket and edit.plain_polls is False:
        nominees.discard((edit.ticket.party, edit.ticket.nominee))
        reason = "The plain polls were said to be generic"
    return tuple(
        as_undone(each, author, edit.reason or reason, now)
        for each in inputs.in_force
        if each.HasField("attribute") and (each.attribute.party, each.attribute.candidate) not in nominees
    )
