"""Election night's simple acts. Each is of the real night, or with `rehearsal` of the rehearsal."""

from collections.abc import Callable
from typing import Any

from ballotcast.election.units import NAME_OF, UNITS
from ballotcast.errors import InputError
from ballotcast.v1.night_pb2 import ChangeNightRequest, Expectation
from ballotcast.v1.run_service_pb2 import RetractCallRequest
from ballotcast_services.declared.act import Field, SimpleAct, reason

_REHEARSAL = Field(
    "rehearsal", "The rehearsal, in place of the real night", kind="flag", parameter="rehearsal"
)
_UNIT = Field("unit", "State or district", metavar="STATE", required=True, argument=True, parameter="unit")
_SWITCH = Field("switch", "Which way", metavar="on|off", required=True, argument=True, parameter="switch")
_COUNT = Field(
    "count_id", "The count's number", kind="whole", metavar="ID", required=True, argument=True, parameter="id"
)


def _is_on(switch: str) -> bool:
    if switch not in ("on", "off"):
        raise InputError(f"say on or off, not {switch!r}")
    return switch == "on"


def _change(
    title: str, purpose: str, button: str, change: Callable[..., dict[str, Any]], *fields: Field
) -> SimpleAct:
    """Declare an act of ChangeNight. `change` gives the request's own fields from the values of `fields`."""

    def request(cycle: int, rehearsal: bool, reason: str, **values: object) -> ChangeNightRequest:
        return ChangeNightRequest(cycle=cycle, rehearsal=rehearsal, reason=reason, **change(**values))

    asked = (*fields, reason(required=False), _REHEARSAL)
    return SimpleAct(title, purpose, button, lambda api: api.runs.ChangeNight, request, asked, "optional")


RETRACT = SimpleAct(
    "Retract this call?",
    "Take a call back. Readers are told that it was retracted.",
    "Retract the call",
    lambda api: api.runs.RetractCall,
    RetractCallRequest,
    (_UNIT, reason(), Field("note", "Note to readers", "They see it beside the retraction."), _REHEARSAL),
    "optional",
)
ESTIMATE = _change(
    "Put the estimate on the air?",
    "Put the estimate from the count on the air, or take it off. The counts and calls stay.",
    "Put it on the air",
    lambda switch: {"estimate_on_air": _is_on(switch)},
    _SWITCH,
)
FOLLOW = _change(
    "Follow the AP's calls?",
    "Make the AP's calls without an editor, except those that need a second yes.",
    "Follow them",
    lambda switch: {"follow_calls": _is_on(switch)},
    _SWITCH,
)
DECLINE = _change(
    "Turn down what the AP says?",
    "Turn down the AP's call or retraction for a state, or put away its alarm.",
    "Turn it down",
    lambda unit, winner: {"dismiss_proposal": unit, "proposed_winner": winner},
    _UNIT,
    Field(
        "winner",
        "The AP's winner as you saw it, or none for a retraction",
        "If the AP now says otherwise, nothing is turned down.",
        metavar="WINNER",
        argument=True,
        parameter="winner",
    ),
)
EXPECT = _change(
    "Say what you expect of a state's count",
    "Say how a state's uncounted votes will differ from its counted ones.",
    "Save it",
    lambda unit, shift: {"expect": Expectation(unit=unit, shift=shift)},
    Field(
        "unit",
        "State or district",
        metavar="STATE",
        required=True,
        argument=True,
        choices=(
            ("", "Choose"),
            *sorted(((code, NAME_OF[code]) for code in UNITS), key=lambda each: each[1]),
        ),
    ),
    Field(
        "shift",
        "Shift, in points",
        "How much more Democratic the uncounted votes will be than the counted. Leave it out for no view.",
        kind="number",
        metavar="POINTS",
    ),
)
ACCEPT = _change(
    "Let this count stand?",
    "Let a count stand that was set aside.",
    "Let it stand",
    lambda count_id: {"accept_count": count_id},
    _COUNT,
)
DISMISS = _change(
    "Dismiss this count?",
    "Leave a count out, even one that stands. With --check, see which count would take its place.",
    "Dismiss it",
    lambda count_id: {"dismiss_count": count_id},
    _COUNT,
)
RESTORE = _change(
    "Undo this dismissal?",
    "Undo the dismissal of a count.",
    "Undo it",
    lambda count_id: {"restore_count": count_id},
    _COUNT,
)
HOLD = _change(
    "Hold this state's feed?",
    "Keep one state's new counts from readers, unless they are typed.",
    "Hold it",
    lambda unit: {"hold_feed": unit},
    _UNIT,
)
RELEASE = _change(
    "Release this state's feed?",
    "Let a held state's counts through again, with those that came meanwhile.",
    "Release it",
    lambda unit: {"release_feed": unit},
    _UNIT,
)
FINAL = _change(
    "Declare the night final?",
    "Declare the night final. Every count and call stays, and the feeds stop.",
    "Declare it final",
    lambda: {"final": True},
)
REOPEN = _change(
    "Reopen the night?", "Take back that the night is final.", "Reopen it", lambda: {"final": False}
)
THAW = _change(
    "End the freeze?",
    "End a freeze that has no calls, or end a rehearsal.",
    "End it",
    lambda: {"thaw": True},
)
