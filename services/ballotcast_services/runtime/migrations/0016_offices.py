"""Give Runs and acts an office, and give a failed Run the reason that only its words told."""

from ballotcast.v1.run_service_pb2 import Run
from ballotcast_services.runtime.database import Connection
from ballotcast_services.runtime.migrations.batches import rewrite

_REASONS = {"cancelled by": "RUN_CANCELLED", "no model can run": "NO_MODEL", "no polls to track": "NO_POLLS"}


def _with_reason(stored: bytes) -> bytes | None:
    run = Run.FromString(stored)
    for opening, reason in _REASONS.items():
        if run.failure.startswith(opening):
            run.failure_reason = reason
            return run.SerializeToString()
    return None


async def migrate(connection: Connection) -> None:
    for table in ("runs", "acts"):  # The office is empty for the presidency, which the trackers go with.
        await connection.execute(f"ALTER TABLE forecaster.{table} ADD COLUMN office text NOT NULL DEFAULT ''")
    await rewrite(connection, "forecaster.runs", "record", _with_reason)
