"""Whose page it is: the name, language, theme and address that everything for readers is made with."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ballotcast.errors import InputError
from ballotcast.page.catalogues import read_catalogue
from ballotcast.page.theme import HOME, Theme, load_theme
from ballotcast.page.words import LOCALES, Words

PARTS = tuple(
    path
    for path in sorted(HOME.iterdir())
    if (path / "__init__.py").exists() and (path / "templates").is_dir()
)
"""The packages under the page that bring their own templates, scripts, styles and messages."""


@dataclass(frozen=True)
class Newsroom:
    name: str = "Ballotcast"
    language: str = "en"
    theme_folder: Path | None = None
    public_url: str = ""
    """The page's address. Other sites can show a card only if they are given its whole address."""
    guests: tuple[Path, ...] = ()
    """Folders outside the page's package that have `templates/` and `messages/`, as the console does."""
    kept: bool = False
    """Whether a command keeps the pages current in a folder. They then say so if that folder's pulse stops."""

    def __post_init__(self) -> None:
        if self.language not in LOCALES:
            raise InputError(f"the page has no language {self.language!r}: choose from {', '.join(LOCALES)}")

    @property
    def theme(self) -> Theme:
        return load_theme(self.theme_folder)

    @property
    def words(self) -> Words:
        return _words(self.language, (*self.guests, *PARTS, HOME, self.theme_folder))

    def url(self, address: str) -> str:
        """Give the whole address of something under the page's, or nothing if the page's is not known."""
        return self.public_url and f"{self.public_url.removesuffix('index.html').rstrip('/')}/{address}"


@cache
def _words(language: str, folders: tuple[Path | None, ...]) -> Words:
    """Join the folders' catalogues. A later one rewords an earlier one."""
    paths = (folder / "messages" / f"{language}.po" for folder in folders if folder)
    catalogues = [read_catalogue(path) for path in paths if path.exists()]
    return Words(language, {message: wording for each in catalogues for message, wording in each.items()})
