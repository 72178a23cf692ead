"""Every word that a reader can meet is in a message catalogue, and every message is translated."""

import html
import json
import re

import pytest
from jinja2 import Environment

from ballotcast import pipeline
from ballotcast.backtest.record import track_record
from ballotcast.election.units import AREAS
from ballotcast.models.configuration import Configuration
from ballotcast.models.registry import MODELS
from ballotcast.page import vocabulary
from ballotcast.page.catalogues import PLACEHOLDER, read_catalogue
from ballotcast.page.error_page import absence
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.night.site import NightSite
from ballotcast.page.theme import HOME
from ballotcast.simulation.scenario import scenario
from ballotcast.v1.forecast_service_pb2 import Bulletin
from scripts.messages import TRANSLATED, messages, owners, sources
from tests.made_up import made_up_campaign
from tests.made_up_night import made_up_night
from tests.made_up_report import campaign_run, early_run, three_way_run
from tests.unit.page.reading import picture_words

OWNERS = pytest.mark.parametrize("owner", owners(), ids=lambda folder: folder.name)
WORD = re.compile(r"[^\W\d_]{2,}")
SAME_IN_EVERY_LANGUAGE = {"PNG", "SVG", "CSV", "JSON", "Ballotcast"}
KEYS = {"Escape", "Enter", "Home", "End", "Tab"}
SPOKEN = re.compile(r'\b(?:aria-label|aria-roledescription|alt|title|placeholder|data-tip)="([^"]*)"')


def readable(markup):
    """The text of some HTML, and its attributes that are shown or spoken."""
    text = re.sub(r"<(script|style).*?</\1>|<[^>]*>", " ", markup, flags=re.S)
    return html.unescape(" ".join([text, *SPOKEN.findall(markup)]))


@OWNERS
@pytest.mark.parametrize("language", TRANSLATED)
def test_every_message_is_translated_with_all_its_places(owner, language):
    catalogue = read_catalogue(HOME / f"messages/{language}.po") | read_catalogue(
        owner / f"messages/{language}.po"
    )
    used = messages(owner)
    assert [message for message in used if message[0] not in catalogue] == [], (
        "run make messages, and translate these"
    )
    for message in used:
        assert set(PLACEHOLDER.findall(catalogue[message[0]][-1])) == set(PLACEHOLDER.findall(message[-1])), (
            message
        )


@OWNERS
def test_no_template_has_a_word_outside_a_message(owner):
    for path in (path for path in sources(owner) if path.suffix in (".html", ".svg")):
        markup = "".join(
            text if kind == "data" else " " for _, kind, text in Environment().lex(path.read_text())
        )
        assert set(WORD.findall(readable(markup))) <= SAME_IN_EVERY_LANGUAGE, path


@OWNERS
def test_no_script_has_a_sentence_outside_a_message(owner):
    known = {form for message in messages(owner) for form in message}
    for path in (path for path in sources(owner) if path.suffix == ".js"):
        code = re.sub(r"(?m)^\s*(//|/?\*).*| // .*", "", path.read_text())
        for quoted, templated in re.findall(r'"((?:[^"\\\n]|\\.)*)"|`([^`]*)`', code):
            text = re.sub(r"\$\{.*?\}", "", templated) or quoted.replace("\\u2019", "\u2019")
            assert text in known or not re.match(r"[A-Z][a-z]+( \w|$)", text) or text in KEYS, (
                path.name,
                text,
            )


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """A newsroom that has reworded every message, by putting it between marks."""
    folder = tmp_path_factory.mktemp("theme")
    (folder / "messages").mkdir()
    entries = []
    for one, *many in dict.fromkeys([*messages(HOME), *messages(HOME / "night")]):
        texts = [
            json.dumps(text, ensure_ascii=False)
            for text in (one, *many, *(f"⟦{each}⟧" for each in (one, *many)))
        ]
        keys = ["msgid", "msgid_plural", "msgstr[0]", "msgstr[1]"] if many else ["msgid", "msgstr"]
        entries.append("".join(f"{key} {text}\n" for key, text in zip(keys, texts, strict=True)))
    (folder / "messages/en.po").write_text("\n".join(entries))
    return Newsroom(theme_folder=folder)


def unmarked(text):
    while (shorter := re.sub(r"⟦[^⟦⟧]*⟧", " ", text)) != text:
        text = shorter
    return set(WORD.findall(text))


def test_every_word_of_every_kind_of_file_can_be_reworded(marked):
    run = three_way_run()
    sites = [
        run.site(newsroom=marked),
        early_run().site(newsroom=marked),
        run.site(newsroom=marked, frozen=True),
        run.site(newsroom=marked, scenario=scenario(run.outlook, run.forecast, ["OH=rep", "US=1..5"])),
    ]
    paths = (
        "index.html",
        "states/UT.html",
        "states/US.html",
        "charts/headline.html",
        "charts/chance-over-time.html",
    )
    sites += [NightSite(made_up_night({"OH": "rep"}, run=run, on_air=on), marked) for on in (True, False)]
    paths += ("forecast.html", "charts/estimate.html", "charts/estimate-votes.html", "charts/headline.svg")
    pages = [site.read(path).decode() for site in sites for path in paths if path in site.paths()]
    pages += [absence(marked, "/", "/", status, Bulletin()).decode() for status in (401, 404, 503)]
    drawn = re.findall(r'"(?:tip|text|title|name|value)":("(?:[^"\\]|\\.)*")', "".join(pages))
    text = " ".join(
        [*map(readable, pages), *map(json.loads, drawn), *picture_words(sites[0], "popular-vote-over-time")]
    )

    names = " ".join(f"{each.credit} {each.dem_nominee} {each.rep_nominee}" for each in run.report.forecasts)
    pollsters = " ".join(each.poll.pollster for average in run.report.averages for each in average.polls)
    peers = " ".join(each.model for each in track_record().scores if each.role == "published")
    months = " ".join(
        name for width in marked.words.locale.months["format"].values() for name in width.values()
    )
    data = WORD.findall(f"{names} {pollsters} {peers} {months} {' '.join(AREAS)} Candidate and AM PM")
    assert unmarked(text) - SAME_IN_EVERY_LANGUAGE - set(data) == set()


def test_every_model_and_every_part_of_a_margin_is_explained():
    settings = pipeline.RunSettings(Configuration.of(), simulations=250)
    results = pipeline.run(made_up_campaign().snapshot(days_left=60), settings, MODELS)
    forecasts = [*results.forecasts, *campaign_run().report.forecasts, *early_run().report.forecasts]
    names = {part.name for each in forecasts for unit in each.units for part in unit.parts} | set(MODELS)
    assert len(names) > 20
    assert {name for name in names if not vocabulary.meaning(name, Newsroom().words)} == set()
