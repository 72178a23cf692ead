"""The night's screen shows what only a feed can bring about. Every figure is made up."""

import re
from types import SimpleNamespace

from starlette.requests import Request

from ballotcast.errors import UnavailableError
from ballotcast.page.newsroom import Newsroom
from ballotcast.runs.night.views import desk_night
from ballotcast.simulation.forecast import blank_forecast
from ballotcast.v1 import night_pb2 as pb
from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.forecast_service_pb2 import Call
from ballotcast_services.api.access import Caller, Role
from ballotcast_services.api.console.night_calls import choose_winner, night
from ballotcast_services.api.console.visits import Look, Visit
from tests.unit.simulation.outlooks import made_up_outlook


async def night_desk(request):
    units = blank_forecast(made_up_outlook(), "made-up").units
    state = pb.NightState(
        rehearsal=request.rehearsal,
        forecast=Forecast(cycle=2028, election_day="2028-11-07", rep_nominee="Candidate R", units=units),
        stale_since={"seconds": 1_857_258_000},
        calls=[Call(unit="VT", party="dem")],
        proposals={
            "OH": pb.Proposal(call=Call(unit="OH", party="rep")),
            "VT": pb.Proposal(call=Call(unit="VT")),
        },
    )
    return desk_night(state, 1, [pb.NightFeed(name="wire", error="it answered <b>HTTP 500</b>")])


def visit(path, query="", method=night_desk, session=None):
    api = SimpleNamespace(caller=Caller(Role.EDITOR, "a key"), runs=SimpleNamespace(GetNightDesk=method))
    scope = {"type": "http", "path": f"/desk/2028/{path}", "query_string": query.encode(), "headers": []}
    request = Request(scope | {"session": {} if session is None else session})
    return Visit(request, api, Look(Newsroom()), None, {}, 2028)


async def test_proposals_and_a_silent_feed_are_shown():
    screen = (await night(visit("night"))).body.decode()
    for words in (
        "The counts are stale.",
        "It answered &lt;b&gt;HTTP 500",
        "The AP has called Ohio for Candidate R",
        'href="/desk/2028/night/call?call=OH+rep"',
        'href="/desk/2028/night/proposal?unit=OH&amp;winner=rep"',
        "The AP has retracted its call of Vermont",
        'href="/desk/2028/night/retract?unit=VT"',
    ):
        assert words in screen


async def test_a_call_can_be_changed_to_anyone_else():
    async def called_for_a_third(request):
        desk = await night_desk(request)
        for name in ("Candidate X", "Candidate Y"):
            desk.night.forecast.shares.add(candidate=name, party="other")
        desk.night.calls.add(unit="UT", party="other", candidate="Candidate X")
        return desk

    assert 'href="/desk/2028/night/winners?unit=VT"' in (await night(visit("night"))).body.decode()
    screen = await choose_winner(visit("night/winners", "unit=UT&rehearsal=1", called_for_a_third))
    offered = re.findall(r'night/change\?rehearsal=1&amp;call=UT\+([^"]*)"', screen.body.decode())
    assert offered == ["dem", "rep", "Candidate+Y"]


async def test_an_alarm_is_on_every_screen_and_a_silent_forecaster_breaks_none():
    async def down(_):
        raise UnavailableError("made up")

    shown, unknown = [
        (await visit("log", method=each).page("shell", "Log")).body.decode() for each in (night_desk, down)
    ]
    assert "<b>Alarm.</b> The AP has retracted its call of Vermont" in shown
    assert "data-unknown" in unknown


async def test_no_link_leads_from_a_rehearsal_to_the_real_night():
    session = {}
    screen = (await night(visit("night", "rehearsal=1", session=session))).body.decode()
    later = (await visit("log", session=session).page("shell", "Log")).body.decode()
    assert "Alarm on the real night" in screen
    assert [
        each for each in re.findall(r'"(/desk/2028/night[^"]*)"', screen) if "rehearsal=1" not in each
    ] == [
        "/desk/2028/night/call"  # the form, which has a hidden field for it
    ]
    assert 'href="/desk/2028/night?rehearsal=1"' in later
