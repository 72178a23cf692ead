"""Election night's page in a browser: who can use it, and how an open one follows a folder and a live desk."""

from datetime import UTC, datetime, timedelta

import httpx
import pytest
from playwright.sync_api import expect

from ballotcast.page.newsroom import Newsroom
from ballotcast.page.night.folder import NightFolder
from ballotcast.page.night.site import NightSite
from ballotcast.page.pulses import read_pulse
from ballotcast.page.theme import HOME
from ballotcast.v1 import night_pb2 as pb
from ballotcast.v1.forecast_service_pb2 import Call
from ballotcast.v1.run_service_pb2 import GetRunRequest, RetractCallRequest, StartRunRequest
from tests.browser.conftest import file_server
from tests.browser.reading import answering_from, let_time_pass
from tests.browser.test_access import OVERLAPS, PHONE, violations
from tests.folders import running
from tests.made_up_counts import count_of, every_state
from tests.made_up_night import LATE, bluest, made_up_night, retract
from tests.made_up_report import early_run, three_way_run
from tests.system import environment, eventually, up

CALLS = {"CA": "dem", "TX": "rep"}


@pytest.mark.parametrize(
    ("run", "newsroom", "on_air", "device"),
    [
        (three_way_run, Newsroom(), True, {}),
        (early_run, Newsroom(language="es"), True, PHONE | {"color_scheme": "dark"}),
        (three_way_run, Newsroom("The Daily Example", theme_folder=HOME / "themes/example"), False, PHONE),
    ],
    ids=[
        "desk",
        "no nominees, in Spanish, in the dark, on a phone",
        "the example theme with the estimate off",
    ],
)
def test_it_passes_axe_fits_and_has_no_labels_that_overlap(visit, static_page, run, newsroom, on_air, device):
    night = made_up_night(CALLS | {"UT": "Candidate C"}, run=run(), on_air=on_air)
    retract(night, "PA", "dem", (4, 1), "A made-up note.").rehearsal = not on_air
    page = visit(static_page, prepare=answering_from(NightSite(night, newsroom)), **device)
    for path in ("index.html", "states/PA.html", "charts/estimate.html"):
        page.goto(static_page + path)
        assert page.evaluate("document.documentElement.scrollWidth") == device.get("width", 1200), path
        assert page.evaluate(OVERLAPS) == []
        assert violations(page) == []


def test_the_keyboard_reads_the_course_and_keeps_its_place_through_a_change(visit, static_page):
    server = answering_from(NightSite(made_up_night(CALLS), Newsroom()))
    page = visit(static_page, prepare=lambda page: (page.clock.install(), server(page)))
    chart = page.get_by_role("application").first
    chart.focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#tip")).to_contain_text("November 3, 2020, 7:00")
    page.locator("#text-estimate-chance").evaluate("details => details.open = true")

    server.sites.append(NightSite(made_up_night({"CA": "dem"}, counted=80, sequence=2), Newsroom()))
    let_time_pass(page, page.get_by_role("heading", name="and Trump has 0"))
    expect(chart).to_be_focused()
    expect(page.locator("#spoken")).to_have_text("Biden has 55 electoral votes, and Trump has 0")
    expect(page.locator("#text-estimate-chance tr")).to_have_count(3)
    page.keyboard.press("End")
    expect(page.locator("#tip")).to_contain_text("November 4, 2020, 2:00")
    page.locator("#map-TX").focus()
    page.keyboard.press("Enter")
    expect(page.locator(".status")).to_have_text("Not called")


def test_an_open_page_never_goes_back_and_says_so_if_it_is_only_given_the_past(visit, static_page):
    server = answering_from(NightSite(made_up_night({"CA": "dem"}, counted=80, sequence=2), Newsroom()))
    page = visit(static_page, prepare=lambda page: (page.clock.install(), server(page)))
    server.sites.append(NightSite(made_up_night(CALLS), Newsroom()))
    let_time_pass(page, page.get_by_text("This may be out of date."))
    expect(page.locator('[data-called="rep"]')).to_have_text("0")


@pytest.mark.parametrize("calls", [CALLS, bluest(56)], ids=["early", "when all is called"])
def test_a_static_page_says_when_its_folder_is_no_longer_kept_whatever_the_readers_clock_says(
    visit, tmp_path, calls
):
    folder, site = NightFolder(tmp_path), NightSite(made_up_night(calls, counted=0), Newsroom(), kept=True)
    folder.show(site, datetime.now(UTC) - timedelta(minutes=5))
    with file_server(tmp_path) as address:
        page = visit(address, prepare=lambda page: page.clock.install(time=datetime(2001, 1, 1, tzinfo=UTC)))
        let_time_pass(page, page.get_by_text("last known to be current"))
        folder.show(site, datetime.now(UTC))
        let_time_pass(page, page.locator("body:has(#freshness:empty)"))
        let_time_pass(page, page.get_by_text("last known to be current"))
        page.close()


def test_a_final_night_is_never_out_of_date(visit, tmp_path):
    folder, night, long_ago = (
        NightFolder(tmp_path),
        made_up_night(CALLS),
        datetime.now(UTC) - timedelta(days=5),
    )
    folder.show(NightSite(night, Newsroom(), kept=True), long_ago)
    with file_server(tmp_path) as address:
        page = visit(address, prepare=lambda page: page.clock.install())
        let_time_pass(page, page.get_by_text("last known to be current"))
        night.final_time.FromDatetime(LATE)
        night.sequence += 1
        folder.show(NightSite(night, Newsroom(), kept=True), long_ago)
        let_time_pass(page, page.locator("body:has(#freshness:empty)"))
        expect(page.locator(".notice")).to_contain_text("Final.")
        page.close()


def keeping(home, folder, *options):
    return running(environment(home), "night", "export", "--out", folder, *options)


def test_served_and_static_pages_follow_counts_a_retraction_the_switch_and_a_restart(visit, tmp_path):
    home, folder = tmp_path / "home", tmp_path / "site"

    def all_say(selector, text):
        for page in pages:
            expect(page.locator(selector)).to_contain_text(text, timeout=90_000)

    def switch(on):
        editor.runs.ChangeNight(pb.ChangeNightRequest(estimate_on_air=on))

    with keeping(home, folder), file_server(folder) as static:
        with up(home, workers=1, automatic=False) as desk, desk.admin() as editor:
            run = editor.run(StartRunRequest())
            final = editor.runs.FreezeRun(GetRunRequest(run_id=run.id)).forecast
            eventually(lambda: (folder / "forecast.html").exists() and read_pulse(folder).sequence, 180)
            pages = [
                visit(static, expected="404"),
                visit(desk.page, prepare=lambda page: page.set_default_timeout(180_000), **PHONE),
            ]
            all_say("h1", "Waiting for the first results")

            editor.runs.AddCounts(pb.AddCountsRequest(counts=every_state(final, 1, 40)))
            editor.runs.CallUnits(pb.CallUnitsRequest(calls=[Call(unit="PA", party="rep")], confirmed=True))
            all_say("h1", "Trump has 20 electoral votes")
            all_say('[data-row="OH"]', "40%")
            assert [page.locator("#estimate").count() for page in pages] == [0, 0]
            switch(True)
            all_say("#estimate", "Chance of winning")

            editor.runs.RetractCall(RetractCallRequest(unit="PA", reason="Called in error"))
            switch(False)
            all_say("h1", "Votes are being counted")
            all_say("#data", "We are not showing an estimate just now")
            all_say("main", "we retracted our call of Pennsylvania for Trump")
            assert [page.locator(".needle, .course").count() for page in pages] == [0, 0]
            served = httpx.get(
                f"{desk.page}cycles/2016/charts/estimate-chance.svg", trust_env=False, timeout=90
            )
            assert "We are not showing" in served.text
            eventually(lambda: "We are not showing" in (folder / "charts/estimate-chance.svg").read_text())
            pages.pop().close()

        with up(home, workers=1, automatic=False) as desk, desk.admin() as editor:
            editor.runs.AddCounts(pb.AddCountsRequest(counts=[count_of(final, "OH", 5, 70)]))
            all_say('[data-row="OH"]', "70%")

            editor.runs.StartRehearsal(GetRunRequest(run_id=run.id))
            practice = tmp_path / "practice" / "index.html"
            with keeping(home, practice.parent, "--rehearsal"):
                eventually(practice.exists, 120)
            assert "Rehearsal." in practice.read_text()
            assert "Rehearsal" not in (folder / "index.html").read_text()

            desk.command("night", "thaw")
            all_say(".kicker", "2016 presidential forecast")
            eventually(lambda: not (folder / "exports/counts.csv").exists())
            assert "electoral votes not called" not in (folder / "charts/estimate.html").read_text()
            pages.pop().close()
