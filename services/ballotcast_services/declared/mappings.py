"""Removing a saved mapping."""

from ballotcast.v1.mapping_service_pb2 import DeleteMappingRequest
from ballotcast_services.declared.act import Field, SimpleAct, reason

DELETE_MAPPING = SimpleAct(
    "Remove this mapping?",
    "Remove a saved mapping. What was read through it stays.",
    "Remove it",
    lambda api: api.mappings.DeleteMapping,
    lambda cycle, **terms: DeleteMappingRequest(**terms),
    (
        Field("kind", "Kind", required=True, metavar="KIND", argument=True, parameter="kind"),
        Field("name", "Name", required=True, metavar="NAME", argument=True, parameter="name"),
        reason(required=False),
    ),
    cycle="none",
)
