"""A reader's scenario: naming it, taking it along, undoing it, and getting over a failure."""

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser.reading import give, settled_chance
from tests.browser.test_access import PHONE, violations
from tests.unit.page.reading import words

GIVEN = "given=FL=rep&given=NC=rep&given=PA=dem"
NAMED = "Florida and North Carolina to Trump; Pennsylvania to "


@pytest.fixture(params=["served_page", "static_page"])
def url(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desk", "phone"])
def test_a_shared_scenario_names_its_choices_on_the_first_screen(visit, static_page, device):
    for place in ("", "&state=OH", "#record"):
        page = visit(f"{static_page}?{GIVEN}{place}", **device)
        expect(page.locator("#scenario-summary")).to_contain_text("With your choices")
        expect(page.locator("#scenario").get_by_text(NAMED)).to_be_in_viewport(ratio=1)


def test_an_embed_shows_the_scenario_and_names_it(visit, url):
    page = visit(f"{url}?{GIVEN}")
    expect(page.locator("#tally-status")).to_contain_text("With your choices")
    chance = settled_chance(page)
    links = [
        page.locator(part).get_by_role("link", name="Embed").first for part in (".headline", "#map", "#votes")
    ]
    addresses = [link.evaluate("link => link.href") for link in links]
    for address, figure in zip(
        addresses, (".side-dem .big b", "#tally-dem", "#votes svg.marks"), strict=True
    ):
        page.goto(address)
        expect(page.locator(figure)).to_contain_text(chance)
        expect(page.locator("main > section:visible")).to_have_count(1)
        expect(page.locator("#chosen-places")).to_be_visible()
        expect(page.locator("#chosen-places")).to_contain_text(NAMED)
        expect(page.locator(".byline")).to_be_visible()


def test_a_served_pages_pictures_and_tables_are_the_scenarios(visit, served_page):
    page = visit(f"{served_page}?{GIVEN}")
    expect(page.locator("#tally-status")).to_contain_text("With your choices")

    def fetched(within, name):
        link = page.locator(within).get_by_role("link", name=name).first
        return httpx.get(link.evaluate("link => link.href"), timeout=120).raise_for_status()

    picture = words(fetched("#votes", "SVG").content)
    assert "Trump carries Florida" in picture
    assert settled_chance(page) in picture
    states = {row["code"]: row for row in fetched("#data", "JSON: Each model\u2019s states").json()}
    assert (states["FL"]["rep_win_probability"], states["FL"]["given"]) == (1, "FL=rep NC=rep PA=dem")
    assert httpx.get(f"{served_page}cycles/2016/charts/map.png?given=XX=dem").status_code == 400

    page.get_by_role("button", name="Back to the forecast").click()
    assert "carries" not in fetched("#votes", "SVG").text


def test_a_static_page_offers_no_picture_that_lacks_the_choices(visit, static_page):
    page = visit(f"{static_page}?{GIVEN}")
    expect(page.locator("#tally-status")).to_contain_text("With your choices")
    pictures = page.locator("#map, #votes").get_by_role("link", name="PNG")
    expect(pictures).to_have_count(0)
    expect(page.locator("#data tr").first.get_by_text("Without your choices")).to_be_visible()
    page.get_by_role("button", name="Back to the forecast").click()
    expect(pictures).to_have_count(2)


def test_a_scenario_whose_request_failed_recovers_by_itself(visit, url):
    def fail(page):
        for pattern in ("**/v1/scenario*", "**/draws.js"):
            page.route(pattern, lambda route: route.fulfill(status=503))

    page = visit(f"{url}?{GIVEN}", prepare=fail, expected="503")
    expect(page.locator("#tally-dem")).to_have_text("?")
    expect(page.get_by_role("button", name="Try now")).to_be_in_viewport()
    assert violations(page) == []
    page.unroute_all()
    expect(page.locator("#tally-status")).to_contain_text("With your choices")
    expect(page.get_by_role("button", name="Try now")).to_be_hidden()


def test_back_and_forward_change_the_page_with_the_address(visit, static_page):
    page = visit(static_page)
    chance, chooser = page.locator("#tally-dem"), page.get_by_label("A closer look at")
    forecast, first_state = chance.inner_text(), chooser.input_value()
    page.get_by_role("link", name="Map", exact=True).click()
    give(page, "Pennsylvania", "Trump")
    chooser.select_option("AK")
    if_lost = settled_chance(page)
    assert if_lost != forecast

    page.go_back()
    expect(chance).to_have_text(forecast)
    expect(chooser).to_have_value(first_state)
    expect(page.locator("#scenario")).to_be_hidden()
    page.go_forward()
    expect(chance).to_have_text(if_lost)
    expect(chooser).to_have_value("AK")


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desk", "phone"])
def test_undoing_by_keyboard_keeps_the_focus_in_view(visit, static_page, device):
    page = visit(f"{static_page}?{GIVEN}", **device)
    expect(page.locator("#tally-status")).to_contain_text("With your choices")
    page.keyboard.press("Shift")
    page.get_by_role("button", name="Undo Florida").focus()
    for left in (2, 1, 0):
        page.keyboard.press("Enter")
        expect(page.locator("#choices button")).to_have_count(left)
        settled_chance(page)
        expect(page.locator(":focus")).to_be_in_viewport()

    give(page, "Ohio", "Trump")
    settled_chance(page)
    page.locator("#record").scroll_into_view_if_needed()
    page.get_by_role("button", name="Back to the forecast").press("Enter")
    expect(page.locator("#scenario")).to_be_hidden()
    expect(page.locator(":focus")).to_be_in_viewport()
    expect(page.locator("#record")).to_be_in_viewport()
