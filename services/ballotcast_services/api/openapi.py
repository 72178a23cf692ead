"""The OpenAPI description, written from the protos and their comments so that it cannot drift from them."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from ballotcast import __version__
from ballotcast.errors import Reason
from ballotcast_services.api.access import Role
from ballotcast_services.api.methods import Method

Schema = dict[str, Any]

READ_PATHS = {
    "GetForecast": "/v1/forecast",
    "ListHistory": "/v1/history",
    "GetAverages": "/v1/averages",
    "GetReport": "/v1/report",
    "GetDraws": "/v1/draws",
    "GetScenario": "/v1/scenario",
    "GetMovement": "/v1/movement",
    "GetBulletin": "/v1/bulletin",
    "GetNight": "/v1/night",
    "GetTracker": "/v1/tracker",
    "GetTrackerReport": "/v1/tracker/report",
    "CompareTrackers": "/v1/tracker/comparison",
    "ListTrackers": "/v1/trackers",
}
"""Readers GET these, with the request's fields in the query. Other methods are POSTed to their gRPC path."""

_SCALARS: dict[int, Schema] = {
    FieldDescriptor.TYPE_DOUBLE: {"type": "number"},
    FieldDescriptor.TYPE_INT32: {"type": "integer", "format": "int32"},
    FieldDescriptor.TYPE_SINT32: {"type": "integer", "format": "int32"},
    FieldDescriptor.TYPE_UINT32: {"type": "integer", "minimum": 0},
    FieldDescriptor.TYPE_FLOAT: {"type": "number"},
    FieldDescriptor.TYPE_INT64: {"type": "string", "format": "int64"},
    FieldDescriptor.TYPE_UINT64: {"type": "string", "format": "uint64"},
    FieldDescriptor.TYPE_BOOL: {"type": "boolean"},
    FieldDescriptor.TYPE_STRING: {"type": "string"},
    FieldDescriptor.TYPE_BYTES: {"type": "string", "contentEncoding": "base64"},
}
_ERROR = {
    "type": "object",
    "required": ["code", "message", "reason", "field"],
    "properties": {
        "code": {"type": "string", "description": "The name of the gRPC status code."},
        "message": {"type": "string", "description": "What went wrong, for people. Its wording may change."},
        "reason": {
            "type": "string",
            "enum": [each.value for each in Reason],
            "description": "\n".join(f"- `{each}`: {each.meaning}." for each in Reason),
        },
        "field": {"type": "string", "description": "The request's field at fault, or empty."},
        "hint": {"type": "string", "description": "A command or an option that can help."},
    },
}


@cache
def _comments() -> dict[str, str]:
    """Give the protos' comments by full name. In a location's path, 4 is a message, 6 a service and 2 a member."""
    found = {}
    for file in FileDescriptorSet.FromString(
        files("ballotcast.v1").joinpath("descriptors.binpb").read_bytes()
    ).file:
        for location in file.source_code_info.location:
            match list(location.path):
                case [4, message]:
                    name = file.message_type[message].name
                case [4, message, 2, field]:
                    name = f"{file.message_type[message].name}.{file.message_type[message].field[field].name}"
                case [6, service, 2, method]:
                    name = f"{file.service[service].name}.{file.service[service].method[method].name}"
                case _:
                    continue
            found[f"{file.package}.{name}"] = " ".join(location.leading_comments.split())
    return found


def _described(schema: Schema, full_name: str) -> Schema:
    return schema | ({"description": comment} if (comment := _comments().get(full_name)) else {})


def _reference(message: Descriptor) -> Schema:
    if message.full_name == "google.protobuf.Timestamp":
        return {"type": "string", "format": "date-time"}
    return {"$ref": f"#/components/schemas/{message.name}"}


def _field(field: FieldDescriptor) -> Schema:
    if field.message_type and field.message_type.GetOptions().map_entry:
        return {"type": "object", "additionalProperties": _field(field.message_type.fields_by_name["value"])}
    if field.message_type:
        schema = _reference(field.message_type)
    elif field.enum_type:
        schema = {"type": "string", "enum": [value.name for value in field.enum_type.values]}
    else:
        schema = _SCALARS[field.type]
    return {"type": "array", "items": schema} if field.is_repeated else schema


def _reachable(message: Descriptor, within: tuple[Descriptor, ...] = ()) -> Iterator[Descriptor]:
    if "$ref" in _reference(message) and message not in within:
        if not message.GetOptions().map_entry:
            yield message
        for field in message.fields:
            if field.message_type:
                yield from _reachable(field.message_type, (*within, message))


def _body(schema: Schema, description: str) -> Schema:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _operation(method: Method) -> tuple[str, Schema]:
    descriptor = method.descriptor
    responses = {
        "200": _body(_reference(descriptor.output_type), "The answer."),
        "default": _body({"$ref": "#/components/schemas/Error"}, "Why the call failed, and what to do."),
    }
    operation = _described(
        {
            "operationId": descriptor.name,
            "tags": [descriptor.containing_service.name],
            "security": [{"key": []}, {}] if method.role == Role.READER else [{"key": []}],
            "responses": responses,
        },
        descriptor.full_name,
    )
    if descriptor.name not in READ_PATHS:
        return method.path, {
            "post": operation | {"requestBody": _body(_reference(descriptor.input_type), "The request.")}
        }
    responses["304"] = {"description": "The ETag in If-None-Match is still current."}
    operation["parameters"] = [
        _described({"name": field.name, "in": "query", "schema": _field(field)}, field.full_name)
        for field in descriptor.input_type.fields
    ]
    return READ_PATHS[descriptor.name], {"get": operation}


def describe(methods: Iterable[Method]) -> Schema:
    methods = list(methods)
    ends = (
        end for method in methods for end in (method.descriptor.input_type, method.descriptor.output_type)
    )
    schemas = {
        message.name: _described(
            {
                "type": "object",
                "properties": {
                    field.name: _described(_field(field), field.full_name) for field in message.fields
                },
            },
            message.full_name,
        )
        for end in ends
        for message in _reachable(end)
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Ballotcast", "version": __version__},
        "paths": dict(map(_operation, methods)),
        "components": {
            "schemas": schemas | {"Error": _ERROR},
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }
