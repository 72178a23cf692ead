from datetime import UTC, datetime

import pytest

from ballotcast.page.newsroom import Newsroom


@pytest.mark.parametrize(
    ("method", "arguments", "english", "spanish"),
    [
        ("day", ["2020-11-03"], "November 3, 2020", "3 de noviembre de 2020"),
        ("day", ["2020-11-03", False], "November 3", "3 de noviembre"),
        ("fieldwork", ["2020-11-01", "2020-11-01"], "Nov 1, 2020", "1 nov 2020"),
        ("fieldwork", ["2020-10-02", "2020-10-05"], "Oct 2 \u2013 5, 2020", "2\u20135 de oct de 2020"),
        ("clock", [datetime(2020, 11, 4, 2, 5, tzinfo=UTC)], "9:05 PM ET", "9:05 p.m. (hora del Este)"),
        ("number", [50_000.5, 1], "50,000.5", "50,000.5"),
        ("signed", [-1.26], "\u22121.3", "\u22121.3"),
        ("signed", [-0.04], "0.0", "0.0"),
        ("percent", [0.999], ">99%", ">99%"),
        ("lead", [-3.44], "R+3.4", "R+3.4"),
        ("lead", [0.01], "Even", "Empate"),
        ("listing", [["Ohio", "Utah", "Iowa"]], "Ohio, Utah, and Iowa", "Ohio, Utah y Iowa"),
        ("place", ["NC"], "North Carolina", "Carolina del Norte"),
        (
            "ngettext",
            ["{count} electoral vote", "{count} electoral votes", 1],
            "1 electoral vote",
            "1 voto electoral",
        ),
        (
            "ngettext",
            ["{count} electoral vote", "{count} electoral votes", 0],
            "0 electoral votes",
            "0 votos electorales",
        ),
    ],
)
def test_each_language_has_its_own_dates_numbers_and_names(method, arguments, english, spanish):
    written = [getattr(Newsroom(language=language).words, method)(*arguments) for language in ("en", "es")]
    assert [" ".join(text.split()) for text in written] == [english, spanish]


def test_a_value_that_looks_like_a_place_to_fill_is_left_alone():
    assert Newsroom().words.gettext("{new} replaces {old}", new="{old}", old="{0}") == "{old} replaces {0}"
