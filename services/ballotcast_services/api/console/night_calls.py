"""Election night's screen, its beginning and end, and the acts on calls."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from starlette.responses import Response
from wtforms import BooleanField

from ballotcast.election.units import NAME_OF, parse_unit
from ballotcast.errors import InputError
from ballotcast.runs.night.intake import unit_named
from ballotcast.runs.night.winners import call_of, stands, winner_name, winner_of
from ballotcast.simulation.night.calls import read_call
from ballotcast.v1 import night_pb2 as pb
from ballotcast.v1.forecast_service_pb2 import Call, GetBulletinRequest, GetNightRequest
from ballotcast.v1.run_service_pb2 import GetRunRequest
from ballotcast.wire.electorates import electorate_of
from ballotcast_services.api.console import fields
from ballotcast_services.api.console.client import Api, if_found
from ballotcast_services.api.console.declared import Declared
from ballotcast_services.api.console.forms import Act, Confirmation, RefusedError, blame
from ballotcast_services.api.console.night_queue import night_queues
from ballotcast_services.api.console.visits import Screen, Visit
from ballotcast_services.declared import night as declared


async def night(visit: Visit) -> Response:
    api, rehearsal = visit.api, visit.in_rehearsal
    desk = await if_found(api.runs.GetNightDesk(GetNightRequest(cycle=visit.cycle, rehearsal=rehearsal)))
    title = "Election night: rehearsal" if rehearsal else "Election night"
    if not visit.following:  # the menu's Night then leads back to the night that the editor was last on
        visit.request.session["rehearsing"] = visit.cycle if rehearsal and desk else 0
    if not desk:
        bulletin = await api.forecasts.GetBulletin(GetBulletinRequest(cycle=visit.cycle))
        rehearsing = await if_found(
            api.forecasts.GetNight(GetNightRequest(cycle=visit.cycle, rehearsal=True))
        )
        return await visit.page(
            "before-night", title, bulletin=bulletin, rehearsal=rehearsal, rehearsing=rehearsing
        )
    closing = defaultdict(list)
    for unit in desk.units:
        closing[unit.closing_time.seconds].append(unit)
    estimates = {unit.code: unit for unit in desk.estimate.units}
    return await visit.page(
        "night", title, desk=desk, closing=closing.values(), estimates=estimates, rehearsal=int(rehearsal)
    )


async def queue(visit: Visit) -> Response:
    """The queue alone, which console.js asks for so that it is current even above a form."""
    queues = await night_queues(visit.api, visit.cycle, rehearsal=visit.in_rehearsal)
    return await visit.page("queue", "", queues=queues)


async def choose_winner(visit: Visit) -> Response:
    """List those to whom a call can be changed."""
    request = GetNightRequest(cycle=visit.cycle, rehearsal=visit.in_rehearsal)
    shown = (await visit.api.runs.GetNightDesk(request)).night
    electorate = electorate_of(shown.forecast)
    unit = unit_named(visit.query("unit"), electorate)
    forecast, own = shown.forecast, call_of(shown.calls, unit)
    thirds = (each.candidate for each in forecast.shares if each.party == "other")
    calls = (read_call(unit, winner, forecast, electorate) for winner in ("dem", "rep", *thirds, "other"))
    winners = {winner_of(call): winner_name(call, forecast) for call in calls if not stands(call, own)}
    called = winner_name(own, forecast) if own else ""
    title = f"Change the call of {electorate.names[unit]}"
    return await visit.page("winners", title, unit=unit, called=called, winners=winners)


async def leave(visit: Visit) -> Response:
    return await visit.page("leave-rehearsal", "Leave the rehearsal?")


class NightAct(Act):
    """An act on the night that the address names, which is the real one or the rehearsal."""

    one_step = True

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        self.night: dict[str, Any] = {"cycle": self.cycle, "rehearsal": visit.in_rehearsal}

    @property
    def back(self) -> str:
        return self.visit.url("night", rehearsal=int(self.visit.in_rehearsal))


class SimpleNightAct(NightAct, Declared):
    pass


class CallUnits(NightAct):
    title, template = "Make these calls?", "calls"
    doubt_ids = fields.HiddenField()
    """Names the doubts that the editor has been shown, one on each line."""
    sure = BooleanField("I have read this, and I still want to make these calls")

    async def load(self) -> None:
        ticked = (each.partition(" ") for each in self.visit.request.query_params.getlist("call"))
        self.calls = [Call(unit=parse_unit(unit), party=party) for unit, _, party in ticked]
        if not self.calls:
            raise InputError("tick a winner for at least one state first")
        for unit, ticks in Counter(call.unit for call in self.calls).items():
            if ticks > 1:
                raise InputError(f"{NAME_OF[unit]} is ticked for two sides: go back, and keep one")
        self.button = "Call it" if len(self.calls) == 1 else f"Call these {len(self.calls)}"
        self.as_a_change = await self.change_address()

    async def change_address(self) -> str:
        """Give the screen that makes these calls as a change, if one of them would overturn the desk's."""
        shown = await self.api.forecasts.GetNight(GetNightRequest(**self.night))
        called = {own.unit: (own.party, own.candidate) for own in shown.calls}
        if all(call.party in called.get(call.unit, (call.party,)) for call in self.calls):
            return ""
        return f"{self.visit.url('night/change')}?{self.visit.request.url.query}"

    def request(self) -> pb.CallUnitsRequest:
        return pb.CallUnitsRequest(**self.night, calls=self.calls)

    def method(self, api: Api) -> Any:
        return api.runs.CallUnits

    async def shown_with(self, answer: pb.CallUnitsResponse) -> Mapping[str, Any]:
        """Doubts are shown with the dry run. A tick covers only those that were on the screen when it was made."""
        ids = "\n".join(answer.doubt_ids)
        if ids.split() != (self.doubt_ids.data or "").split():
            self.sure.data = False
        self.doubt_ids.data = ids
        return {"doubts": answer.doubts}

    async def confirmation(self) -> Confirmation:
        confirmation = await super().confirmation()
        return replace(confirmation, button="Yes, call despite this") if self.doubt_ids.data else confirmation

    async def perform(self) -> Response:
        seen = (self.doubt_ids.data or "").splitlines()
        if seen and not self.sure.data:
            blame(self.sure, "tick this to make the calls")
            raise RefusedError
        request = self.request()
        request.MergeFrom(
            pb.CallUnitsRequest(confirmed=bool(seen), doubt_ids=seen, outcome_etag=self.outcome_etag.data)
        )
        answer = await self.api.runs.CallUnits(self.once(request))
        if answer.doubts:
            self.failure = "Nothing was changed. There is a new reason to doubt this."
            return await self.show(status=409)
        if answer.outcome.changed:
            return self.done("\n".join(answer.outcome.effects))
        return await self.visit.page("unchanged", self.title, form=self, outcome=answer.outcome)


class ChangeCall(CallUnits):
    title = "Change this call?"
    reason = fields.reason()

    async def change_address(self) -> str:
        return ""

    def request(self) -> pb.CallUnitsRequest:
        return pb.CallUnitsRequest(**self.night, calls=self.calls, change=True, reason=self.reason.data)


class Retract(SimpleNightAct):
    act, one_step = declared.RETRACT, True

    async def load(self) -> None:
        self.title = f"Retract the call of {NAME_OF[parse_unit(self.visit.query('unit'))]}?"


class SwitchEstimate(SimpleNightAct):
    act = declared.ESTIMATE

    async def load(self) -> None:
        if self.visit.query("switch") == "off":
            self.title, self.button = "Take the estimate off the air?", "Take it off the air"


class Freeze(NightAct):
    title, button = "Freeze the forecast for election night?", "Freeze it"
    reason = fields.reason(required=False)

    async def load(self) -> None:
        if self.visit.in_rehearsal:
            raise InputError("leave the rehearsal before you freeze the real forecast")

    def request(self) -> GetRunRequest:
        return GetRunRequest(run_id=self.visit.query("run"), reason=self.reason.data)

    def method(self, api: Api) -> Any:
        return api.runs.FreezeRun


class Rehearse(NightAct):
    title, button = "Start a rehearsal?", "Start the rehearsal"
    speed = fields.choice(
        "Speed",
        [("60", "An hour in each minute"), ("10", "An hour in six minutes"), ("1", "As it happened")],
    )

    @property
    def back(self) -> str:
        return self.visit.url("night", rehearsal=1)

    def request(self) -> pb.ChangeNightRequest:
        speed = float(self.speed.data) if self.speed.data.isdecimal() else 0
        return pb.ChangeNightRequest(rehearse=pb.Rehearsal(run_id=self.visit.query("run"), speed=speed))

    def method(self, api: Api) -> Any:
        return api.runs.ChangeNight


class End(SimpleNightAct):
    act = declared.THAW

    async def load(self) -> None:
        if self.visit.in_rehearsal:
            self.title = "End the rehearsal?"


class Final(SimpleNightAct):
    act = declared.FINAL


class Reopen(SimpleNightAct):
    act = declared.REOPEN


SCREENS: dict[str, Screen] = {
    "night": night,
    "night/queue": queue,
    "night/leave": leave,
    "night/call": CallUnits.screen,
    "night/winners": choose_winner,
    "night/change": ChangeCall.screen,
    "night/retract": Retract.screen,
    "night/estimate": SwitchEstimate.screen,
    "night/freeze": Freeze.screen,
    "night/rehearse": Rehearse.screen,
    "night/end": End.screen,
    "night/final": Final.screen,
    "night/reopen": Reopen.screen,
}
