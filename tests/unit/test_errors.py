"""An error's reason, field and hint survive gRPC, a service that passes the call on, JSON and a process pool."""

import json
import pickle

import grpc
import pytest
from google.rpc.error_details_pb2 import BadRequest, ErrorInfo
from grpc import aio
from grpc_status import rpc_status
from starlette.requests import Request

from ballotcast import errors
from ballotcast.client import AsyncClient
from ballotcast.errors import InputError, NotFoundError, Reason, UnavailableError, in_field
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.run_service_pb2_grpc import RunServiceStub, add_RunServiceServicer_to_server
from ballotcast.wire.status import error_of
from ballotcast_services.api.responses import measured
from ballotcast_services.runtime.database import DatabaseUnavailableError
from ballotcast_services.runtime.rpc import Interceptor, as_error

UNKNOWN = NotFoundError("there is no Run é", reason=Reason.UNKNOWN_RUN, field="run_id", hint="list them é")


def facts(error):
    return type(error), str(error), error.reason, error.field, error.hint


class Owner:
    error = UNKNOWN

    def __getattr__(self, _):
        return self.GetRun

    async def GetRun(self, request, context):
        raise self.error

    async def WatchRun(self, request, context):
        yield pb.Run(id="made-up")
        raise self.error


class Front(Owner):
    """Passes calls on, as api does."""

    def __init__(self, channel):
        self.owner = RunServiceStub(channel)

    async def GetRun(self, request, context):
        return await self.owner.GetRun(request)

    async def WatchRun(self, request, context):
        async for run in self.owner.WatchRun(request):
            yield run


async def serving(servicer):
    server = aio.server(interceptors=[Interceptor("test", lambda *_: None)])
    add_RunServiceServicer_to_server(servicer, server)
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    await server.start()
    return server, address


@pytest.fixture
async def owner():
    """Gives a service that always fails. Its `client` reaches it through another, and its `channel` directly."""
    owner = Owner()
    back, address = await serving(owner)
    async with aio.insecure_channel(address) as owner.channel:
        front, address = await serving(Front(owner.channel))
        async with AsyncClient(address, "made-up-key", retry_seconds=0) as owner.client:
            yield owner
    await front.stop(0)
    await back.stop(0)


async def received(owner):
    with pytest.raises(errors.BallotcastError) as caught:
        await owner.client.runs.GetRun(pb.GetRunRequest())
    return caught.value


@pytest.mark.parametrize(
    "error", [UNKNOWN, UnavailableError("not now", reason=Reason.TIMED_OUT), InputError()]
)
async def test_an_error_reaches_the_client_whole_through_a_service_that_passes_the_call_on(owner, error):
    owner.error = error
    assert facts(await received(owner)) == facts(error)


async def test_a_stream_ends_with_its_reason_and_field(owner):
    with pytest.raises(NotFoundError) as caught:
        async for _ in owner.client.runs.WatchRun(pb.GetRunRequest()):
            pass
    assert facts(caught.value) == facts(UNKNOWN)


async def test_any_grpc_client_finds_the_standard_details(owner):
    with pytest.raises(aio.AioRpcError) as caught:
        await RunServiceStub(owner.channel).GetRun(pb.GetRunRequest())
    (first, second), info, faults = rpc_status.from_call(caught.value).details, ErrorInfo(), BadRequest()
    assert first.Unpack(info) and second.Unpack(faults)
    assert (info.domain, info.reason, faults.field_violations[0].field) == (
        "ballotcast",
        "UNKNOWN_RUN",
        "run_id",
    )


@pytest.mark.parametrize("letter", ["a", "é", "%", "🗳", "a\n", "a\ud800", "'"])
async def test_the_longest_error_fits_in_the_trailers_that_grpc_always_lets_through(owner, letter):
    text = letter * 20_000
    owner.error = InputError(text, reason=Reason.UNREADABLE_FILE, field=text, hint=text)
    limits = [("grpc.max_metadata_size", 8192), ("grpc.absolute_max_metadata_size", 8192)]
    server, address = await serving(owner)
    async with aio.insecure_channel(address, limits) as channel:
        with pytest.raises(aio.AioRpcError) as caught:
            await RunServiceStub(channel).GetRun(pb.GetRunRequest())
    await server.stop(0)
    error = error_of(caught.value)
    assert error.reason == Reason.UNREADABLE_FILE
    assert len(str(error)) > 200 and str(error)[0] == letter[0]


async def test_no_answer_is_told_from_an_answer_that_something_is_unavailable(owner):
    server, address = await serving(owner)
    await server.stop(0)
    async with AsyncClient(address, retry_seconds=0) as owner.client:
        assert (await received(owner)).reason == Reason.NO_ANSWER


def failure(code, *trailers):
    return aio.AioRpcError(code, aio.Metadata(), aio.Metadata(*trailers), "made up")


def test_details_that_are_absent_damaged_or_from_a_later_release_leave_the_default_reason():
    later = rpc_status.status_pb2.Status(code=5, message="made up")
    later.details.add().Pack(ErrorInfo(domain="ballotcast", reason="NOT_YET_INVENTED"))
    for trailers in (
        [],
        [("grpc-status-details-bin", b"\xff")],
        rpc_status.to_status(later).trailing_metadata,
    ):
        error = error_of(failure(grpc.StatusCode.NOT_FOUND, *trailers))
        assert facts(error) == (NotFoundError, "made up", Reason.NOT_FOUND, "", "")


def test_a_method_that_an_older_replica_lacks_is_worth_trying_again():
    assert isinstance(as_error(failure(grpc.StatusCode.UNIMPLEMENTED)), UnavailableError)


async def test_the_json_body_has_the_reason_and_the_field():
    async def route(_):
        raise UNKNOWN

    response = await measured("Test", route)(Request({"type": "http", "method": "POST"}))
    assert json.loads(response.body) == {
        "code": "NOT_FOUND",
        "message": "there is no Run é",
        "reason": "UNKNOWN_RUN",
        "field": "run_id",
        "hint": "list them é",
    }


@pytest.mark.parametrize("error", [UNKNOWN, DatabaseUnavailableError(TimeoutError())])
def test_an_error_is_pickled_whole_whatever_its_class_is_made_from(error):
    assert facts(pickle.loads(pickle.dumps(error))) == facts(error)


def test_a_field_is_named_by_its_path_in_the_request():
    with pytest.raises(InputError) as caught, in_field("correction"), in_field("amend"):
        raise InputError(field="url")
    assert caught.value.field == "correction.amend.url"
    with pytest.raises(UnavailableError) as caught, in_field("correction"):
        raise UnavailableError
    assert not caught.value.field


def test_every_reason_equals_its_name_and_every_class_has_its_own():
    assert all(each == each.name and each.meaning for each in Reason)
    classes = [errors.BallotcastError, *errors.BallotcastError.__subclasses__()]
    assert len({each.reason for each in classes}) == len(classes)
