"""What every HTML page and frame has in common: its tags, its notes to the reader, and its version."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ballotcast.page import bundle, paths
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.template_environment import render
from ballotcast.v1.feed_pb2 import Credit


@dataclass(frozen=True)
class Note:
    """Something that a reader must be told above the figures, such as an editor's note."""

    label: str
    text: str


@dataclass(frozen=True)
class Head:
    title: str
    description: str
    base: str = ""
    """What leads from this document to the folder that holds `assets/`: "", "../" or "/cycles/2028/"."""
    version: str = ""
    """It changes whenever what the document shows does. An open page asks for its own address again every few
    seconds, and takes the answer's content if that has another version. An empty one is never asked for."""
    address: str = ""
    """Its lasting address, under the newsroom's `public_url`."""
    card: str = ""
    """Its card's address, under the same."""
    notes: Sequence[Note] = ()
    sequence: int | None = None
    """Election night's. An open page never takes an answer with a lower one, and changes only what differs."""
    pulse: str = ""
    """The file that says when a static folder was last known to be current. An open page warns if that is long ago."""
    credits: Sequence[Credit] = ()
    """The publishers of the polls behind it."""


def version_of(newsroom: Newsroom, *contents: bytes) -> str:
    """Hash a site's contents with the newsroom's fingerprint. The result is the same in every process."""
    digest = hashlib.sha256(repr((bundle.fingerprint(newsroom), newsroom.kept)).encode())
    for content in contents:
        digest.update(hashlib.sha256(content).digest())
    return digest.hexdigest()[:12]


def document(newsroom: Newsroom, template: str, head: Head, /, **values: object) -> bytes:
    """Render a template that extends `page.html` or `frame.html`."""
    if newsroom.kept and not head.pulse:
        head = replace(head, pulse=paths.PULSE)
    return render(
        newsroom, template, head=head, base=head.base, fingerprint=bundle.fingerprint(newsroom), **values
    ).encode()


def notice(
    newsroom: Newsroom, title: str, text: str, base: str, *, framed: bool, notes: Sequence[Note] = ()
) -> bytes:
    """Render a notice in place of a page or a frame. If it is left open, it loads the page once that is back."""
    version = version_of(newsroom, repr((title, text, tuple(notes))).encode())
    head = Head(title, text, base, version, notes=notes)
    return document(newsroom, "notice.html", head, framed=framed)
