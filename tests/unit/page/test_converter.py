"""The child process that draws pictures."""

import sys

import pytest

from ballotcast.errors import UnavailableError
from ballotcast.page import converter
from ballotcast.page.converter import convert, own_process

SQUARE = b'<svg xmlns="http://www.w3.org/2000/svg" width="4" height="4"><rect width="2" height="2"/></svg>'


def test_a_child_draws_the_same_picture_and_outlives_a_bad_one():
    with own_process():
        with pytest.raises(RuntimeError):
            convert("png", b"not a picture", apart=False)
        drawn = convert("png", SQUARE, apart=False)
    assert drawn == convert("png", SQUARE, apart=True) == convert("png", SQUARE, apart=False)


@pytest.mark.parametrize("program", ["import time; time.sleep(600)", "pass"])
@pytest.mark.parametrize("source", [SQUARE, SQUARE * 10_000], ids=["small", "large"])
def test_a_child_that_hangs_or_dies_is_an_error_that_frees_the_turn(monkeypatch, program, source):
    monkeypatch.setattr(converter, "_COMMAND", [sys.executable, "-c", program])
    monkeypatch.setattr(converter, "_PATIENCE_SECONDS", 0.1)
    for _ in range(2):
        with pytest.raises(UnavailableError):
            convert("png", source, apart=True)
