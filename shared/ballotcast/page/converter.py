"""Vega without Node, through vl-convert: pictures of charts, and the library that draws them in a browser.

vl-convert holds Python's global lock while it works, and keeps 130 MB afterwards, so a server or an export has a child
process run it. That is a plain child, since a pool of `multiprocessing` would run the calling script a second time.
"""

import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from importlib.metadata import version
from threading import Lock, Timer
from typing import Literal, TypeAlias

from ballotcast.errors import InputError, LimitError, Reason, UnavailableError
from ballotcast.page.folder_writer import write_files
from ballotcast.sources.home import home_folder

Job: TypeAlias = Literal["library", "svg", "png"]
_COMMAND = [sys.executable, "-P", "-m", "ballotcast.page.converter"]
_PATIENCE_SECONDS = 30
_ONE_AT_A_TIME = Lock()
_CHILD: ContextVar[Callable[[], "subprocess.Popen[bytes]"] | None] = ContextVar("converter", default=None)


@cache
def _register(fonts: str) -> None:
    import vl_convert

    vl_convert.register_font_directory(fonts)


def _convert(job: Job, source: bytes, fonts: str) -> bytes:
    import vl_convert

    if fonts:
        _register(fonts)
    match job:
        case "library":
            bundle = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
            return f'(() => {{"use strict";\n{bundle}\n}})();'.encode()  # or its names would be global
        case "svg":
            return vl_convert.vegalite_to_svg(source.decode(), allowed_base_urls=[]).encode()
        case "png":
            return vl_convert.svg_to_png(source.decode(), scale=2)


@contextmanager
def own_process() -> Iterator[None]:
    """Send this thread's jobs to one child process, which starts with the first of them."""
    with ExitStack() as stack:
        pipes = subprocess.PIPE
        start = cache(lambda: stack.enter_context(subprocess.Popen(_COMMAND, stdin=pipes, stdout=pipes)))
        stack.callback(_CHILD.reset, _CHILD.set(start))
        yield


def _ask(child: "subprocess.Popen[bytes]", *job: object) -> bytes:
    """Have the child do one job, and raise what it raises. A child that hangs is killed."""
    assert child.stdin and child.stdout
    (deadline := Timer(_PATIENCE_SECONDS, child.kill)).start()
    try:
        child.stdin.write(pickle.dumps(job))
        child.stdin.flush()
        answer = pickle.load(child.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        raise UnavailableError("the process that draws pictures hung or died: try again") from None
    finally:
        deadline.cancel()
    if isinstance(answer, Exception):
        raise answer
    return bytes(answer)


def convert(job: Job, source: bytes = b"", fonts: str = "", *, apart: bool) -> bytes:
    """`svg` takes a Vega-Lite specification, `png` takes an SVG, and `library` takes nothing.

    `fonts` is a folder of TrueType or OpenType files to draw with, beside those that are installed. Outside
    `own_process`, a job that is done `apart` has a child to itself, and such jobs take turns.
    """
    if child := _CHILD.get():
        return _ask(child(), job, source, fonts)
    if not apart:
        return _convert(job, source, fonts)
    if not _ONE_AT_A_TIME.acquire(timeout=_PATIENCE_SECONDS):
        raise LimitError("too many pictures are being drawn: try again in a minute", reason=Reason.BUSY)
    try:
        with own_process():
            return convert(job, source, fonts, apart=True)
    finally:
        _ONE_AT_A_TIME.release()


def chart_library(*, apart: bool) -> bytes:
    """Give the script that draws charts in a browser. It is slow to make, so the home folder keeps it if it can."""
    path = home_folder() / "page" / f"vega-{version('vl-convert-python')}.js"
    with suppress(OSError):
        return path.read_bytes()
    library = convert("library", apart=apart)
    with suppress(InputError):
        write_files(path.parent, [(path.name, library)])
    return library


if __name__ == "__main__":
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        try:
            pickle.dump(_convert(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        except (ValueError, RuntimeError) as error:
            pickle.dump(error, sys.stdout.buffer)
        sys.stdout.buffer.flush()
