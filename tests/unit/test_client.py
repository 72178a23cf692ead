"""Both clients' retries, against a small gRPC server that fails as often as a test tells it to."""

import asyncio
import inspect
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace

import grpc
import pytest

from ballotcast import errors
from ballotcast.client import AsyncClient, Client
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.forecast_service_pb2 import GetNightRequest
from ballotcast.v1.run_service_pb2_grpc import add_RunServiceServicer_to_server
from ballotcast.wire.status import status_of


class Flaky:
    def __init__(self):
        self.requests, self.failures, self.watches = [], 0, 0
        self.error = errors.UnavailableError("not now")

    def __getattr__(self, _):
        return self.answer

    def answer(self, request, context):
        self.requests.append(request)
        self.metadata = dict(context.invocation_metadata())
        if len(self.requests) <= self.failures:
            code, message, trailers = status_of(self.error)
            context.set_trailing_metadata(trailers)
            context.abort(code, message)
        return pb.Run(id="made-up")

    def WatchRun(self, request, context):
        self.watches += 1
        yield pb.Run(id="made-up", batches_done=self.watches)
        if self.watches == 1:
            context.abort(grpc.StatusCode.UNAVAILABLE, "restarting")


@pytest.fixture
def api():
    flaky, server = Flaky(), grpc.server(ThreadPoolExecutor(2))
    add_RunServiceServicer_to_server(flaky, server)
    flaky.address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    yield flaky
    server.stop(0)


@pytest.fixture(params=[Client, AsyncClient])
def ask(request, api):
    """Gives a function that makes one call with either client."""

    def ask(call, **options):
        async def result(value):
            return await value if inspect.isawaitable(value) else value

        async def asked():
            client = request.param(api.address, "made-up-key", **{"retry_seconds": 60} | options)
            try:
                return await result(call(client))
            finally:
                await result(client.close())

        return asyncio.run(asked())

    return ask


def test_a_read_is_tried_again_with_its_key(api, ask):
    api.failures = 2
    assert ask(lambda client: client.runs.GetRun(pb.GetRunRequest())).id == "made-up"
    assert (len(api.requests), api.metadata["authorization"]) == (3, "Bearer made-up-key")


def test_a_write_is_tried_again_only_under_one_request_id(api, ask):
    api.failures, request = 1, pb.StartRunRequest()
    ask(lambda client: client.runs.StartRun(request))
    ask(lambda client: client.runs.StartRun(request))
    ask(lambda client: client.runs.StartRun(pb.StartRunRequest(request_id="mine")))
    first, retry, second, own = (each.request_id for each in api.requests)
    assert first == retry != second
    assert (bool(first), own, request.request_id) == (True, "mine", "")


def test_a_write_with_no_request_id_is_sent_once(api, ask):
    api.failures = 1
    with pytest.raises(errors.UnavailableError, match="not now"):
        ask(lambda client: client.runs.ThawCycle(GetNightRequest()))
    assert len(api.requests) == 1


@pytest.mark.parametrize("error", [errors.NotFoundError, errors.LimitError, errors.BallotcastError])
def test_an_answer_that_a_retry_would_not_change_is_raised_at_once(api, ask, error):
    api.failures, api.error = 1, error("not ever")
    with pytest.raises(error):
        ask(lambda client: client.runs.GetRun(pb.GetRunRequest()))
    assert len(api.requests) == 1


@pytest.mark.parametrize(("options", "timeout"), [({"retry_seconds": 0.2}, None), ({}, 0.2)])
def test_retries_end_with_their_time_or_the_calls_own_timeout(api, ask, options, timeout):
    api.failures = 5
    with pytest.raises(errors.UnavailableError):
        ask(lambda client: client.runs.GetRun(pb.GetRunRequest(), timeout=timeout), **options)
    assert len(api.requests) < 5


def test_waiting_for_a_run_goes_on_after_its_stream_breaks(api, ask):
    seen = []
    assert ask(lambda client: client.run(pb.StartRunRequest(), seen.append)).batches_done == 2
    assert ([run.batches_done for run in seen], len(api.requests)) == ([1, 2], 1)


@pytest.mark.parametrize("kind", [Client, AsyncClient])
async def test_a_forecast_a_scenario_and_a_history_can_be_another_offices(kind):
    client, asked = kind("127.0.0.1:1"), []

    def answer(request):
        asked.append(request.office)
        raise errors.NotFoundError

    client.forecasts = SimpleNamespace(GetForecast=answer, GetScenario=answer, ListHistory=answer)
    first = next if kind is Client else anext
    for call in (
        client.forecast,
        partial(client.scenario, ["GA-S2=dem"]),
        lambda office: first(client.history(office=office)),
    ):
        with pytest.raises(errors.NotFoundError):
            await call(office="senate")
    await (client.close() or asyncio.sleep(0))
    assert asked == ["senate"] * 3
