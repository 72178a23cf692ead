"""However the work on a Run ends, the Run finishes or fails. The services run in this process, to be tampered with."""

import asyncio
import os
from unittest.mock import patch

import pytest

from ballotcast.runs.states import has_ended
from ballotcast.v1.run_service_pb2 import RUN_STATE_FAILED, RUN_STATE_FINISHED, GetRunRequest, StartRunRequest
from ballotcast_services.forecaster import run_worker
from ballotcast_services.forecaster.estimator_client import Planner
from ballotcast_services.local.sessions import session
from ballotcast_services.runtime.settings import Settings
from tests.system import environment, eventually

pytestmark = pytest.mark.slow

STALL_SECONDS = 60


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    env = environment(tmp_path_factory.mktemp("home"), lease_seconds=1, stall_seconds=STALL_SECONDS)
    with patch.dict(os.environ, env, clear=True), session(Settings.load(), print, 1) as client:
        yield client


def run_after(editor, monkeypatch, fault):
    """Give a Run whose first attempt at estimating meets the fault."""
    plan, faults = Planner.plan, [fault]

    async def faulty(*arguments):
        if faults:
            await faults.pop()()
        return await plan(*arguments)

    monkeypatch.setattr(Planner, "plan", faulty)
    request = GetRunRequest(run_id=editor.runs.StartRun(StartRunRequest(simulations=500)).id)
    eventually(lambda: has_ended(editor.runs.GetRun(request)), 120)
    assert not faults
    return editor.runs.GetRun(request)


@pytest.mark.parametrize("kind", [OSError, SystemExit, asyncio.CancelledError])
def test_a_run_whose_work_raises_anything_fails_with_a_reason(editor, monkeypatch, kind):
    async def fail():
        raise kind

    run = run_after(editor, monkeypatch, fail)
    assert run.state == RUN_STATE_FAILED
    assert run.failure.startswith("internal error")


def test_a_run_whose_task_is_cancelled_is_taken_up_again(editor, monkeypatch):
    async def be_cancelled():
        asyncio.current_task().cancel()
        await asyncio.sleep(0)

    assert run_after(editor, monkeypatch, be_cancelled).state == RUN_STATE_FINISHED


def test_a_run_whose_work_hangs_fails_with_the_reason(editor, monkeypatch):
    monkeypatch.setattr(run_worker, "DEADLINE_SECONDS", 3 - STALL_SECONDS)
    monkeypatch.setattr(run_worker.Driver, "_stalled", lambda *_: True)
    run = run_after(editor, monkeypatch, asyncio.Event().wait)
    assert (run.state, run.failure) == (RUN_STATE_FAILED, "it made no progress for 3 s")
