import json
import logging
import resource
from contextlib import contextmanager
from pathlib import Path

import pytest
import structlog
from prometheus_client import REGISTRY

from ballotcast_services.runtime.logs import configure_logs, log


@pytest.fixture(autouse=True)
def restored(monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    before = structlog.get_config()
    yield
    structlog.configure(**before)
    logging.captureWarnings(False)


def lost():
    return REGISTRY.get_sample_value("ballotcast_log_lines_lost_total")


@contextmanager
def files_limited_to(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_on_a_full_disk_lines_are_counted_as_lost_and_nothing_raises(capfd):
    before = lost()
    with Path("/dev/full").open("w") as full:
        configure_logs("info", full)
        log.error("ours", exc_info=ValueError())
        logging.getLogger("library").warning("theirs")
    log.info("after the file is closed")
    assert lost() == before + 3
    assert capfd.readouterr().err == ""


def test_a_line_that_was_cut_short_does_not_spoil_the_next(tmp_path):
    with (tmp_path / "log").open("a") as file:
        configure_logs("info", file)
        with files_limited_to(10):
            log.info("cut short")
            log.info("lost")
        log.info("whole")
    cut, whole = (tmp_path / "log").read_text().splitlines()
    assert (len(cut), json.loads(whole)["event"]) == (10, "whole")


def test_a_fact_that_cannot_be_written_does_not_raise(tmp_path):
    class Unprintable:
        def __repr__(self):
            raise RuntimeError

    before = lost()
    with (tmp_path / "log").open("a") as file:
        configure_logs("info", file)
        log.warning("odd", fact=Unprintable())
    assert lost() == before + 1
