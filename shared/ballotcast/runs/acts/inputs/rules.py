"""What a correction about a pollster or a candidate does. Each also holds for polls that come later."""

from collections.abc import Callable
from datetime import date, datetime

from ballotcast.election.calendar import default_as_of
from ballotcast.inputs.corrections import Alias, Exclude, Grade, Identities, Strike
from ballotcast.inputs.pollsters import known_pollsters
from ballotcast.runs.acts.inputs.counted_polls import counting_effects
from ballotcast.runs.acts.inputs.state import Inputs, maker_of
from ballotcast.runs.acts.outcome import Effect, Outcome, Precedent, effect, unchanged
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.wire.corrections import decode_correction
from ballotcast.wording import number, signed

_NONE_TODAY = effect("No poll that counts today [will stop counting|stopped counting].")


def rule_outcome(correction: pb.Correction, before: Inputs, after: Inputs, now: datetime) -> Outcome:
    match decode_correction(correction):
        case Exclude() as rule:
            return _exclude(rule, before, after, now)
        case Grade() as rule:
            return _grade(rule, before, after, now)
        case Alias() as rule:
            return _alias(rule, before, after, now)
        case rule:
            assert isinstance(rule, Strike)
            return _strike(rule, before, after, now)


def _last_maker(inputs: Inputs, fits: Callable[[object], bool]) -> Precedent | None:
    return next((maker_of(each) for each in reversed(inputs.in_force) if fits(decode_correction(each))), None)


def _other_names(inputs: Inputs, now: datetime, name: str, *, whole_pollster: bool) -> list[Effect]:
    """Name the other polls that a rule reaches. An exclusion reaches them only by the name in the ratings."""
    holdings = inputs.holdings
    key = Identities(holdings.corrections).pollster
    others = {
        own
        for each in known_pollsters(
            holdings.tables(), default_as_of(holdings.cycle, now), holdings.corrections
        )
        if key(name) in map(key, (each.name, *(each.source_names if whole_pollster else ())))
        for own in each.source_names
        if key(own) != key(name)
    }
    template = (
        "That [will also hold|also holds] for the polls of {names}, which are rated as the same pollster's."
    )
    return [effect(template, names="; ".join(sorted(others)))] if others else []


def _exclude(rule: Exclude, before: Inputs, after: Inputs, now: datetime) -> Outcome:
    key = Identities(before.holdings.corrections).pollster

    def covered(each: Exclude) -> tuple[str, bool]:
        return each.pollster and key(each.pollster), each.sponsored_only or not each.pollster

    which = f"{'sponsored ' * covered(rule)[1]}poll{rule.pollster and f' by {rule.pollster}'}"
    if first := _last_maker(
        before, lambda each: isinstance(each, Exclude) and covered(each) == covered(rule)
    ):
        return unchanged("exclude", f"every {which}", "they were already excluded", first)
    opening = effect("Every {which} [will be|is] left out, including those that come later.", which=which)
    counting = counting_effects(before.holdings, after.holdings, now) or [_NONE_TODAY]
    counting.append(effect("Runs that are already published with such polls stay until they are withdrawn."))
    others = _other_names(before, now, rule.pollster, whole_pollster=False) if rule.pollster else []
    return Outcome("exclude", f"every {which}", (opening, *others, *counting))


def _rating(pollster: str, inputs: Inputs, now: datetime) -> str:
    """Give a pollster's score and bias in words. They are empty if no pollster has that name."""
    holdings, key = inputs.holdings, Identities(inputs.holdings.corrections).pollster
    known = known_pollsters(holdings.tables(), default_as_of(holdings.cycle, now), holdings.corrections)
    found = (each for each in known if key(pollster) in map(key, (each.name, *each.source_names)))
    return " or ".join(
        dict.fromkeys(
            f"a score of {number(each.score, 1).removesuffix('.0')} and a bias of {signed(each.bias)}"
            for each in found
        )
    )


def _grade(rule: Grade, before: Inputs, after: Inputs, now: datetime) -> Outcome:
    key = Identities(before.holdings.corrections).pollster

    def alike(each: object) -> bool:
        return isinstance(each, Grade) and key(each.pollster) == key(rule.pollster)

    was, then = (_rating(rule.pollster, each, now) for each in (before, after))
    grades = [each for each in before.holdings.corrections if isinstance(each, Grade) and alike(each)]
    biases = [each.bias for each in grades if each.bias is not None]
    if grades and grades[-1].score == rule.score and rule.bias in (None, *biases[-1:]):
        first = _last_maker(before, alike)
        return unchanged("grade", f"{rule.pollster}: {then}", f"it was already given {then}", first)
    template = "{name} [will have|now has] {then}, in place of {was}, whatever ratings are imported later."
    others = _other_names(before, now, rule.pollster, whole_pollster=True)
    effects = (effect(template, name=rule.pollster, then=then, was=was), *others)
    return Outcome("grade", f"{rule.pollster}: {was} became {then}", effects)


def _alias(rule: Alias, before: Inputs, after: Inputs, now: datetime) -> Outcome:
    summary = f"“{rule.spelling}” as “{rule.name}”"
    identities = Identities(before.holdings.corrections)
    keys = (identities.pollster, identities.candidate)
    if all(key(rule.spelling) == key(rule.name) for key in keys):
        first = _last_maker(
            before, lambda each: isinstance(each, Alias) and keys[0](each.spelling) == keys[0](rule.name)
        )
        return unchanged("alias", summary, "the names were already joined", first)
    template = "“{spelling}” [will count|now counts] as “{name}”, in stored polls and in later ones."
    opening = effect(template, spelling=rule.spelling, name=rule.name)
    others = _other_names(before, now, rule.spelling, whole_pollster=True)
    counting = counting_effects(before.holdings, after.holdings, now)
    return Outcome("alias", summary, (opening, *_renaming(rule, before, after, now), *others, *counting))


def _renaming(rule: Alias, before: Inputs, after: Inputs, now: datetime) -> list[Effect]:
    """Say what an alias does to a pollster's name and rating, since readers get the name just as it was typed."""
    was, then = (_rating(rule.spelling, each, now) for each in (before, after))
    if not was:
        return []
    holdings, key = before.holdings, Identities(before.holdings.corrections).pollster
    known = known_pollsters(holdings.tables(), default_as_of(holdings.cycle, now), holdings.corrections)
    spellings = [
        name for each in known for name in (each.name, *each.source_names) if key(name) == key(rule.name)
    ]
    effects = []
    if not spellings:
        template = "No poll or rating has the name “{name}”, so this [will only rename|only renames] it."
        effects.append(effect(template, name=rule.name))
    elif rule.name not in spellings:
        template = (
            "Readers [will see|see] “{name}” just as you typed it, though the desk has it as “{known}”."
        )
        effects.append(effect(template, name=rule.name, known=spellings[0]))
    if then != was:
        effects.append(
            effect("Its polls [will have|now have] {then}, in place of {was}.", then=then, was=was)
        )
    return effects


def _strike(rule: Strike, before: Inputs, after: Inputs, now: datetime) -> Outcome:
    key, since = Identities(before.holdings.corrections).candidate, rule.since or date.min
    when = f"from {rule.since or 'the start'}"

    def covers(each: object) -> bool:
        same = isinstance(each, Strike) and key(each.candidate) == key(rule.candidate)
        return same and (getattr(each, "since", None) or date.min) <= since

    summary = f"{rule.candidate}, {when}"
    if first := _last_maker(before, covers):
        return unchanged("strike", summary, f"{rule.candidate} was already struck out", first)
    template = (
        "{name} [will be|is] struck out {when}, so no matchup or chance with that name counts from then."
    )
    counting = counting_effects(before.holdings, after.holdings, now, since=rule.since) or [_NONE_TODAY]
    return Outcome("strike", summary, (effect(template, name=rule.candidate, when=when), *counting))
