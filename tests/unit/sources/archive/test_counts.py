"""The archive's election night."""

import pytest

from ballotcast.election.states import STATES
from ballotcast.sources.archive.counts import night_counts
from ballotcast.sources.archive.files import Archive


@pytest.mark.archive
def test_the_night_of_2020_runs_in_order_to_the_certified_result():
    counts = night_counts(Archive.from_environment(), 2020)
    last = {count.unit: count for count in counts}
    assert [count.time for count in counts] == sorted(count.time for count in counts)
    assert set(last) == set(STATES)
    assert last["PA"].dem == pytest.approx(3_458_229, rel=0.002)
