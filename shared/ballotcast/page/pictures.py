"""A chart as a picture that stands alone: with its title, its key, its date and the newsroom's name."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial

import msgspec

from ballotcast.page import artwork
from ballotcast.page.charts.chart import WIDTH, Chart, Drawing
from ballotcast.page.converter import convert
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.template_environment import render
from ballotcast.page.words import Words
from ballotcast.v1.feed_pb2 import Credit

_KEY_SPACING = 36
_SLACK = 1.05
"""SVG cannot flow text, so lines are broken here, with room for a reader whose font is a little wider."""
_VARIABLE = re.compile(r'(?<==")var\(--([a-z-]+)\)(?=")')


def credit_line(owed: Sequence[Credit], words: Words) -> str:
    """Credit the publishers of polls, if any, in a sentence that follows a picture's date."""
    names = "; ".join(f"{each.name} ({each.licence})" if each.licence else each.name for each in owed)
    return names and " · " + words.gettext(
        "Includes polls from {sources}, adjusted and averaged.", sources=names
    )


def _drawing(chart: Chart, newsroom: Newsroom, apart: bool) -> Drawing:
    if isinstance(chart.body, Drawing):
        return chart.body
    theme, spec = newsroom.theme, chart.body
    local = {"font": artwork.font_list(theme, theme.fonts.text), "locale": newsroom.words.chart_locale}
    source = msgspec.json.encode(spec | {"config": spec["config"] | local})
    return Drawing(
        convert("svg", source, artwork.font_folder(theme), apart=apart).decode(),
        spec["width"],
        spec["height"],
    )


def picture(chart: Chart, newsroom: Newsroom, stamp: str, *, apart: bool, warning: str = "") -> bytes:
    """Draw the chart as an SVG, in the theme's light scheme."""
    theme, room = newsroom.theme, WIDTH / _SLACK
    small = artwork.typeface(theme, theme.fonts.text, 13)
    bold = partial(artwork.typeface, theme, theme.fonts.text, bold=True)
    title_font = theme.fonts.headline if artwork.font_folder(theme) else theme.fonts.text
    key, x, row = [], 0.0, 0
    for swatch in chart.key:
        width = _KEY_SPACING + small.getlength(swatch.label)
        if x + width > WIDTH:
            x, row = 0, row + 1
        key.append((swatch, round(x), row))
        x += width
    svg = render(
        newsroom,
        "picture.svg",
        title=artwork.lines(chart.title, bold(22), room),
        note=artwork.lines(chart.note, small, room),
        warning=artwork.lines(warning, bold(14), room - 20) if warning else [],
        stamp=artwork.lines(stamp, small, 0.72 * room),
        key=key,
        key_rows=row + 1 if key else 0,
        drawing=_drawing(chart, newsroom, apart),
        width=WIDTH,
        font=artwork.font_list(theme, theme.fonts.text),
        title_font=artwork.font_list(theme, title_font),
        logo=artwork.logo(theme),
    )
    colours = theme.colours.variables()
    return _VARIABLE.sub(lambda found: colours.get(found[1], found[0]), svg).encode()


def picture_makers(
    path: str, chart: Callable[[], Chart], newsroom: Newsroom, stamp: str, *, apart: bool, warning: str = ""
) -> dict[str, Callable[[], bytes]]:
    """Give the functions that make `path`.svg and `path`.png."""
    svg = cache(lambda: picture(chart(), newsroom, stamp, apart=apart, warning=warning))
    return {
        f"{path}.svg": svg,
        f"{path}.png": lambda: convert("png", svg(), artwork.font_folder(newsroom.theme), apart=apart),
    }
