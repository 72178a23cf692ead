"""A shared hold lasts in whatever order the Runs end. The services run in this process, to be tampered with.

Every figure is made up.
"""

import asyncio
import os
import threading
from unittest.mock import patch

import pytest

from ballotcast.runs.states import has_ended, standing_of
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast_services.forecaster import run_worker
from ballotcast_services.forecaster.estimator_client import Planner
from ballotcast_services.local.sessions import session
from ballotcast_services.runtime.settings import Settings
from tests.integration.test_shared_holds import LIMITS, SHARED, import_approval, publish_all, retract
from tests.made_up_cycle import YEAR, import_polls
from tests.system import environment, eventually

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    env = environment(tmp_path_factory.mktemp("home"), lease_seconds=3, stall_seconds=60, **LIMITS)
    with patch.dict(os.environ, env, clear=True), session(Settings.load(), print, 1) as editor:
        publish_all(editor)
        yield editor


def start(editor, tracker=""):
    return editor.runs.StartRun(pb.StartRunRequest(cycle=YEAR, tracker=tracker))


def ended(editor, run):
    request = pb.GetRunRequest(run_id=run.id)
    return eventually(lambda: has_ended(found := editor.runs.GetRun(request)) and found, 180)


def test_a_correction_made_before_the_tracker_is_judged_lets_no_other_poll_of_the_batch_out(
    editor, monkeypatch
):
    compute, released = run_worker.compute_tracker, threading.Event()

    async def compute_late(*arguments):
        await asyncio.to_thread(released.wait)
        await compute(*arguments)

    monkeypatch.setattr(run_worker, "compute_tracker", compute_late)
    last, *others = import_approval(editor, "FGHIJK", 33, days_ago=5).poll_ids
    try:
        forecast, tracker = start(editor), start(editor, "approval")
        assert list(ended(editor, forecast).hold_causes) == SHARED
        for poll_id in others:
            retract(editor, poll_id)
        diluted = ended(editor, start(editor))
    finally:
        released.set()
    assert standing_of(ended(editor, tracker)) == "held"
    retract(editor, last)
    assert list(diluted.hold_causes) == SHARED
    assert standing_of(ended(editor, start(editor))) == "published"


def test_trackers_that_wait_for_an_interrupted_forecast_do_not_keep_it_from_being_taken_up(
    editor, monkeypatch
):
    plan, queued, faults = Planner.plan, threading.Event(), [True]

    async def be_cancelled_once(*arguments):
        if faults and faults.pop():
            await asyncio.to_thread(queued.wait, 180)
            asyncio.current_task().cancel()
            await asyncio.sleep(0)
        return await plan(*arguments)

    monkeypatch.setattr(Planner, "plan", be_cancelled_once)
    import_polls(editor, "FGHIJK", 43, 51, days_ago=5)
    forecast = start(editor)
    trackers = [start(editor, "general") for _ in range(run_worker._RUNS_AT_ONCE)]
    queued.set()
    assert list(ended(editor, forecast).hold_causes) == [pb.HOLD_CAUSE_JUMP]
    assert [list(ended(editor, run).hold_causes) for run in trackers] == [SHARED] * len(trackers)
