import asyncio

from ballotcast.v1.report_pb2 import Movement, Report
from ballotcast.v1.run_service_pb2 import Run
from ballotcast_services.api import page_reports


class SlowToExplain:
    def __init__(self):
        self.may_finish, self.begun = asyncio.Event(), 0

    async def report(self, run, model, caller, *, explained=True):
        if explained:
            self.begun += 1
            await self.may_finish.wait()
        return Report(model=model, movement=Movement(new_polls=1) if explained else None)


async def test_a_new_runs_page_does_not_wait_for_what_moved_and_gains_it_later(monkeypatch):
    monkeypatch.setattr(page_reports, "_PATIENCE_SECONDS", 0.01)
    reading = SlowToExplain()
    reports = page_reports.PageReports(reading, capacity=None)
    for _ in range(2):
        assert not (await reports.of_standing_run(Run(), "key")).HasField("movement")
    reading.may_finish.set()
    await asyncio.sleep(0.01)
    assert (await reports.of_standing_run(Run(), "key")).movement.new_polls == 1
    assert reading.begun == 1
