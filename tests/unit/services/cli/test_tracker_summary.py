"""The command's tracker beside the page's. Every poll here is made up."""

import re

import pytest

from ballotcast.page.newsroom import Newsroom
from ballotcast.page.trackers.site import TrackerSite
from ballotcast.trackers.checks import changes
from ballotcast.trackers.views import tracker_view
from ballotcast_services.cli.tracker_summary import show_tracker
from tests.made_up_trackers import matchup, tracked
from tests.unit.page.reading import words


@pytest.mark.parametrize(
    ("dem", "rep", "lead"), [(51.76, 43.14, "8.7"), (51.74, 43.06, "8.6"), (51.25, 42.55, "8.7")]
)
def test_the_page_the_command_and_the_desk_print_one_lead(capsys, dem, rep, lead):
    report = tracked("general", matchup(range(0, 120, 10)))
    for line, share in zip(report.questions[0].areas[0].lines, (dem, rep), strict=True):
        line.shares[-1] = share
    show_tracker(tracker_view(report))
    assert re.search(r"lead +\+(\S+)", capsys.readouterr().out)[1] == lead
    page = words(TrackerSite(report, Newsroom()).read("index.html"))
    assert f"by {lead} points" in page
    assert f"Ash +{lead}" in page
    assert changes(report, report)[0].printed_after == float(lead)
