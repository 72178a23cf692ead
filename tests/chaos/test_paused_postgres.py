"""While PostgreSQL is paused, every reader is answered or clearly refused, and all recovers when it goes on."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from google.protobuf.json_format import MessageToJson

from ballotcast.v1.run_service_pb2 import StartRunRequest
from tests.chaos.newsroom import CYCLE, open_newsroom, until

pytestmark = [pytest.mark.chaos, pytest.mark.timeout(600)]

PATIENCE_SECONDS = 15
"""Three times a lookup's deadline, for a busy machine. A call that waited for PostgreSQL would take a minute."""


def test_no_reader_hangs_and_everything_recovers(tmp_path):
    with open_newsroom(tmp_path) as newsroom:
        cluster, days = newsroom.cluster, ("2020-10-01", "2020-10-02", "2020-10-03")
        first, *_ = [newsroom.admin.run(StartRunRequest(cycle=CYCLE, as_of=day)) for day in days]
        newsroom.admin.run(StartRunRequest(cycle=CYCLE, tracker="general"))
        cluster["api"].kill()  # so that it holds only what stands
        cluster.heal()
        reads = ("history", "history?model=bayesian", "averages", "report", "draws", "movement", "trackers")
        paths = [
            *(f"/v1/{each}" for each in (*reads, "scenario?given=PA=dem", f"forecast?as_of={days[0]}")),
            *(
                "/",
                f"/runs/{first.id}/",
                f"/cycles/{CYCLE}/trackers/general/",
                "/v1/bulletin",
                "/v1/forecast",
            ),
        ]

        def ask(path):
            return newsroom.http.get(path, timeout=PATIENCE_SECONDS)

        def failures():
            return cluster["api"].metric("task_failures", "refresh_catalogue")

        before = failures()
        cluster.postgres.freeze()
        for _ in ("before api knows of it", "and after"):
            with ThreadPoolExecutor(len(paths)) as readers:
                answers = dict(zip(paths, readers.map(ask, paths), strict=True))
            assert {each.status_code for each in answers.values()} == {200, 503}, answers
            assert answers["/v1/forecast"].is_success
            assert answers["/v1/history?model=bayesian"].json()["code"] == "UNAVAILABLE"
            until(lambda: failures() > before and not cluster["forecaster"].ready())
        key = {"Authorization": f"Bearer {cluster.credentials['admin_key']}"}
        write = newsroom.http.post(
            "/ballotcast.v1.InputService/AddPoll",
            content=MessageToJson(newsroom.new_poll()),
            headers=key,
            timeout=PATIENCE_SECONDS,
        )
        assert write.json()["message"] == "PostgreSQL is unavailable (it does not answer)"
        assert all(replica.get("/livez").is_success for replica in cluster.everyone)

        cluster.heal()
        for path in paths:
            until(lambda: newsroom.http.get(path).is_success)  # noqa: B023
        newsroom.assert_published_exactly(newsroom.start_run())
