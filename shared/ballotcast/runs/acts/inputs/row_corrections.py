"""What amending, retracting, embargoing or accepting a stored row does."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta

import pandas as pd

from ballotcast.election.calendar import default_as_of, eastern_time
from ballotcast.inputs.amendments import amended_rows, apply_amendments
from ballotcast.inputs.attributions import apply_attributions, attributions_in_force
from ballotcast.inputs.corrections import Amend, AmendPart
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import POLL_KINDS, POLLS, Kind, kind_named, poll_kind_named, table_time
from ballotcast.inputs.row_lists import waiting_rows
from ballotcast.runs.acts.inputs.counted_polls import cells_of, counting_effects
from ballotcast.runs.acts.inputs.names import new_people, quoted
from ballotcast.runs.acts.inputs.state import Inputs, maker_of
from ballotcast.runs.acts.outcome import Effect, Outcome, Precedent, effect, unchanged
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.wire.corrections import decode_correction, embargo_time
from ballotcast.wire.descriptions import name_row, row_figures
from ballotcast.wire.rows import row_details

ROW_ACTIONS = ("amend", "retract", "embargo", "accept")
RUNS_STAY = effect("Runs that are already published with it stay until they are withdrawn.")
_OLD_RUNS_STAY = effect("Runs that are already published with it as it was stay until they are withdrawn.")
_FACTS = {
    "state": "place",
    "start_date": "first day",
    "end_date": "last day",
    "sponsor": "sponsor",
    "partisan": "sponsor's side",
    "sponsored": "mark as sponsored",
    "url": "address",
}
"""What an amendment can change besides the figures, by the cells' headings."""


def kinds_affected(correction: pb.Correction) -> tuple[Kind, ...]:
    """Give the kinds of poll of which a correction can change what counts."""
    action = str(correction.WhichOneof("action"))
    if action not in ROW_ACTIONS or correction.accept.names:
        return POLL_KINDS
    kind = kind_named(getattr(correction, action).kind or POLLS.name)
    return (kind if kind in POLL_KINDS else POLLS,)


class _Case:
    """A settled correction of a row, with the inputs before it and after it."""

    def __init__(self, correction: pb.Correction, inputs: Inputs, after: Inputs, now: datetime) -> None:
        self.correction, self.inputs, self.now = correction, inputs, now
        self.before, self.after = inputs.holdings, after.holdings
        self.action = str(correction.WhichOneof("action"))
        self.terms = getattr(correction, self.action)
        self.kind = kind_named(self.terms.kind or POLLS.name)
        self.target: str = self.terms.row_id or self.terms.poll_id
        self.details = row_details(self.before, self.kind.name, self.target, now)
        self.row = self.details.row
        self.name = name_row(self.row.cells)
        self.figures = row_figures(self.row.cells)

    def summary(self, what: str) -> str:
        return f"{self.name}: {what} ({'poll' if self.row.poll_id else self.kind.name} {self.target})"

    def earlier(self) -> list[pb.Correction]:
        """List the corrections in force that do the same to this poll or row, oldest first."""
        mine = self.target.partition(".")[0]
        return [
            each
            for each in self.inputs.in_force
            if each.HasField(self.action)  # type: ignore[arg-type]
            and ((terms := getattr(each, self.action)).kind or POLLS.name) == self.kind.name
            and (terms.row_id or terms.poll_id).partition(".")[0] == mine
        ]

    def latest_maker(self) -> Precedent | None:
        return next(map(maker_of, reversed(self.earlier())), None)

    def counting(self, *, described: bool = False) -> list[Effect]:
        polls = [self.row.poll_id] * described
        return counting_effects(
            self.before, self.after, self.now, kinds_affected(self.correction), described=polls
        )


def row_outcome(correction: pb.Correction, inputs: Inputs, after: Inputs, now: datetime) -> Outcome:
    case = _Case(correction, inputs, after, now)
    return {"amend": _amend, "retract": _retract, "embargo": _embargo, "accept": _accept}[case.action](case)


def _amended_cells(correction: pb.Correction, holdings: Holdings, now: datetime) -> Mapping[str, str]:
    """Give the row that an amendment is about, as corrected. It is empty if the row has gone."""
    kind, decoded = kind_named(correction.amend.kind or POLLS.name), decode_correction(correction)
    amend = decoded.amend if isinstance(decoded, AmendPart) else decoded
    if not isinstance(amend, Amend):
        stored = holdings.revisions(kind)
        stored = stored.loc[[each == correction.amend.row_id for each in kind.row_ids(stored)]]
        return next(iter(cells_of(kind, holdings.amended(kind, stored))), {})
    tables, corrections = holdings.tables(), list(holdings.corrections)
    if correction.amend.public_figures:
        tables, corrections = holdings.for_readers(default_as_of(holdings.cycle, now), now)
    polls = poll_kind_named(kind.name).among(tables)
    polls = polls[polls["poll_id"] == amend.poll_id]
    amendments = (each for each in corrections if isinstance(each, Amend) and each.kind == kind.name)
    version = apply_amendments(kind, polls, amendments).iloc[amended_rows(kind, polls, amend)[1]]
    if kind is POLLS:
        day = default_as_of(holdings.cycle, now)
        version = apply_attributions(version, attributions_in_force(corrections, holdings.cycle, day))
    return next(iter(cells_of(kind, version)), {})


def amended_again(
    correction: pb.Correction, before: Holdings, after: Holdings, now: datetime
) -> tuple[str, list[Effect]]:
    """Say how an amendment's row differs between two holdings: for the log, and as effects."""
    old, new = (_amended_cells(correction, holdings, now) for holdings in (before, after))
    if not (old and new):
        return "", []
    name, said, effects = name_row(old), [], []
    if (was := row_figures(old)) != (then := row_figures(new)):
        said.append(f"{was} became {then}")
        template = "{name} [will read|now reads] {then}, in place of {was}."
        effects.append(effect(template, name=name, then=then, was=was))
    for heading, label in _FACTS.items():
        if "end_date" in old and old.get(heading) != new.get(heading):
            was, then = old[heading] or "none", new[heading] or "none"
            said.append(f"{label} {was} became {then}")
            template = "The {label} of {name} [will be|is now] {then}, in place of {was}."
            effects.append(effect(template, label=label, name=name, then=then, was=was))
    return "; ".join(said), effects


def _amend(case: _Case) -> Outcome:
    said, effects = amended_again(case.correction, case.before, case.after, case.now)
    counting = case.counting(described=True)
    if not (said or counting):
        figures = row_figures(_amended_cells(case.correction, case.before, case.now))
        return unchanged(
            "amend", case.summary(figures), f"it is already set to {figures}", case.latest_maker()
        )
    if case.terms.public_figures:
        effects.append(
            effect("This holds for the figures that readers have, until the embargoed ones replace them.")
        )
    elif case.terms.HasField("revision"):
        effects.append(
            effect(
                "Those figures are under embargo, so no part of this [will reach|reaches] readers before they do."
                " The poll's public figures [will stay|stay] as they are."
            )
        )
    if _waiting(case, case.after)["suspect"].any():
        effects.append(
            effect("It [will still wait|still waits] for an editor to accept it or correct its shares.")
        )
    elif not counting and not case.terms.HasField("revision"):
        effects += _not_counting(case)
    was_counted = case.terms.public_figures or not case.row.left_out
    return Outcome(
        "amend", case.summary(said or case.figures), (*effects, *counting, *[_OLD_RUNS_STAY] * was_counted)
    )


def _not_counting(case: _Case) -> list[Effect]:
    """Say why a row that did not count before still does not, if that is so."""
    why = case.row.left_out and row_details(case.after, case.kind.name, case.target, case.now).row.left_out
    return [effect("It [will still not count|still does not count] today: {why}.", why=why)] if why else []


def _waiting(case: _Case, holdings: Holdings) -> pd.DataFrame:
    if case.kind not in POLL_KINDS:
        return pd.DataFrame({"suspect": []}, dtype=bool)
    rows = waiting_rows(case.kind, holdings, case.now)
    return rows[(rows["poll_id"] == case.target) | (rows["row_id"] == case.target)]


def _retract(case: _Case) -> Outcome:
    whole = not case.terms.row_id
    summary = case.summary(case.figures + ", this version only" * (bool(case.row.poll_id) and not whole))
    for each in case.earlier():
        if each.retract.row_id in ("", case.terms.row_id):
            return unchanged("retract", summary, "it was already retracted", maker_of(each))
    if whole:
        template = (
            "{name} [will be|is] retracted, with all its versions and copies, even if it is imported again."
        )
    elif case.row.poll_id:
        template = "One version of {name} [will be|is] retracted, even if it is imported again: {figures}."
    else:
        template = (
            "{name}: {figures} [will be|is] retracted, even if it is imported again."
            " Any row that it replaced [will count|counts] again."
        )
    effects = [effect(template, name=case.name, figures=case.figures), *case.counting()]
    if len(effects) == 1 and case.row.left_out:
        effects.append(effect("It [does|did] not count today in any case: {why}.", why=case.row.left_out))
    return Outcome("retract", summary, (*effects, RUNS_STAY), basis=case.figures)


def _pending(rows: pd.DataFrame, now: datetime) -> dict[int, object]:
    rows = rows[rows["embargo_until"] > table_time(now)]
    return dict(zip(rows["serial"].tolist(), rows["embargo_until"].tolist(), strict=True))


def _embargo(case: _Case) -> Outcome:
    timed = case.terms.HasField("until_time")
    until = eastern_time(embargo_time(case.terms.until_time)) if timed else ""
    summary = case.summary(
        f"{case.figures}, " + (f"under embargo until {until}" if timed else "embargo lifted")
    )
    before, after = (_pending(each.revisions(case.kind), case.now) for each in (case.before, case.after))
    details = row_details(case.after, case.kind.name, case.target, case.now)
    times = [each.embargo_time for each in (details.row, *details.versions) if each.HasField("embargo_time")]
    last = max(map(embargo_time, times), default=case.now)
    by_a_copy = last > (embargo_time(case.terms.until_time) if timed else case.now + timedelta(seconds=1))
    if before == after:
        same = [each for each in case.earlier()[-1:] if each.embargo.until_time == case.terms.until_time]
        why = "its embargo was already lifted" if same else "it is not under embargo"
        why = "its embargo is that of another source's copy of it" if by_a_copy else why
        why = f"it was already put under embargo until {until}" if timed else why
        return unchanged("embargo", summary, why, next(map(maker_of, same), None))
    if timed:
        template = "{name} [will be|is] kept from every new Run until {until}."
    else:
        template = "The embargo on {name} [will lift now|is lifted]."
    effects = [effect(template, name=case.name, until=until), *case.counting(described=timed)]
    if by_a_copy:
        template = "The embargo on another source's copy of it [will still hold|still holds] it until {last}."
        effects.append(effect(template, last=eastern_time(last)))
    return Outcome("embargo", summary, (*effects, *[RUNS_STAY] * timed), basis=f"{case.figures} {before}")


def _accept(case: _Case) -> Outcome:
    waiting = _waiting(case, case.before)
    names = list(dict.fromkeys(each for names in waiting.get("new_names", ()) for each in names))
    if case.terms.names:
        summary = case.summary(f"{case.figures}, with {quoted(case.terms.names)} confirmed")
        return Outcome("accept", summary, (*new_people(names), *case.counting()))
    template = "Accepting figures confirms no name, so it [will still wait|still waits] for that: {why}."
    still = [effect(template, why="; ".join(each.text for each in names))] * bool(names)
    waiting = waiting[waiting["suspect"]]
    if waiting.empty:
        first = case.latest_maker()
        why = ("it was already accepted", first) if first else _why_not_waiting(case)
        why = ("its figures no longer wait", first) if names else why
        nothing = unchanged("accept", case.summary(case.figures), *why)
        return replace(nothing, effects=(nothing.effects[0], *still, *nothing.effects[1:]))
    doubts = case.before.verdicts(case.kind, case.now).waiting
    figures = list(map(row_figures, cells_of(case.kind, waiting)))
    template = "{name} [will be|is] accepted as {figures}. It [waits|waited] because {why}."
    effects = [
        effect(template, name=case.name, figures=each, why=doubts[serial].text)
        for each, serial in zip(figures, waiting["serial"], strict=True)
    ]
    counting = [*still, *case.counting()] or _not_counting(case)
    return Outcome("accept", case.summary(" and ".join(figures)), (*effects, *counting))


def _why_not_waiting(case: _Case) -> tuple[str, Precedent | None]:
    """Another editor may have settled the row in another way."""
    for each in reversed(case.inputs.in_force):
        for terms, done in ((each.amend, f"amended to {case.figures}"), (each.retract, "retracted")):
            if (
                case.row.poll_id
                and terms.poll_id == case.row.poll_id
                and (terms.kind or POLLS.name) == case.kind.name
            ):
                return f"it does not wait for an editor, and was {done}", maker_of(each)
    return "it does not wait for an editor", None
