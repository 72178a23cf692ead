"""Errors as gRPC statuses with `google.rpc` details, and back."""

from contextlib import suppress
from itertools import accumulate
from typing import Any
from urllib.parse import quote, unquote

from google.protobuf.message import DecodeError
from google.rpc.error_details_pb2 import BadRequest, ErrorInfo
from google.rpc.status_pb2 import Status
from grpc import StatusCode
from grpc_status import rpc_status

from ballotcast import errors

_CODES: dict[type[errors.BallotcastError], StatusCode] = {
    errors.InputError: StatusCode.INVALID_ARGUMENT,
    errors.NotFoundError: StatusCode.NOT_FOUND,
    errors.StateError: StatusCode.FAILED_PRECONDITION,
    errors.TooLittleDataError: StatusCode.FAILED_PRECONDITION,
    errors.LimitError: StatusCode.RESOURCE_EXHAUSTED,
    errors.UnavailableError: StatusCode.UNAVAILABLE,
    errors.UnauthenticatedError: StatusCode.UNAUTHENTICATED,
    errors.ForbiddenError: StatusCode.PERMISSION_DENIED,
}
_ERRORS = {code: error for error, code in reversed(_CODES.items())}
_ERRORS |= dict.fromkeys((StatusCode.DEADLINE_EXCEEDED, StatusCode.CANCELLED), errors.UnavailableError)

_DOMAIN = "ballotcast"
_HINT = "ballotcast-hint"
_MESSAGE_BYTES, _HINT_BYTES, _FIELD_BYTES = 2700, 500, 200
"""gRPC may drop trailers of over 8 KiB in all, and they hold the message twice."""


def code_of(error: errors.BallotcastError) -> StatusCode:
    return next((_CODES[kind] for kind in type(error).__mro__ if kind in _CODES), StatusCode.INTERNAL)


def json_of(error: errors.BallotcastError) -> dict[str, object]:
    """Give the object that stands for an error in the API's JSON, and in a command's."""
    facts = {"code": code_of(error).name, "message": str(error), "reason": error.reason, "field": error.field}
    return {**facts, "hint": error.hint} if error.hint else {**facts}


def _fitted(text: str, most_bytes: int) -> str:
    """Cut the text to what takes so many bytes in a trailer, where all but plain ASCII is percent-encoded."""
    text = text[:most_bytes].encode(errors="replace").decode()
    sizes = (1 if " " <= each <= "~" and each != "%" else 3 * len(each.encode()) for each in text)
    return text[: sum(total <= most_bytes for total in accumulate(sizes))].strip()


def status_of(error: errors.BallotcastError) -> tuple[StatusCode, str, tuple[tuple[str, str | bytes], ...]]:
    """Give the code, the message and the trailers with which a service ends a call."""
    status = Status(code=code_of(error).value[0], message=_fitted(str(error), _MESSAGE_BYTES))
    status.details.add().Pack(ErrorInfo(reason=error.reason, domain=_DOMAIN))
    if field := _fitted(error.field, _FIELD_BYTES):
        fault = BadRequest.FieldViolation(field=field, description=error.reason.meaning)
        status.details.add().Pack(BadRequest(field_violations=[fault]))
    sent = rpc_status.to_status(status)
    hint = [(_HINT, quote(_fitted(error.hint, _HINT_BYTES)))] if error.hint else []
    return sent.code, sent.details, (*sent.trailing_metadata, *hint)


def _details(failure: Any) -> tuple[ErrorInfo, BadRequest]:
    """Read a failed call's details. Those that are absent or damaged are left empty."""
    info, faults = ErrorInfo(), BadRequest()
    with suppress(ValueError, DecodeError):
        for detail in (rpc_status.from_call(failure) or Status()).details:
            if not detail.Unpack(info):
                detail.Unpack(faults)
    return info, faults


def is_answer(failure: Any) -> bool:
    """Say whether a service raised this error, rather than gRPC or a proxy on the way to it."""
    return bool(_details(failure)[0].domain == _DOMAIN)


def error_of(failure: Any) -> errors.BallotcastError:
    """Turn a failed call back into its error. A reason from a later release gives way to the class's default."""
    info, faults = _details(failure)
    return _ERRORS.get(failure.code(), errors.BallotcastError)(
        failure.details() or "",
        reason=errors.Reason.__members__.get(info.reason),
        field=next((each.field for each in faults.field_violations), ""),
        hint=next((unquote(value) for name, value in failure.trailing_metadata() or () if name == _HINT), ""),
    )
