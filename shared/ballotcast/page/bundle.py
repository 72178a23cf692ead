"""The files that are the same for every page of a newsroom: scripts, styles, fonts and the chart library."""

import hashlib
from collections.abc import Callable, Mapping
from functools import cache, partial
from io import BytesIO
from pathlib import Path

import msgspec
from babel.messages.extract import extract

from ballotcast import __version__
from ballotcast.page.artwork import fades_in_the_dark
from ballotcast.page.catalogues import MessageCatalogue, forms
from ballotcast.page.converter import chart_library
from ballotcast.page.newsroom import PARTS, Newsroom
from ballotcast.page.template_environment import render
from ballotcast.page.theme import HOME

CHART_LIBRARY = "assets/vega.js"
_SOURCES = (
    "theme.*",
    "**/*.py",
    *(f"**/{name}/**/*" for name in ("assets", "messages", "scripts", "styles", "templates")),
)


def _joined(folder: Path, pattern: str) -> str:
    return "\n".join(path.read_text("utf-8") for path in sorted(folder.glob(pattern)))


def _script(newsroom: Newsroom) -> str:
    """Join the scripts in one function, so that they share names with each other alone.

    Those in `scripts/core` come first, and each part has a block of its own. They are given the wordings of the
    messages that they use, for the presidency and for a chamber. No script's message may contain `{chamber}`.
    """
    blocks = "".join(f"{{\n{_joined(part, 'scripts/*.js')}}}\n" for part in PARTS)
    source = f"{_joined(HOME, 'scripts/core/*.js')}\n{_joined(HOME, 'scripts/*.js')}\n{blocks}"
    words = newsroom.words
    used = extract("javascript", BytesIO(source.encode()), options={"parse_template_string": True})
    messages = {forms(message)[0] for _, message, _, _ in used}

    def wordings(catalogue: MessageCatalogue) -> MessageCatalogue:
        return {each: catalogue[each] for each in sorted(messages.intersection(catalogue))}

    language = {
        "messages": wordings(words.catalogue),
        "chamberMessages": wordings(words.chamber_catalogue("")),
        "locale": words.chart_locale,
        "tag": str(words.locale).replace("_", "-"),
    }
    start = f'"use strict";\nconst language = {msgspec.json.encode(language).decode()};'
    return f"(() => {{\n{start}\n{source}\nstartPage();\n}})();\n"


@cache
def _assets(newsroom: Newsroom) -> Mapping[str, bytes]:
    theme = newsroom.theme
    sheets = [
        render(newsroom, "theme.css", fingerprint=fingerprint(newsroom), logo_fades=fades_in_the_dark(theme)),
        *(_joined(each, "styles/*.css") for each in (HOME, *PARTS)),
    ]
    return {name: path.read_bytes() for name, path in theme.assets.items()} | {
        "page.css": "\n".join([*sheets, theme.styles]).encode(),
        "page.js": _script(newsroom).encode(),
    }


def asset_makers(newsroom: Newsroom, *, apart: bool) -> dict[str, Callable[[], bytes]]:
    """Give a function that makes each file under `assets/`, by its path."""
    assets = _assets(newsroom)
    return {f"assets/{name}": partial(assets.__getitem__, name) for name in assets} | {
        CHART_LIBRARY: partial(chart_library, apart=apart)
    }


@cache
def fingerprint(newsroom: Newsroom) -> str:
    """Hash all that shapes a page apart from its figures: the assets, the code, the templates and the wording."""
    digest = hashlib.sha256(
        repr((__version__, newsroom.name, newsroom.language, newsroom.public_url)).encode()
    )
    for folder in filter(None, (HOME, newsroom.theme_folder)):
        for path in sorted(path for pattern in _SOURCES for path in folder.glob(pattern) if path.is_file()):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:10]
