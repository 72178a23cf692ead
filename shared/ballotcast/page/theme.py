"""A theme: the default's colours, fonts and files, with those of a newsroom's folder laid over them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from ballotcast.errors import InputError
from ballotcast.page.colours import Scheme

HOME = Path(__file__).parent
"""The page's own folder, which is laid out as a theme is."""


class Font(Struct, frozen=True, forbid_unknown_fields=True):
    regular: str = ""
    """The name of a file in `assets/`. Without one, readers get the fallback."""
    bold: str = ""
    fallback: Annotated[str, Meta(pattern=r"^[\w ,'\"-]+$")] = "sans-serif"
    """A CSS list of the fonts that a reader may have."""


class Fonts(Struct, frozen=True, forbid_unknown_fields=True):
    text: Font
    headline: Font


class _Choices(Struct, frozen=True, forbid_unknown_fields=True):
    colours: Scheme
    fonts: Fonts
    dark: Scheme | None = None
    logo: str = ""


@dataclass(frozen=True, eq=False)
class Theme:
    colours: Scheme
    dark: Scheme | None
    """For readers who ask for a dark scheme. Pictures and cards never use it."""
    fonts: Fonts
    logo: str
    assets: Mapping[str, Path]
    """Every file that the page may load, by its name under `assets/`."""
    styles: str
    """The folder's `theme.css`."""


def _toml(folder: Path) -> dict[str, Any]:
    path = folder / "theme.toml"
    return msgspec.toml.decode(path.read_text("utf-8-sig"), type=dict[str, Any]) if path.exists() else {}


def _choices(folder: Path) -> _Choices:
    default, own = _toml(HOME), _toml(folder)
    merged = default | own
    for table in ("colours", "dark", "fonts"):
        if isinstance(own.get(table), dict):
            merged[table] = default[table] | own[table]
    if "colours" in own and "dark" not in own:
        del merged["dark"]  # or readers who prefer dark pages would never see the newsroom's colours
    return msgspec.convert(merged, _Choices)


def _assets(folder: Path) -> dict[str, Path]:
    names = {path.relative_to(folder / "assets"): path for path in sorted(folder.glob("assets/**/*"))}
    return {
        name.as_posix(): path
        for name, path in names.items()
        if path.is_file() and not any(part.startswith(".") for part in name.parts)
    }


@cache
def load_theme(folder: Path | None = None) -> Theme:
    """Read a theme's folder, or the default theme. Raises `InputError` with what is wrong and where."""
    folder = folder or HOME
    if not any((folder / name).exists() for name in ("theme.toml", "theme.css", "templates", "messages")):
        raise InputError(f"{folder} is not a theme: it has no theme.toml, theme.css, templates or messages")
    try:
        choices, sheet = _choices(folder), folder / "theme.css"
        styles = sheet.read_text("utf-8-sig") if sheet.exists() else ""
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read the theme in {folder}: {error}") from error
    assets, text, headline = _assets(HOME) | _assets(folder), choices.fonts.text, choices.fonts.headline
    for name in (choices.logo, text.regular, text.bold, headline.regular, headline.bold):
        if name and name not in assets:
            raise InputError(f"{folder / 'theme.toml'} names {name}, which is not in {folder / 'assets'}")
    return Theme(choices.colours, choices.dark, choices.fonts, choices.logo, assets, styles)
