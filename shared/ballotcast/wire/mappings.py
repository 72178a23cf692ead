"""The mapping that comes with a file, and what the desk is told of it."""

from ballotcast.sources.mapping import SourceMapping, read_mapping
from ballotcast.v1.input_service_pb2 import File


def file_mapping(file: File) -> SourceMapping | None:
    return read_mapping(file.mapping) if file.mapping else None


def constants_clause(mapping: SourceMapping) -> str:
    given = ", ".join(f"{role} = {value[:60]!r}" for role, value in mapping.constants.items())
    return given and f", and gives every row {given}"


def mapping_notes(file: File) -> tuple[str, ...]:
    """Name a saved mapping and state its constants, since they could be wrong for this file."""
    if not (file.mapping_name and (mapping := file_mapping(file))):
        return ()
    check = ". Check that this is true of this file" if mapping.constants else ""
    return (f"The saved mapping {file.mapping_name!r} reads this file{constants_clause(mapping)}{check}.",)
