"""A part of a kept folder is never written from what has become wrong, and outlasts a failure."""

from concurrent.futures import Executor, Future

import pytest

from ballotcast.page.folder_writer import FullDiskError
from ballotcast_services.cli.static.part import Edition, Part


class AtOnce(Executor):
    def submit(self, function):
        future = Future()
        try:
            future.set_result(function())
        except OSError as error:
            future.set_exception(error)
        return future


@pytest.fixture
def part(monkeypatch):
    monkeypatch.setattr("ballotcast_services.cli.static.part.RETRY_SECONDS", 0)
    return Part(AtOnce())


def advance(part, write, *editions):
    for basis, news in editions:
        part.advance(Edition(basis, news), lambda news=news: news, write)


def test_files_that_a_withdrawal_has_overtaken_are_never_written(part):
    written = []
    advance(
        part, written.append, ("before", "wrong"), ("after", "right"), ("after", "right"), ("after", "right")
    )
    assert (written, part.is_kept) == (["right"], True)


def test_news_that_never_stops_does_not_keep_every_update_out(part):
    written = []
    advance(part, written.append, *(("same", day) for day in range(4)))
    assert written == [0, 1, 2]


def test_a_part_that_cannot_be_written_is_not_called_kept_and_then_gets_the_latest(part):
    def no_room(_):
        raise FullDiskError

    written = []
    advance(part, written.append, ("same", 1), ("same", 1))
    advance(part, no_room, ("same", 2), ("same", 2), ("same", 2))
    assert not part.is_kept
    advance(part, written.append, ("same", 3), ("same", 3))
    assert (written, part.is_kept) == ([1, 3], True)


def test_files_that_could_not_be_made_are_made_again(part):
    def broken():
        raise BrokenPipeError

    written = []
    part.advance(Edition("same", 1), broken, written.append)
    advance(part, written.append, ("same", 1))
    assert isinstance(part.failure, BrokenPipeError)
    advance(part, written.append, ("same", 1))
    assert (written, part.failure) == ([1], None)
