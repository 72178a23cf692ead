"""An open page or frame follows what is published, or says that it cannot."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from ballotcast.page.folder_writer import Update
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.night.site import NightSite
from ballotcast.page.pulses import Pulse
from tests.browser.conftest import file_server
from tests.browser.reading import answering_from, give, let_time_pass, state
from tests.made_up_night import bluest, made_up_night
from tests.made_up_report import campaign_run


@pytest.fixture
def opened(visit, static_page):
    """Opens a path with a clock that the test runs, and gives the page and the list of Sites behind it."""

    def open_path(path, site, **options):
        server = answering_from(site)
        page = visit(static_page + path, prepare=lambda page: (page.clock.install(), server(page)), **options)
        return page, server.sites

    return open_path


def test_a_new_version_arrives_and_the_reader_keeps_the_place_and_the_choices(opened):
    run = campaign_run().copy()
    page, sites = opened("?state=OH", campaign_run().site())
    give(page, "Georgia", "Biden")
    page.locator("#states").get_by_role("button", name="Show all 56").click()
    page.locator("#models").scroll_into_view_if_needed()

    run.forecast.editors_note.text = "A poll was corrected."
    sites.append(run.site())
    let_time_pass(page, page.get_by_text("A poll was corrected."))
    expect(page.locator("#state-table tbody tr:visible")).to_have_count(56)
    expect(page.get_by_role("heading", name="Polls of Ohio")).to_be_attached()
    expect(state(page, "Georgia")).to_have_accessible_name(re.compile("You gave it to Biden"))
    expect(page.locator("#models")).to_be_in_viewport()


@pytest.mark.parametrize(
    "fault",
    [
        lambda route: None,
        lambda route: route.abort(),
        lambda route: route.fulfill(status=502, body="Bad gateway"),
        lambda route: route.fulfill(body='<html lang="en" data-version="cut"><body>'),
    ],
    ids=["never answers", "fails", "a proxy's error", "cut short"],
)
def test_a_frame_whose_very_first_request_goes_wrong_says_so_and_recovers(visit, static_page, fault):
    server = answering_from(NightSite(made_up_night(bluest(32), counted=0), Newsroom()))
    faulty = [True]

    def prepare(page):
        def intercept(route):
            fault(route) if faulty and route.request.resource_type == "fetch" else route.fallback()

        page.clock.install()
        server(page)
        page.route("**/headline.html", intercept)

    page = visit(f"{static_page}charts/headline.html", prepare=prepare, expected="Failed to load")
    expect(page.get_by_role("heading")).to_contain_text("has won")
    let_time_pass(page, page.get_by_text("This may be out of date."))

    server.sites.append(NightSite(made_up_night(counted=0, sequence=2), Newsroom()))
    faulty.clear()
    let_time_pass(page, page.get_by_role("heading").filter(has_not_text="has won"))
    expect(page.locator("#freshness")).to_be_empty()


@pytest.mark.parametrize("path", ["index.html", "charts/headline.html"])
def test_a_page_whose_folder_has_stopped_says_so_and_one_that_was_exported_once_does_not(
    visit, tmp_path, path
):
    def write(newsroom, minutes_ago):
        site = campaign_run().site(newsroom=newsroom)
        files = [path, *(each for each in site.paths() if each.startswith(("assets/", "data/")))]
        pulse = Pulse(datetime.now(UTC) - timedelta(minutes=minutes_ago), 2020, stale_seconds=600)
        (Update({each: site.read(each) for each in files}) | pulse.update()).write(tmp_path)

    write(Newsroom(kept=True), 11)
    with file_server(tmp_path) as address:
        page = visit(address + path, prepare=lambda page: page.clock.install())
        stopped, silent = (
            page.get_by_text("This page was last known"),
            page.locator("body:has(#freshness:empty)"),
        )
        let_time_pass(page, stopped)
        assert stopped.inner_text().endswith(("EST.", "EDT."))  # as the page's other times are
        for newsroom, minutes_ago, expected in (
            (Newsroom(kept=True), 5, silent),
            (Newsroom(kept=True), 11, stopped),
            (Newsroom(), 11, silent),
        ):
            write(newsroom, minutes_ago)
            let_time_pass(page, expected)
        page.close()
