"""Small things that mislead or annoy: labels on a phone, a logo in the dark, numbers, and frames that scroll."""

from io import BytesIO

import pytest
from PIL import Image
from playwright.sync_api import expect

from ballotcast import wording
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.theme import HOME
from ballotcast.page.trackers.site import TrackerSite
from tests.browser.reading import answering_from
from tests.browser.test_access import PHONE
from tests.made_up_report import campaign_run, early_run
from tests.made_up_trackers import matchup, tracked


def test_on_a_phone_a_poll_shows_its_own_lead_and_names_its_adjustment(visit, static_page):
    report = tracked(
        "general", matchup(range(0, 118, 2)), matchup([119], dem=42, rep=49, pollster="Pollster Z")
    )
    page = visit(static_page, prepare=answering_from(TrackerSite(report, Newsroom())), **PHONE)
    row = page.get_by_role("row").filter(has_text="Pollster Z")
    lead, adjustment = row.get_by_text("Birch +7.0"), row.get_by_role("cell", name="Our adjustment:")
    expect(lead).to_be_visible()
    assert adjustment.bounding_box()["y"] > lead.bounding_box()["y"]

    page = visit(f"{static_page}?state=OH", **PHONE)
    row = page.locator("#polls-OH tbody tr").first
    expect(row.get_by_text("Dem.")).to_be_visible()
    expect(row.get_by_role("cell", name="adjusted")).to_be_visible()


@pytest.mark.parametrize("ink", ["#111", "#fff"])
def test_a_logo_of_either_shade_shows_in_the_dark(visit, static_page, tmp_path, ink):
    (tmp_path / "assets").mkdir()
    (tmp_path / "theme.toml").write_text('logo = "logo.svg"')
    mark = f'<rect x="20" y="10" width="60" height="14" fill="{ink}"/>'
    (tmp_path / "assets/logo.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="100" height="34">{mark}</svg>'
    )
    prepare = answering_from(early_run().site(newsroom=Newsroom(theme_folder=tmp_path)))
    for path, scheme in (("", "dark"), ("charts/headline.html?scheme=dark", "light")):
        page = visit(static_page + path, prepare=prepare, color_scheme=scheme)
        darkest, lightest = (
            Image.open(BytesIO(page.locator(".logo:visible").screenshot())).convert("L").getextrema()
        )
        assert lightest - darkest > 200


def test_the_spanish_scripts_write_numbers_as_the_united_states_does(visit, static_page):
    site = campaign_run().site(newsroom=Newsroom(language="es"))
    page = visit(f"{static_page}?given=PA=dem", prepare=answering_from(site))
    expect(page.locator("#tally-status")).to_contain_text("de 5,000 simulaciones")
    expect(page.locator("#votes svg.marks")).to_contain_text("0%")


def test_the_scripts_round_as_the_library_does(browser):
    values = [step / 200 for step in range(-4000, 4001)]
    language = {"locale": Newsroom().words.chart_locale, "messages": {}}
    source = (HOME / "scripts/core/words.js").read_text()
    with browser.new_page() as page:
        written = page.evaluate(
            f"([language, values]) => {{ {source}; return values.map((each) =>"
            " [number(each), number(each, 1), lead(each), percent(Math.abs(each) / 20)]) }",
            [language, values],
        )
    words = Newsroom().words
    assert written == [
        [words.number(each), words.number(each, 1), wording.lead(each), wording.percent(abs(each) / 20)]
        for each in values
    ]


@pytest.mark.parametrize("width", [320, 375, 900])
def test_no_frame_scrolls_or_sticks_out_of_its_column(visit, static_page, width):
    names = ("headline", "map", "electoral-votes", "chance-over-time", "calibration")
    addresses = [*(f"charts/{name}.html" for name in names), "index.html?given=PA=rep&embed=map"]
    frames = "".join(f'<iframe src="{each}" width="100%" height="50"></iframe>' for each in addresses)
    article = f'<!doctype html><link rel="icon" href="assets/icon.svg"><body style="margin: 0">{frames}'
    article += '<script src="assets/embed.js"></script>'
    page = visit(
        f"{static_page}article.html",
        width,
        prepare=lambda page: page.route(
            "**/article.html", lambda route: route.fulfill(body=article, content_type="text/html")
        ),
    )
    fits = """() => {
      const root = document.documentElement;
      return root.scrollHeight === root.clientHeight && root.scrollWidth === root.clientWidth;
    }"""
    assert len(page.frames) == 7
    for frame in page.frames[1:]:
        frame.frame_element().scroll_into_view_if_needed()
        frame.wait_for_function(fits)
    assert page.evaluate("document.documentElement.scrollWidth") == width
