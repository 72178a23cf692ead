"""A theme's fonts and logo, in the forms that pictures and cards need."""

import re
from base64 import b64encode
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageFont

from ballotcast.errors import InputError
from ballotcast.page.colours import contrast
from ballotcast.page.converter import convert
from ballotcast.page.theme import HOME, Font, Theme, load_theme

_LEAST_CONTRAST = 3
"""WCAG's, for graphics."""
_MOST_LOST = 0.05
_SPARE_FONT = "Liberation Sans"


@dataclass(frozen=True)
class Logo:
    image: Image.Image
    address: str
    """The same image, as a `data:` address."""


def _with_spare_font(svg: bytes) -> bytes:
    """End each list of fonts with one that vl-convert has, since it leaves out any text whose font it lacks."""

    def extended(css: str) -> str:
        return re.sub(r"font-family\s*:[^;}!]*[^;}!\s]", rf"\g<0>, {_SPARE_FONT}", css)

    root = ElementTree.fromstring(svg)
    for element in root.iter():
        if families := element.get("font-family"):
            element.set("font-family", f"{families}, {_SPARE_FONT}")
        if style := element.get("style"):
            element.set("style", extended(style))
        if element.tag.endswith("}style"):
            element.text = extended(element.text or "")
    root.attrib.setdefault("font-family", _SPARE_FONT)
    return ElementTree.tostring(root)


@cache
def logo(theme: Theme) -> Logo | None:
    if not theme.logo:
        return None
    path = theme.assets[theme.logo]
    try:
        content = path.read_bytes()
        if path.suffix.lower() == ".svg":
            content = convert("png", _with_spare_font(content), apart=False)
        image = Image.open(BytesIO(content)).convert("RGBA")
    except (OSError, ValueError, RuntimeError, ElementTree.ParseError) as error:
        raise InputError(
            f"cannot read the logo {path}, which must be an SVG, PNG or JPEG: {error}"
        ) from error
    image.thumbnail((960, 160))
    image.save(png := BytesIO(), "PNG")
    return Logo(image, f"data:image/png;base64,{b64encode(png.getvalue()).decode()}")


def fades_in_the_dark(theme: Theme) -> bool:
    """Tell whether enough of the logo to matter would be lost against the dark scheme's paper."""
    if not (theme.dark and (mark := logo(theme))):
        return False
    pixels = np.asarray(mark.image).reshape(-1, 4)
    colours, counts = np.unique(pixels[pixels[:, 3] >= 128, :3] & 0xF8, axis=0, return_counts=True)
    faint = [contrast(f"#{each.tobytes().hex()}", theme.dark.paper) < _LEAST_CONTRAST for each in colours]
    return bool(counts[faint].sum() > _MOST_LOST * counts.sum())


@cache
def typeface(theme: Theme, font: Font, size: int, *, bold: bool = False) -> ImageFont.FreeTypeFont:
    """Open one of the theme's fonts at a size in pixels. The default's text stands in for one with no file."""
    name = (bold and font.bold) or font.regular or load_theme().fonts.text.regular
    try:
        face = ImageFont.truetype(theme.assets[name], size, layout_engine=ImageFont.Layout.BASIC)
    except OSError as error:
        raise InputError(f"cannot read the font {theme.assets[name]}: {error}") from error
    try:
        axes = face.get_variation_axes()
    except OSError:  # the font has one weight
        return face
    weight = 700 if bold else 400
    face.set_variation_by_axes(
        [weight if axis["name"] == b"Weight" else axis["default"] or 0 for axis in axes]
    )
    return face


def _own_files(theme: Theme, font: Font) -> list[Path]:
    """List the font's files that the newsroom brought. The default's are for browsers only."""
    paths = [theme.assets[name] for name in (font.regular, font.bold) if name]
    return [path for path in paths if path.parent != HOME / "assets"]


@cache
def _unpacked(theme: Theme) -> tuple[TemporaryDirectory[str], dict[Path, str]]:
    """Copy the newsroom's fonts as plain OpenType, since vl-convert reads no WOFF, and give each one's family."""
    from fontTools.ttLib import TTFont

    folder, families = TemporaryDirectory(prefix="ballotcast-fonts-"), {}
    for path in _own_files(theme, theme.fonts.text) + _own_files(theme, theme.fonts.headline):
        font = TTFont(path, recalcBBoxes=False)
        font.flavor = None
        font.save(Path(folder.name, f"{path.stem}.otf"))
        families[path] = font["name"].getDebugName(16) or font["name"].getDebugName(1)
    return folder, families


def font_folder(theme: Theme) -> str:
    """Give the folder of the newsroom's own fonts for `convert`, or nothing if it has none."""
    own = _own_files(theme, theme.fonts.text) or _own_files(theme, theme.fonts.headline)
    return _unpacked(theme)[0].name if own else ""


def font_list(theme: Theme, font: Font) -> str:
    """Give the families that a picture's text asks for, best first."""
    families = [f"'{_unpacked(theme)[1][path]}'" for path in _own_files(theme, font)[:1]]
    return ", ".join([*families, font.fallback.replace('"', "'"), _SPARE_FONT])


def lines(text: str, face: ImageFont.FreeTypeFont, width: float) -> list[str]:
    """Break text at its spaces into lines of at most so many pixels. A longer word has a line to itself."""
    if face.getlength(text) <= width:
        return [text]
    broken: list[str] = []
    for word in text.split(" "):
        if broken and face.getlength(f"{broken[-1]} {word}") <= width:
            broken[-1] += f" {word}"
        else:
            broken.append(word)
    return broken
