"""A made-up Senate's page, whose scripts must count the seats that are not up and honour the tie-break."""

import re

import pytest
from playwright.sync_api import expect

from ballotcast.wording import number, percent
from tests.browser.reading import answering_from, draw_all_charts, expect_chances, state
from tests.made_up_report import senate_report
from tests.unit.page.test_chambers import PRESIDENTIAL, RACES


@pytest.fixture(scope="module")
def site():
    return senate_report().site()


@pytest.mark.parametrize("width", [375, 1200])
def test_a_choice_in_a_states_second_race_gives_the_chance_of_control(visit, static_page, site, width):
    page = visit(static_page, width, answering_from(site))
    draw_all_charts(page)
    state(page, re.escape("Georgia (special)")).click()
    page.get_by_role("dialog").get_by_role("button", name="Dana GA-S3").click()
    run = senate_report()
    won = run.elections(run.forecast.simulations).carried("dem")
    seats = 33 + won[won[:, run.outlook.electorate.index["GA-S3"]]].sum(axis=1)
    expect_chances(page, percent((seats >= 51).mean()), percent((seats <= 50).mean()))
    expect(page.locator("#tally-status")).to_contain_text(f"{number(seats.mean())} seats to")
    assert not PRESIDENTIAL.search(page.locator("#content > main").inner_text())
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_an_even_split_goes_to_the_party_with_the_tie_break(visit, static_page, site):
    given = [f"{code}=dem" for code in RACES[:17]] + [f"{code}=rep" for code in RACES[17:]]
    page = visit(f"{static_page}?given={'&given='.join(given)}", prepare=answering_from(site))
    page.locator("#simulate").click()
    expect_chances(page, "50", "50")
    expect(page.locator("#tally-status")).to_have_text(re.compile(r"^Seats in .*: the Republican Party"))
