"""Confirming names that wait: each is a new person, or another spelling of someone's name."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from ballotcast.errors import InputError, LimitError, NotFoundError, Reason
from ballotcast.inputs.corrections import Alias, Identities
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.roster import NewName, Roster
from ballotcast.runs.acts.inputs.counted_polls import counting_effects
from ballotcast.runs.acts.inputs.state import Change, Inputs, maker_of
from ballotcast.runs.acts.outcome import (
    A_RUN_FOLLOWS,
    Effect,
    Outcome,
    Precedent,
    checked_text,
    effect,
    unchanged,
)
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.wire.times import timestamp
from ballotcast.wording import several

MAX_NAME_LENGTH = 200
NAMES_TOLD = 5


def quoted(names: Iterable[str], most: int | None = None) -> str:
    every = [f"“{name}”" for name in names]
    shown = every[:most]
    return ", ".join(shown) + f" and {len(every) - len(shown):,} more" * (len(every) > len(shown))


def confirm_names(inputs: Inputs, sent: pb.Correction, author: str, now: datetime) -> Change:
    """Make one correction of all the answers. A name that someone has settled meanwhile stays as it is."""
    reason, roster = checked_text(sent.reason), inputs.holdings.roster
    answers = _answers(sent.confirm.names, roster)
    # A slip that came first is known, and the name that waits may be its right spelling.
    settled = [
        name
        for name, same_as in answers.items()
        if roster.knows(name) and (roster.is_alias(name) or same_as not in roster.waiting)
    ]
    answers = {name: same_as for name, same_as in answers.items() if name not in settled}
    correction = pb.Correction(author=author, reason=reason, create_time=timestamp(now))
    if not answers:
        why = "; ".join(_as_it_stands(name, roster) for name in settled)
        correction.confirm.SetInParent()
        return Change(
            inputs, unchanged("confirm", quoted(settled), why, _settler(settled, inputs)), correction
        )

    # Whom a spelling means is a person too.
    for same_as in [each for each in answers.values() if each in roster.waiting]:
        answers.setdefault(same_as, "")
    aliases = [Alias(name, same_as) for name, same_as in answers.items() if same_as]
    if Identities([*inputs.holdings.corrections, *aliases]).has_loop:
        raise InputError("two names are each given as a spelling of the other: say which one is right")
    correction.confirm.names.extend(pb.ConfirmedName(name=name, same_as=to) for name, to in answers.items())
    people = [roster.waiting[name] for name, same_as in answers.items() if not same_as]
    people = [
        each for each in people if answers.get(each.likely) != each.name or each.likely in roster.waiting
    ]
    people = [replace(each, likely="") if answers.get(each.likely) == each.name else each for each in people]
    correction.summary = "; ".join([
        *(f"“{each.spelling}” as “{each.name}”" for each in aliases),
        *[f"{quoted(each.name for each in people)} as {'new people' if people[1:] else 'a new person'}"] * bool(people),
    ])  # fmt: skip
    after = inputs.with_corrections((*inputs.corrections, correction))
    effects = (
        *new_people(people),
        *_respelled(aliases, roster),
        *(
            effect("This [will not change|did not change] one name: {why}.", why=_as_it_stands(name, roster))
            for name in settled
        ),
        *counting_effects(inputs.holdings, after.holdings, now),
        A_RUN_FOLLOWS,
    )
    return Change(after, Outcome("confirm", correction.summary, effects), correction)


def _answers(sent: Sequence[pb.ConfirmedName], roster: Roster) -> dict[str, str]:
    """Spell each name as the desk has it, with the name that it means, or "" for a person."""
    if not sent:
        raise InputError("give at least one name to confirm", hint="see `ballotcast names list`")
    answers: dict[str, str] = {}
    for each in sent:
        given, meant = " ".join(each.name.split()), " ".join(each.same_as.split())
        if len(meant) > MAX_NAME_LENGTH:
            raise LimitError(f"a name may have at most {MAX_NAME_LENGTH} characters")
        if not (spelled := roster.spelled(given)):
            raise NotFoundError(
                f"no poll names {given[:MAX_NAME_LENGTH]!r}",
                reason=Reason.UNKNOWN_NAME,
                hint="see `ballotcast names list`",
            )
        name, same_as = given if roster.knows(given) else spelled, meant and (roster.spelled(meant) or meant)
        if same_as and roster.are_rivals(name, same_as):
            raise InputError(f"one poll has both {name!r} and {same_as!r}, so they are two people")
        same_as = "" if roster.key(same_as) == roster.key(name) else same_as
        if answers.setdefault(name, same_as) != same_as:
            raise InputError(f"{name!r} has two different answers: give one")
    return answers


def new_people(people: Sequence[NewName]) -> Iterator[Effect]:
    """Say that names are confirmed as they stand. One that looked like a slip gets a sentence of its own."""
    if plain := [each.name for each in people if not each.likely]:
        yield effect(
            "{names} [will count|now count{s}] as {people}, in stored polls and in later ones.",
            names=quoted(plain),
            s="" if plain[1:] else "s",
            people=several(len(plain), "new candidate") if plain[1:] else "a new candidate",
        )
    for each in people:
        if each.likely:
            yield effect(
                "“{name}” [will count|now counts] as a new candidate who is not “{likely}”,"
                " in stored polls and in later ones.",
                name=each.name,
                likely=each.likely,
            )


def names_waiting_again(before: Holdings, after: Holdings) -> list[Effect]:
    """Say which names an undoing leaves unconfirmed."""
    names = sorted(
        {new.name for name, new in after.waiting_names.items() if name not in before.waiting_names}
    )
    template = "{names} [will wait|now wait{s}] for an editor's confirmation."
    return [effect(template, names=quoted(names, NAMES_TOLD), s="" if names[1:] else "s")] if names else []


def _respelled(aliases: Iterable[Alias], roster: Roster) -> Iterator[Effect]:
    for each in aliases:
        template = "“{spelling}” [will count|now counts] as “{name}”, in stored polls and in later ones."
        if not (roster.knows(each.name) or roster.spelled(each.name)):
            template += " No poll has that name, so readers [will see|see] it just as you typed it."
        yield effect(template, spelling=each.spelling, name=each.name)


def _as_it_stands(name: str, roster: Roster) -> str:
    if roster.is_alias(name):
        return f"“{name}” already counts as “{roster.spelled(name)}”"
    return f"“{name}” already counts as a candidate"


def _settler(names: Iterable[str], inputs: Inputs) -> Precedent | None:
    key = Identities().candidate
    keys = set(map(key, names))
    for each in reversed(inputs.in_force):
        theirs = (*(said.name for said in each.confirm.names), *each.accept.names, each.alias.spelling)
        if not keys.isdisjoint(map(key, filter(None, theirs))):
            return maker_of(each)
    return None
