"""How much each Run adds to the database and to a backup, early and late in 2020's campaign."""

from collections import Counter

from ballotcast.v1.run_service_pb2 import BackfillRequest
from benchmarks.measuring import scratch, separate_services, show, with_the_archive
from tests.chaos.cluster import Cluster
from tests.system import run_command

SPANS = {"April": ("2020-04-01", "2020-04-05"), "the last days": ("2020-10-24", "2020-11-02")}
_SIZES = "SELECT schemaname || '.' || relname, pg_total_relation_size(relid) FROM pg_stat_user_tables"


def _kilobytes(system: Cluster) -> Counter[str]:
    system.sql("VACUUM")
    sizes = Counter({table: size / 1000 for table, size in system.sql(_SIZES)})
    sizes["all tables"] = sizes.total()
    with scratch() as folder:
        run_command(system["api"].env, "database", "backup", folder / "backup")
        sizes["a backup"] = (folder / "backup").stat().st_size / 1000
    return sizes


def main() -> None:
    with separate_services(1, **with_the_archive()) as system, system.client(admin=True) as admin:

        def backfill(first: str, last: str) -> int:
            request = BackfillRequest(cycle=2020, first_day=first, last_day=last)
            return sum(each.HasField("run") for each in admin.runs.Backfill(request))

        empty = _kilobytes(system)
        backfill("2020-03-31", "2020-03-31")
        show(
            "the cycle's inputs, with its first Run", f"{(_kilobytes(system) - empty)['all tables']:,.0f} kB"
        )
        for span, days in SPANS.items():
            before = _kilobytes(system)
            runs = backfill(*days)
            growth = _kilobytes(system) - before
            for what, size in growth.most_common():
                if size / runs >= 10:
                    show(f"{span}: {what}", f"{size / runs:,.0f} kB a Run")
            show(f"{span}: 365 Runs", f"{growth['all tables'] / runs * 0.365:,.0f} MB")
