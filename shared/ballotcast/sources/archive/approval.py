"""National approval of each president, from 1937."""

import pandas as pd

from ballotcast.election.cycles import built_in_cycle
from ballotcast.election.states import NATION
from ballotcast.inputs.impossible import MAX_APPROVAL_TOTAL
from ballotcast.inputs.kinds import APPROVAL, Approval
from ballotcast.sources.archive.files import Archive, parsed_once
from ballotcast.sources.kinds.approval import read_approval
from ballotcast.sources.reading import ReadOptions

TO_2025 = "lorenzo-ruffino/approval_rate_usa_president/historical_approval_polls.csv"
FROM_2025 = "davidmold/spockpoll/president.csv"


@parsed_once
def approval(archive: Archive) -> Approval:
    """Return every national approval poll, with the further column `president`."""
    rows = pd.concat([_to_2025(archive), _from_2025(archive)], ignore_index=True).assign(unit=NATION)
    rows = APPROVAL.check(rows[rows["approve"] + rows["disapprove"] <= MAX_APPROVAL_TOTAL])
    rows = rows.drop_duplicates(list(APPROVAL.key))
    return APPROVAL.type(APPROVAL.conform(rows).assign(president=rows["president"].to_numpy()))


def _to_2025(archive: Archive) -> pd.DataFrame:
    source = archive.read_csv(TO_2025, parse_dates=["poll_start", "poll_end"])
    return source.assign(
        pollster=source["polling_institute"].fillna("").replace("Gallup Organization", "Gallup"),
        start_date=source["poll_start"],
        end_date=source["poll_end"],
        released=source["poll_end"] + pd.Timedelta(days=1),
        approve=source["approval"],
        disapprove=source["disapproval"],
    )


def _from_2025(archive: Archive) -> pd.DataFrame:
    cycle = built_in_cycle(2028)
    return read_approval(archive.read(FROM_2025), cycle, ReadOptions()).rows.assign(president=cycle.president)
