"""A theme's logo, as pictures and the dark scheme need it."""

import pytest

from ballotcast.errors import InputError
from ballotcast.page.artwork import fades_in_the_dark, logo
from ballotcast.page.theme import load_theme


@pytest.mark.parametrize(
    "lettering",
    [
        '<text y="24">Desk</text>',
        '<g font-family="No Such Font"><text y="24">Desk</text></g>',
        """<text y="24" style="font-family: 'No Such Font'; font-size: 20px">Desk</text>""",
        '<style>.a { font-family: "No Such Font" }</style><text class="a" y="24">Desk</text>',
        '<defs><text id="a" y="24">Desk</text></defs><use xlink:href="#a"/>',
    ],
)
def test_a_logos_black_lettering_is_drawn_and_is_seen_to_fade_whatever_its_font(tmp_path, lettering):
    (tmp_path / "assets").mkdir()
    (tmp_path / "theme.toml").write_text('logo = "logo.svg"')
    (tmp_path / "assets/logo.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
        f' width="100" height="34">{lettering}</svg>'
    )
    theme = load_theme(tmp_path)
    assert logo(theme).image.getbbox()
    assert fades_in_the_dark(theme)


def test_a_logo_that_is_xml_but_no_picture_is_refused_in_words(tmp_path):
    (tmp_path / "assets").mkdir()
    (tmp_path / "theme.toml").write_text('logo = "logo.svg"')
    (tmp_path / "assets/logo.svg").write_text("<note>Desk</note>")
    with pytest.raises(InputError, match="cannot read the logo"):
        logo(load_theme(tmp_path))
