from io import BytesIO

import pytest
from PIL import Image

from ballotcast.page.newsroom import Newsroom
from ballotcast.wording import percent
from tests.made_up_report import campaign_run
from tests.unit.page.reading import tag

NEWSROOM = Newsroom(public_url="https://example.com/forecast")


@pytest.mark.parametrize(("served_at", "home"), [("", ""), ("/cycles/2020/", "cycles/2020/")])
@pytest.mark.parametrize(
    ("path", "address", "card"), [("index.html", "", "US"), ("states/NE-2.html", "states/NE-2.html", "NE-2")]
)
def test_each_page_has_tags_with_the_whole_address_of_its_own_card(served_at, home, path, address, card):
    site = campaign_run().site(newsroom=NEWSROOM, served_at=served_at)
    page = site.read(path)
    assert tag(page, "og:url") == f"https://example.com/forecast/{home}{address}"
    assert tag(page, "og:image").startswith(f"https://example.com/forecast/{home}cards/{card}.png?v=")
    assert Image.open(BytesIO(site.read(f"cards/{card}.png"))).size == (1200, 630)


def test_a_link_that_opens_at_a_state_has_that_states_tags():
    ohio = next(unit for unit in campaign_run().forecast.units if unit.code == "OH")
    page = campaign_run().site(newsroom=NEWSROOM).index("OH")
    assert tag(page, "og:title").startswith("Ohio")
    assert f"Biden {percent(ohio.dem_win_probability)}" in tag(page, "og:description")
