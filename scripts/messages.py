"""`make messages`: bring each catalogue up to date with the messages that its code, templates and scripts use.

A folder that has `messages/es.po` owns the messages of the files under it, unless a folder nearer to them has one.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_file
from babel.messages.pofile import read_po, write_po

from ballotcast.election.units import NAME_OF
from ballotcast.page.catalogues import forms
from ballotcast.page.theme import HOME
from ballotcast.page.words import LOCALES

ROOT = Path(__file__).parents[1]
TRANSLATED = [language for language in LOCALES if language != "en"]
_JINJA = "jinja2.ext:babel_extract"
_METHODS = {".py": "python", ".js": "javascript", ".html": _JINJA, ".svg": _JINJA}
_KEYWORDS = DEFAULT_KEYWORDS | {"NN_": (1, 2)}
_OPTIONS = {"parse_template_string": True, "silent": "false"}
_HEADER = """# Model-translated from the English: no native speaker has reviewed it.
# `make messages` adds and removes the entries. Keep each {name} as it is."""


def owners() -> list[Path]:
    found = (
        path.parents[1] for top in ("shared", "services") for path in (ROOT / top).rglob("messages/es.po")
    )
    return sorted(folder for folder in found if "themes" not in folder.relative_to(ROOT).parts)


def sources(owner: Path) -> Iterator[Path]:
    others = [owner / "assets", owner / "themes", *(each for each in owners() if owner in each.parents)]
    for path in sorted(owner.rglob("*")):
        if path.suffix in _METHODS and not any(path.is_relative_to(other) for other in others):
            yield path


def messages(owner: Path) -> list[tuple[str, ...]]:
    """List each message that the folder uses, with its plural if it has one."""
    used = [
        forms(message)[:2]
        for path in sources(owner)
        for _, message, _, _ in extract_from_file(_METHODS[path.suffix], path, _KEYWORDS, options=_OPTIONS)
    ]
    return list(dict.fromkeys([*used, *((name,) for name in NAME_OF.values() if owner == HOME)]))


def update(owner: Path, language: str) -> int:
    """Rewrite one catalogue, and count the entries that still need a translation."""
    path = owner / "messages" / f"{language}.po"
    with path.open("rb") as file:
        known = {forms(entry.id): entry.string for entry in read_po(file)}
    catalogue = Catalog()
    for message in messages(owner):
        key = message if len(message) > 1 else message[0]
        catalogue.add(key, known.get(message) or (("", "") if len(message) > 1 else "")).flags.clear()
    with path.open("wb") as file:
        file.write(f'{_HEADER}\nmsgid ""\nmsgstr ""\n"Language: {language}\\n"\n'.encode())
        file.write(
            b'"Content-Type: text/plain; charset=utf-8\\n"\n"Plural-Forms: nplurals=2; plural=(n != 1);\\n"\n\n'
        )
        write_po(file, catalogue, width=0, no_location=True, omit_header=True)
    return sum(not all(forms(entry.string)) for entry in catalogue if entry.id)


if __name__ == "__main__":
    for each in [Path(name).resolve() for name in sys.argv[1:]] or owners():
        for code in TRANSLATED:
            print(f"{each.relative_to(ROOT)}/messages/{code}.po: {update(each, code)} to translate")
