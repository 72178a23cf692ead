"""How one source is read, as the desk says it in a TOML file. docs/data/mappings.md has the format."""

from datetime import date, datetime, time

import msgspec

from ballotcast.errors import InputError, LimitError, Reason

IGNORE, SHARE = "ignore", "share"
MAX_MAPPING_BYTES = 1_000_000


class MappingNeededError(InputError):
    """The file does not settle what its columns mean, so the desk must."""

    reason = Reason.MAPPING_NEEDED

    def __init__(self, message: str = "", *, hint: str = "") -> None:
        super().__init__(
            message,
            hint=hint
            or "give or correct a mapping with --mapping FILE; `ballotcast mappings propose` writes one",
        )


class FileFacts(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    day_first: bool | None = None
    sheet: str = ""
    """The worksheet, where several have the headings."""
    rows: str = ""
    """In JSON, the keys that lead to the rows, such as "polls.answers"."""


class SourceMapping(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    columns: dict[str, str] = {}
    """Each heading's role. A heading that is left out is ignored."""
    constants: dict[str, str] = {}
    """By role, what every row would hold in a column that the file lacks."""
    labels: dict[str, list[str]] = {}
    """By heading, the cells whose rows are kept."""
    replace: dict[str, dict[str, str]] = {}
    """By heading, what to read in place of some of its cells."""
    names: dict[str, str] = {}
    """By heading, the candidate whose share a column gives, where the heading does not say."""
    file: FileFacts = FileFacts()


def read_mapping(text: str | bytes) -> SourceMapping:
    """Read a mapping's TOML. Its roles are checked when a file is read through it."""
    if len(text) > MAX_MAPPING_BYTES:
        raise LimitError(
            f"the mapping is larger than {MAX_MAPPING_BYTES // 10**6} MB: is it the data's file?"
        )
    try:
        tables = msgspec.toml.decode(text.decode("utf-8-sig") if isinstance(text, bytes) else text)
        labels = tables.get("labels")
        if isinstance(labels, dict):  # one label needs no brackets
            tables["labels"] = {
                key: kept if isinstance(kept, list) else [kept] for key, kept in labels.items()
            }
        cells = {name: table if name == "file" else _as_cells(table) for name, table in tables.items()}
        mapping = msgspec.convert(cells, SourceMapping)
    except UnicodeDecodeError as error:
        raise InputError("the mapping cannot be read: save it as plain text, in UTF-8") from error
    except (msgspec.MsgspecError, RecursionError) as error:
        raise InputError(
            f"the mapping cannot be read ({error}): its tables are [columns], [constants], [labels], "
            '[replace.HEADING], [names] and [file], with lines like "Field dates" = "dates"'
        ) from error
    if not mapping.columns:
        raise InputError('the mapping names no column: under [columns], write each like "Firm" = "pollster"')
    return mapping


def write_mapping(mapping: SourceMapping) -> str:
    tables = {name: table for name, table in msgspec.to_builtins(mapping).items() if table}
    return msgspec.toml.encode(tables).decode()


def _as_cells(value: object) -> object:
    """Turn TOML's numbers, flags and dates into the text that a file's cell would hold."""
    if isinstance(value, dict):
        return {key: _as_cells(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_as_cells, value))
    return value.isoformat() if isinstance(value, date | datetime | time) else str(value)
