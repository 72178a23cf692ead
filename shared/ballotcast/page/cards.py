"""The picture that other sites show beside a shared link. Pillow draws it, since a static site needs dozens."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from io import BytesIO
from typing import TypeAlias

from PIL import Image, ImageColor, ImageDraw

from ballotcast.page import artwork
from ballotcast.page.colours import mix
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.theme import Font, Theme

WIDTH, HEIGHT = 1200, 630
_EDGE = 64
_INSIDE = WIDTH - 2 * _EDGE
_ART = (740, 120, WIDTH - _EDGE, 510)
_SMOOTHING = 3
"""Pillow's polygons have jagged edges, so they are drawn so many times larger and then reduced."""

Ring: TypeAlias = Sequence[tuple[float, float]]
Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, width and height, in pixels."""


@dataclass(frozen=True)
class Figure:
    label: str
    value: str
    colour: str
    """One of the colours in `palette`."""
    share: float
    """How much of the bar it fills, from 0 to 1."""


@dataclass(frozen=True)
class Card:
    kicker: str
    title: str
    figures: Sequence[Figure]
    """Up to four."""
    stamp: str
    """Its date, and whatever else it must say of itself away from the page."""
    shapes: Sequence[tuple[Ring, str]] = ()
    """Polygons at any scale, each with its colour, to draw beside the words."""
    warning: str = ""
    """A few words without which the figures would mislead."""


@cache
def _colours(theme: Theme) -> Mapping[str, str]:
    return {f"var(--{name})": colour for name, colour in theme.colours.variables().items()}


@cache
def _palette(theme: Theme) -> Image.Image:
    """Gather the colours that a card can have. With these alone, its PNG is several times smaller and quicker."""
    scheme, logo = theme.colours, artwork.logo(theme)
    inks = (scheme.ink, scheme.muted, scheme.dem, scheme.rep, scheme.other, scheme.average)
    edges = [mix(ink, scheme.paper, step / 16) for ink in inks for step in range(1, 16)]
    colours = [
        level for colour in (*scheme.variables().values(), *edges) for level in ImageColor.getrgb(colour)
    ]
    palette = Image.new("P", (1, 1))
    palette.putpalette(colours + ((logo and logo.image.convert("RGB").quantize(96).getpalette()) or []))
    return palette


@lru_cache(64)
def _lettering(
    theme: Theme, font: Font, text: str, width: int, height: int, size: int, bold: bool
) -> Image.Image:
    """Draw text as a stencil. It is cached, since a site's cards have most of their words in common."""
    for pixels in range(size, 11, -2):
        face = artwork.typeface(theme, font, pixels, bold=bold)
        lines = artwork.lines(text, face, width)
        if 1.12 * pixels * len(lines) <= height and all(face.getlength(line) <= width for line in lines):
            break
    stencil = Image.new("L", (width, round((1.12 * len(lines) + 0.2) * pixels)))
    for row, line in enumerate(lines):
        ImageDraw.Draw(stencil).text((0, (1.12 * row + 0.9) * pixels), line, 255, face, anchor="ls")
    return stencil


def _write(
    image: Image.Image, theme: Theme, font: Font, text: str, box: Box, size: int, ink: str, bold: bool = False
) -> None:
    """Write text into a box, at `size` or as much smaller as it needs."""
    left, top, width, height = map(round, box)
    text = text.replace("\u202f", "\u00a0")  # times have a narrow space, which many fonts lack
    image.paste(ink, (left, top), _lettering(theme, font, text, width, height, size, bold))


@cache
def _blank(newsroom: Newsroom) -> Image.Image:
    theme = newsroom.theme
    image = Image.new("RGB", (WIDTH, HEIGHT), theme.colours.paper)
    if logo := artwork.logo(theme):
        mark = logo.image.resize((round(logo.image.width * 52 / logo.image.height), 52))
        image.paste(mark, (_EDGE, 36), mark)
    else:
        box = (_EDGE, 44, _INSIDE, 46)
        _write(image, theme, theme.fonts.headline, newsroom.name, box, 40, theme.colours.ink, bold=True)
    ImageDraw.Draw(image).rectangle((_EDGE, 100, WIDTH - _EDGE, 101), theme.colours.ink)
    return image


def _draw_shapes(image: Image.Image, shapes: Sequence[tuple[Ring, str]], theme: Theme) -> None:
    left, top, right, bottom = _ART
    xs, ys = zip(*(point for ring, _ in shapes for point in ring), strict=True)
    west, north, across, down = min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)
    scale = _SMOOTHING * min((right - left) / across, (bottom - top - 40) / down)
    art = Image.new("RGB", (round(across * scale) + 1, round(down * scale) + 1), theme.colours.paper)
    pen = ImageDraw.Draw(art)
    for ring, colour in shapes:
        points = [((x - west) * scale, (y - north) * scale) for x, y in ring]
        pen.polygon(points, _colours(theme)[colour])
        pen.line([*points, points[0]], theme.colours.paper, _SMOOTHING - 1)
    art = art.reduce(_SMOOTHING)
    image.paste(art, ((left + right - art.width) // 2, (top + bottom - art.height) // 2 + 10))


def draw_card(card: Card, newsroom: Newsroom) -> bytes:
    """Draw a card as a PNG of 1,200 by 630 pixels, in the theme's light scheme."""
    theme, image = newsroom.theme, _blank(newsroom).copy()
    scheme, pen = theme.colours, ImageDraw.Draw(image)
    write, headline = (
        partial(_write, image, theme, font) for font in (theme.fonts.text, theme.fonts.headline)
    )
    width = (_ART[0] - 40 if card.shapes else WIDTH - _EDGE) - _EDGE
    if card.shapes:
        _draw_shapes(image, card.shapes, theme)
    write(card.kicker.upper(), (_EDGE, 132, width, 28), 22, scheme.muted, bold=True)
    headline(card.title, (_EDGE, 172, width, 176), 72, scheme.ink, bold=True)
    pen.rectangle((_EDGE, 500, _EDGE + width, 516), scheme.tossup if card.figures else scheme.paper)
    start, column = float(_EDGE), width / max(len(card.figures), 2)
    for place, figure in enumerate(card.figures):
        left, colour = _EDGE + place * column, _colours(theme)[figure.colour]
        write(figure.value, (left, 358, column - 20, 92), 80, colour, bold=True)
        write(figure.label, (left, 450, column - 20, 42), 28, scheme.ink)
        pen.rectangle((start, 500, start := start + width * figure.share, 516), colour)
    if card.warning:
        pen.rectangle((_EDGE, 528, WIDTH - _EDGE, 574), scheme.notice)
        write(card.warning, (_EDGE + 16, 533, _INSIDE - 32, 38), 32, scheme.ink, bold=True)
    top, height = (584, 36) if card.warning else (552, 54)
    write(card.stamp, (_EDGE, top, _INSIDE, height), 24, scheme.muted)
    image = image.quantize(palette=_palette(theme), dither=Image.Dither.NONE)
    image.save(png := BytesIO(), "PNG", compress_level=1)
    return png.getvalue()
