import re
from io import BytesIO

import pytest
from PIL import Image

from ballotcast.election.units import NAME_OF
from ballotcast.errors import InputError
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.night.site import NightSite
from ballotcast.page.theme import HOME
from ballotcast.page.trackers.site import TrackerSite
from ballotcast.runs.products import FORECAST, product_named
from tests.made_up_night import made_up_night
from tests.made_up_report import early_run
from tests.made_up_trackers import matchup, tracked
from tests.unit.page.reading import picture_words, words

EXAMPLE = Newsroom("The Daily Example", theme_folder=HOME / "themes/example")


def themed(folder, files, **options):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return early_run().site(newsroom=Newsroom(theme_folder=folder, **options))


def test_the_example_reaches_the_page_the_frames_the_pictures_and_the_cards():
    site = early_run().site(newsroom=EXAMPLE)
    assert "The race for the White House" in words(site.index())
    assert "The battleground" in words(site.read("charts/map.html"))
    assert b"assets/logo.svg" in site.read("charts/map.html")
    styles = site.read("assets/page.css").decode()
    assert "--dem: #00607a" in styles
    assert "prefers-color-scheme" not in styles
    assert {f"assets/{name}" for name in re.findall(r'url\("([^?]+)', styles)} <= set(site.paths())
    picture = site.read("charts/map.svg").decode()
    assert all(each in picture for each in ("#00607a", "Oswald", "Bitter", "data:image/png"))
    assert "var(" not in picture
    for path in ("charts/map.png", "cards/OH.png"):
        assert Image.open(BytesIO(site.read(path))).convert("RGB").getpixel((2, 2)) == (0xFF, 0xF0, 0xDC)


def test_a_theme_needs_only_what_it_changes_and_can_extend_any_template(tmp_path):
    frame = '{% extends "default/frame.html" %}{% block content %}{{ super() }}<p>Ours</p>{% endblock %}'
    site = themed(tmp_path, {"theme.toml": '\ufeff[dark]\ndem = "#abc"', "templates/frame.html": frame})
    assert re.search("Who is ahead.* Ours", words(site.read("charts/map.html")))
    assert re.search(
        r"--dem: #1c5fa8.*prefers-color-scheme.*--dem: #abc", site.read("assets/page.css").decode(), re.S
    )


def test_a_rewording_stays_text_in_pages_scripts_and_pictures(tmp_path):
    entries = (
        'msgid "Even"\nmsgstr "<Level> \\" \'"\n\nmsgid "The popular vote"\nmsgstr "<b>Votes</b> & 100%"\n'
    )
    site = themed(tmp_path, {"messages/en.po": entries})
    assert "<b>Votes</b> & 100%" in words(site.read("charts/popular-vote-over-time.html"))
    assert {"<b>Votes</b> & 100%", "<Level> \" '"} <= set(picture_words(site, "popular-vote-over-time"))
    assert b'"Even":["<Level>' in site.read("assets/page.js")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("notes.txt", "", "is not a theme"),
        ("theme.toml", '[colours]\ndem = "blue; }"', r"colours\.dem"),
        ("theme.toml", '[colors]\ndem = "#000"', "unknown field `colors`"),
        ("theme.toml", "[colours", "cannot read the theme"),
        ("theme.toml", 'logo = "../lost.svg"', "lost.svg, which is not in"),
        ("templates/header.html", "\n{% if %}", "header.html, line 2"),
        ("messages/en.po", 'msgid "{name} wins"\nmsgstr "{who} wins"', r"line 1: .* has no \{who\}"),
        ("messages/en.po", "Map = Atlas", "must be a .po file"),
    ],
)
def test_a_mistake_in_a_theme_is_named(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        themed(tmp_path, {name: text})


def test_the_names_that_a_themes_own_templates_use_stay_the_same(tmp_path):
    files = {
        "templates/map.svg": "<svg>Ours is {{ width }} by {{ height }}, {{ text }}, {{ shapes|length }}</svg>",
        "templates/sections/states.html": "First is {{ view.codes_by_name[0] }}.",
        "templates/sections/movement.html": "<p>It moved {{ changes.subject.short }}.</p>",
    }
    site = themed(tmp_path, files)
    assert "Ours is 1020 by 610, 13, 56" in words(site.read("charts/map.html"))
    assert "It moved the Democrat. First is AL." in words(site.index())


def test_a_themes_tracker_templates_have_the_question_as_subject(tmp_path):
    (tmp_path / "templates/trackers").mkdir(parents=True)
    (tmp_path / "templates/trackers/page.html").write_text(
        "{{ subject.code|place }}: {{ subject.net(subject.today)|signed }} {{ beside }}"
    )
    report = tracked("general", matchup(range(0, 120, 4), unit="ME-2"))
    site = TrackerSite(report, Newsroom(theme_folder=tmp_path), beside=[product_named("general"), FORECAST])
    assert words(site.read("index.html")) == f"{NAME_OF['ME-2']}: +3.0 ['general', '']"


def test_a_themes_page_for_the_night_can_write_the_percent_counted_either_way(tmp_path):
    (tmp_path / "templates/night").mkdir(parents=True)
    (tmp_path / "templates/night/page.html").write_text(
        "{{ percent_in_text(41.2, words) }} {{ 41.2|percent_counted }}"
    )
    assert NightSite(made_up_night(), Newsroom(theme_folder=tmp_path)).index() == b"41% 41%"
