"""Errors as gRPC status codes, and back."""

from typing import Any
from urllib.parse import quote, unquote

from grpc import StatusCode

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

ANSWERED = "ballotcast-answered"
"""A trailer on errors that a service wrote itself. It tells them from gRPC's own, about the connection."""
_HINT = "ballotcast-hint"


def code_of(error: errors.BallotcastError) -> StatusCode:
    return next((_CODES[kind] for kind in type(error).__mro__ if kind in _CODES), StatusCode.INTERNAL)


def trailers_of(error: errors.BallotcastError) -> tuple[tuple[str, str], ...]:
    return (ANSWERED, "1"), (_HINT, quote(error.hint[:500]))


def error_of(failure: Any) -> errors.BallotcastError:
    """Turn a failed call back into the error that its service raised."""
    hint = next((value for name, value in failure.trailing_metadata() or () if name == _HINT), "")
    return _ERRORS.get(failure.code(), errors.BallotcastError)(failure.details() or "", hint=unquote(hint))
