"""The docs' links, commands, settings, import paths and file paths all lead to something that exists."""

import pkgutil
import re
import shlex
from functools import cache
from pathlib import Path

import pytest
from typer.main import get_command

from ballotcast_services.cli.main import COMMANDS, _application
from ballotcast_services.runtime.settings import Settings

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
READ_OUTSIDE_SETTINGS = {"HOME", "MIRROR", "ARCHIVE_URL", "SECRETS_FOLDER"}


def anchors(page):
    headings = re.findall(r"^#+ (.+)", FENCED.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", FENCED.sub("", page.read_text())):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


@cache
def top_command(name):
    return get_command(_application(name)).commands[name]


def is_command(words):
    """Say whether the command, any subcommand and each option among these words exist."""
    name, *rest = words
    if name not in COMMANDS:
        return name in ("--help", "--version")
    command = top_command(name)
    while rest and hasattr(command, "commands"):
        command = command.commands.get(rest.pop(0))
    if command is None:
        return False
    options = {option for each in command.params for option in each.opts + each.secondary_opts}
    return all(word.partition("=")[0] in options | {"--help"} for word in rest if word.startswith("--"))


def unknown_commands(page):
    text = page.read_text().replace("\\\n", " ")
    inline = re.findall(r"`ballotcast\s([^`]+)`", text)
    shown = re.findall(r"^ *(?:\w+=(?:\"[^\"]*\"|\S+) )*ballotcast (.+)", text, re.MULTILINE)
    return [line for line in inline + shown if not is_command(shlex.split(line, comments=True))]


def settings_in(page):
    text = page.read_text()
    names = set(re.findall(r"\bBALLOTCAST_([A-Z_]+)", text))
    if page.name == "settings.md":
        names.update(re.findall(r"[A-Z_]+", " ".join(re.findall(r"^\| (`[^|]+)", text, re.MULTILINE))))
    return names


def unknown_settings(page):
    return settings_in(page) - {name.upper() for name in Settings.model_fields} - READ_OUTSIDE_SETTINGS


def unknown_imports(page):
    text = page.read_text()
    paths = re.findall(r"`(ballotcast(?:\.\w+)+)`", text)
    for module, names in re.findall(r"^from (ballotcast\S*) import (.+)", text, re.MULTILINE):
        paths += [f"{module}.{name}" for name in names.split(", ")]
    for path in paths:
        try:
            pkgutil.resolve_name(path)
        except (ImportError, AttributeError):
            yield path


def unknown_source_files(page):
    folders = (ROOT, ROOT / "shared/ballotcast", ROOT / "services/ballotcast_services")
    paths = re.findall(r"`(\w+/[\w/]+\.(?:py|toml|sql))`", page.read_text())
    return [path for path in paths if not any((folder / path).exists() for folder in folders)]


CHECKS = [broken_links, unknown_commands, unknown_settings, unknown_imports, unknown_source_files]


@pytest.mark.parametrize("check", CHECKS)
def test_all_that_the_docs_name_exists(check):
    assert [f"{page.relative_to(ROOT)}: {fault}" for page in PAGES for fault in check(page)] == []


def test_each_check_finds_its_fault(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# Here\n[good](#here) [bad](#there) `ballotcast runs list --held` `ballotcast runs list --hled`\n"
        "`BALLOTCAST_HOST` `BALLOTCAST_HOTS` `ballotcast.client` `ballotcast.clint` `api/log.py` `api/shlf.py`"
    )
    found = [list(check(page)) for check in CHECKS]
    assert found == [["#there"], ["runs list --hled"], ["HOTS"], ["ballotcast.clint"], ["api/shlf.py"]]


def test_every_page_that_the_source_or_the_deployment_files_name_exists():
    folders = ("shared", "services", "benchmarks", "protos", "deploy", "k8s")
    kinds = {".py", ".html", ".proto", ".toml", ".json", ".yml", ".yaml", ".conf", ".env"}
    files = [file for folder in folders for file in (ROOT / folder).rglob("*") if file.suffix in kinds]
    named = {
        link
        for file in (*files, ROOT / "docker-compose.yml")
        for link in re.findall(r"\b(docs/[\w/-]+\.md)(?:#([\w-]+))?", file.read_text("utf-8"))
    }
    assert ("docs/operators/alerts.md", "runheld") in named
    assert [
        (page, anchor)
        for page, anchor in named
        if not (ROOT / page).exists() or (anchor and anchor not in anchors(ROOT / page))
    ] == []


def test_every_setting_is_documented():
    assert {name.upper() for name in Settings.model_fields} <= settings_in(
        ROOT / "docs/operators/settings.md"
    )
