"""The page as the command line writes it, with a newsroom's settings."""

import json

import pytest

from ballotcast.page.theme import HOME
from tests.system import environment, run_command
from tests.unit.page.reading import tag, words

pytestmark = pytest.mark.slow


def test_a_scenario_is_written_with_its_conditions_in_the_newsrooms_language_and_theme(tmp_path):
    settings = {"language": "es", "theme": HOME / "themes/example", "public_url": "https://example.com/si"}
    given = ("--given", "pa=R", "--given", "UT=mcmullin")
    command = (
        "scenario",
        "--in-process",
        "--simulations",
        5000,
        *given,
        "--json",
        "--out",
        tmp_path / "site",
    )
    answer = json.loads(run_command(environment(tmp_path / "home", **settings), *command).stdout)
    page = (tmp_path / "site/index.html").read_bytes()
    assert "Estas cifras suponen que Trump gana en Pensilvania y McMullin gana en Utah." in words(page)
    assert f"Demócrata {100 * answer['dem_win_probability']:.0f}% probabilidad de ganar" in words(page)
    assert "La carrera por la Casa Blanca" in words(page)
    assert tag(page, "og:url") == "https://example.com/si/"


def test_a_mistake_in_the_theme_is_named_and_nothing_is_written(tmp_path):
    (tmp_path / "theme.toml").write_text('[colours]\ndem = "navy"')
    env = environment(tmp_path / "home", theme=tmp_path)
    done = run_command(
        env, "forecast", "--in-process", "--simulations", 250, "--out", tmp_path / "site", succeeds=False
    )
    assert "colours.dem" in done.stderr
    assert not (tmp_path / "site").exists()
