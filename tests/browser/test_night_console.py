"""Election night at the console, on a phone. The cycle and its counts are made up, and the AP is a local server."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from ballotcast.v1 import night_pb2 as pb
from ballotcast.v1.forecast_service_pb2 import Call, GetNightRequest
from ballotcast.v1.input_service_pb2 import SetNomineeRequest
from ballotcast.v1.run_service_pb2 import RetractCallRequest, StartRunRequest
from tests.browser.editing import Editor
from tests.made_up_counts import ap_reply, count_of
from tests.made_up_cycle import YEAR, ago, define_cycle, import_polls, import_results
from tests.system import eventually, up
from tests.web_server import web_server

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with (
        up(tmp_path_factory.mktemp("home"), 1, automatic=False, ap_key="made-up") as system,
        system.admin() as admin,
    ):
        define_cycle(admin)
        import_results(admin)
        import_polls(admin, "ABC", 49, 45)
        admin.run(StartRunRequest(cycle=YEAR))
        yield SimpleNamespace(system=system, admin=admin)


@pytest.fixture
def editor(desk, visit):
    editor = Editor(visit(f"{desk.system.page}desk/", width=375, expected=r"status of 40[019]"), desk.system)
    editor.page.set_default_timeout(60_000)
    editor.fill({"Your key": desk.system.shared["admin_key"], "Your name": "Editor A"})
    editor.press("Sign in")
    return editor


def night(desk, rehearsal=False):
    return desk.admin.forecasts.GetNight(GetNightRequest(cycle=YEAR, rehearsal=rehearsal))


def test_a_rehearsal_plays_counts_and_every_act_can_be_practised(desk, editor):
    def standing(unit):
        return [count for count in night(desk, rehearsal=True).counts if count.unit == unit]

    editor.go("night?rehearsal=1")
    editor.sees("No rehearsal is under way")
    expect(editor.page.get_by_role("link", name="A rehearsal is under way")).to_have_count(0)
    editor.go("night")
    editor.follow("Start a rehearsal")
    editor.sees("archive with 2020's is missing")
    editor.press("Start the rehearsal")
    expect(editor.page.get_by_label("Dismiss: the count of Kentucky")).to_be_visible()
    editor.page.get_by_label("call Alaska for Candidate A").check()  # a slip, which the next tick replaces
    for state in ("California", "Alaska"):
        editor.page.get_by_label(f"call {state} for Candidate R").check()
    editor.page.get_by_role("button", name="Call the ticked").click()
    editor.sees("polls in Alaska are open")
    editor.press("Yes, call despite this")
    editor.sees("Tick this", ".error")
    editor.audit()
    assert not night(desk, rehearsal=True).calls
    editor.page.get_by_label("I have read this").check()
    editor.press("Yes, call despite this")
    assert {call.unit for call in night(desk, rehearsal=True).calls} == {"CA", "AK"}

    editor.follow("Retract: Alaska")
    editor.do({"Reason": "A slip", "Note to readers": "Too early."}, *["Retract the call"] * 2)
    assert [each.note for each in night(desk, rehearsal=True).retractions] == ["Too early."]
    editor.follow("Change: the call of California")
    editor.audit()
    editor.page.get_by_role("link", name="Candidate A").click()
    editor.page.get_by_label("I have read this").check()
    editor.do({"Reason": "The wrong box"}, "Yes, call despite this")
    assert [(call.unit, call.party) for call in night(desk, rehearsal=True).calls] == [("CA", "dem")]
    editor.go("night/call?call=CA+rep&rehearsal=1")
    editor.sees("would be a changed call", "[role=alert]")
    editor.follow("Ask for a change")
    editor.sees("This is a REHEARSAL")
    editor.sees("overturns the call of California for Candidate A")
    editor.follow("Cancel")
    editor.follow("Take the estimate off the air")
    assert "off the air" in editor.do({}, "Take it off the air")
    editor.follow("Hold: the feed of Hawaii")
    editor.do({}, "Hold it")
    editor.follow("Enter a count")
    count = {"State or": "HI", "Percent of": 90, "Democrat's": "4,900,000", "Republican's": 1000}
    assert "set aside" in editor.do(count, "Continue", "Save the count")
    editor.audit()
    editor.follow("Let it stand: Hawaii")
    editor.do({}, "Let it stand")
    assert [(each.dem, each.count_time.ToDatetime().year >= YEAR) for each in standing("HI")] == [
        (4_900_000, True)
    ]
    editor.follow("Dismiss: the count of Hawaii")
    assert "no count of Hawaii" in editor.do({}, "Dismiss it")
    editor.page.get_by_text("1 dismissed count").click()
    editor.follow("Undo the dismissal: Hawaii")
    assert "set aside" in editor.do({}, "Undo it")
    editor.follow("State an expectation")
    assert "5 points more Republican" in editor.do({"State or": "PA", "Shift": -5}, "Continue", "Save it")

    editor.page.get_by_label("call Texas for Candidate R").check()
    desk.admin.runs.RetractCall(RetractCallRequest(cycle=YEAR, unit="CA", reason="Early", rehearsal=True))
    expect(editor.page.get_by_label("call California for Candidate A")).to_be_visible()
    expect(editor.page.get_by_label("call Texas for Candidate R")).to_be_checked()


def test_an_alarm_stays_in_view_and_a_changed_call_of_the_aps_is_not_turned_down(desk, editor):
    import_polls(desk.admin, "DEFGH", 56, 38, days_ago=3)
    held = desk.admin.run(StartRunRequest(cycle=YEAR))
    editor.go("night")
    editor.follow("Freeze the forecast")
    editor.sees(f"A later Run ({held.id}, as of {held.as_of}) is held")
    naming = SetNomineeRequest(
        cycle=YEAR, party="dem", nominee="Candidate B", since=ago(0), validate_only=True
    )
    assert "frozen" not in " ".join(desk.admin.inputs.SetNominee(naming).outcome.effects)
    editor.do({}, "Freeze it")
    assert "will keep the frozen Run's names" in " ".join(
        desk.admin.inputs.SetNominee(naming).outcome.effects
    )
    editor.go("setup/run")
    editor.sees("Run and hold for approval")
    editor.go("night")
    frozen, ap = night(desk).forecast, SimpleNamespace(reply=b"", minutes=0)

    def ap_says(**winners):
        ap.minutes += 1
        counts = [count_of(frozen, code, ap.minutes, 0) for code in ("WY", "OH", "VT")]
        ap.reply = ap_reply(counts, list(winners.items()), electionDate=frozen.election_day)

    def queue():
        return [
            (each.unit, each.winner) for each in desk.admin.runs.GetNightDesk(GetNightRequest()).decisions
        ]

    with web_server(lambda *_: (200, {}, ap.reply)) as address:
        ap_says(WY="GOP", OH="GOP")
        feed = pb.NightFeed(format="ap", url=address, interval_seconds=1)
        desk.admin.runs.SetNightFeed(pb.SetNightFeedRequest(feed=feed))
        desk.admin.runs.CallUnits(pb.CallUnitsRequest(calls=[Call(unit="WY", party="rep")], confirmed=True))
        editor.follow("Turn it down: Ohio")
        editor.fill({"Reason": "Too close"})
        ap_says(WY="Dem", OH="Dem")
        eventually(lambda: queue() == [("WY", "dem"), ("OH", "dem")])
        editor.sees("The AP has called Wyoming for Candidate A", "#queue")
        editor.press("Turn it down")
        editor.sees("the AP has called Ohio for Candidate A", "[role=alert]")
        assert (queue(), editor.page.get_by_label("Reason").input_value()) == (
            [("WY", "dem"), ("OH", "dem")],
            "Too close",
        )

    editor.go("night")
    editor.audit()
    editor.page.get_by_role("link", name="Declare the night final").scroll_into_view_if_needed()
    expect(editor.page.locator("#queue .alarms")).to_be_in_viewport()
    editor.go("log")
    assert "ALARM" in editor.page.title()
    editor.follow("Change our call: Wyoming")
    editor.page.get_by_label("I have read this").check()
    editor.do({"Reason": "The AP changed its call"}, "Yes, call despite this")
    assert ([each.party for each in night(desk).calls], len(night(desk).retractions)) == (["dem"], 1)
    editor.follow("Declare the night final")
    editor.do({}, "Declare it final")
    editor.audit()
    expect(editor.page.locator("input[name=call], #queue > *")).to_have_count(0)
