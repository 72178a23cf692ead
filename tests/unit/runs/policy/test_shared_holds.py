"""A hold that two products share: who waits for whom, and what one decision settles. Every Run is made up."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count
from unittest.mock import AsyncMock

import pytest
from grpc import StatusCode, aio

from ballotcast.election.offices import Office
from ballotcast.errors import StateError
from ballotcast.runs.acts import reviews
from ballotcast.runs.policy import decisions
from ballotcast.runs.policy.election_runs import ElectionRuns
from ballotcast.runs.policy.holds import Findings, SharedDoubt
from ballotcast.runs.policy.shared_holds import awaits_cover, covers_to_start, sharers
from ballotcast.runs.products import FORECAST, product_named, products_of
from ballotcast.runs.states import standing_of
from ballotcast.runs.subject import Subject
from ballotcast.trackers.names import TRACKERS
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.forecast_pb2 import RUN_KIND_LIVE
from ballotcast_services.forecaster.tracker_runs import would_be_stopped

TIMES = (datetime(2028, 5, 1, tzinfo=UTC) + timedelta(seconds=each) for each in count())
JUMPED, FOLLOWS = (
    Findings(jumps=("it jumped",)),
    Findings(shared=(SharedDoubt(product_named("approval"), "a poll"),)),
)
FREED = reviews.Staleness(freed=frozenset({"2"}))


def started(tracker, stamp):
    name = f"{tracker}{stamp}"
    return pb.Run(
        id=name, cycle=2028, tracker=tracker, as_of="2028-05-01", kind=RUN_KIND_LIVE, snapshot=name,
        stamp=str(stamp), state=pb.RUN_STATE_SIMULATING, models=["ensemble"],
    )  # fmt: skip


def finished(state, tracker, stamp, findings):
    run = started(tracker, stamp)
    return state.with_runs(decisions.finish(state.series_of(run), run, findings, False, next(TIMES)))


def on_the_air():
    state = ElectionRuns(Subject(2028), started=frozenset(products_of(Office.PRESIDENT)))
    for product in state.series:
        state = finished(state, product.tracker, 1, Findings())
    return state


def both_held(forecast=FOLLOWS):
    return finished(finished(on_the_air(), "approval", 2, JUMPED), "", 2, forecast)


def decide(act, state, run_id, stale=FREED):
    run = next(each for each in state.runs if each.id == run_id)
    subject = [run] if act is reviews.approve else run
    decision = act(state, subject, pb.ReviewRunRequest(), stale, "Editor A", next(TIMES))
    said = " ".join(each.before for each in decision.outcome.effects)
    return {each.id: standing_of(each) for each in decision.runs}, said


def test_only_products_that_are_on_and_read_the_same_polls_hold_each_other():
    state = both_held()
    named = {
        name: [each.product.tracker for each in sharers(state, started(name, 3))] for name in ("", *TRACKERS)
    }
    assert named == {"": ["approval", "general"], "approval": [""], "general": [""], "primary": []}
    off = state.with_act(pb.Act(action=pb.ACTION_OFF, tracker="approval"))
    assert [each.product.tracker for each in sharers(off, started("", 3))] == ["general"]


def test_the_forecast_reuses_only_a_tracker_of_its_own_day_and_inputs():
    earlier = started("general", 2)
    earlier.as_of = "2028-04-30"
    state = both_held().with_runs([earlier])
    assert [each.alongside for each in sharers(state, started("", 2))] == [("approval2",), ()]


def test_a_tracker_waits_for_the_forecast_until_it_ends_and_the_forecast_for_no_tracker():
    forecast, tracker = started("", 2), started("approval", 2)
    assert covers_to_start(on_the_air(), tracker) == [FORECAST]
    state = on_the_air().with_runs([forecast, tracker])
    assert (awaits_cover(state, tracker), covers_to_start(state, tracker)) == (True, [])
    assert not awaits_cover(on_the_air().with_runs([tracker, forecast]), forecast)
    assert not awaits_cover(
        state.with_runs([decisions.fail(forecast, StateError("broken"), next(TIMES))]), tracker
    )
    assert not awaits_cover(state.with_act(pb.Act(action=pb.ACTION_OFF)), tracker)


@pytest.mark.parametrize(
    ("act", "fate", "words"),
    [(reviews.approve, "published", "will also publish"), (reviews.withdraw, "discarded", "will discard")],
)
def test_one_decision_settles_the_run_that_only_followed(act, fate, words):
    fates, said = decide(act, both_held(), "approval2")
    assert fates == {"approval2": fate, "2": fate}
    assert f"{words} the forecast of 2028-05-01 (Run 2)" in said


def test_an_approval_says_that_a_pauses_notice_comes_down_from_the_run_that_followed():
    state = both_held().with_act(pb.Act(action=pb.ACTION_PAUSE, act_time=next(TIMES)))
    state = state.with_act(pb.Act(action=pb.ACTION_RESUME, awaited=[""], act_time=next(TIMES)))
    assert "notice will come down from the forecast" in decide(reviews.approve, state, "approval2")[1]


@pytest.mark.parametrize(
    ("state", "stale"),
    [
        (both_held(replace(FOLLOWS, jumps=("it jumped",))), FREED),
        (both_held().with_act(pb.Act(action=pb.ACTION_PAUSE, author="Editor B")), FREED),
        (both_held().with_act(pb.Act(action=pb.ACTION_OFF)), FREED),
        (both_held(), reviews.Staleness()),
        (both_held(), replace(FREED, embargoed={"2": "a poll"})),
        (both_held(), replace(FREED, outdated={"2": pb.OutdatedRun()})),
    ],
    ids=["jumped", "paused", "off", "other rows", "embargoed", "outdated"],
)
def test_an_approval_frees_no_run_that_something_else_holds(state, stale):
    fates, said = decide(reviews.approve, state, "approval2", stale)
    assert fates == {"approval2": "published"}
    assert "will still hold the forecast" in said


@pytest.mark.parametrize("act", [reviews.approve, reviews.withdraw])
def test_a_decision_on_the_follower_leaves_the_run_that_jumped_to_an_editor(act):
    fates, said = decide(act, both_held(), "2")
    assert list(fates) == ["2"]
    assert "will still hold the approval tracker" in said


async def stopped_when_averages_answers(code):
    desk = AsyncMock()
    desk.database.value.return_value = None
    desk.averages.Track.side_effect = aio.AioRpcError(code, aio.Metadata(), aio.Metadata(), "made up")
    return await would_be_stopped(desk, started("approval", 1), started("", 2), started("", 1))


@pytest.mark.parametrize("code", [StatusCode.FAILED_PRECONDITION, StatusCode.INTERNAL])
async def test_a_tracker_that_cannot_be_computed_stops_no_forecast(code):
    assert not await stopped_when_averages_answers(code)


async def test_a_forecast_is_not_let_out_unchecked_while_averages_is_down():
    with pytest.raises(aio.AioRpcError):
        await stopped_when_averages_answers(StatusCode.UNAVAILABLE)
