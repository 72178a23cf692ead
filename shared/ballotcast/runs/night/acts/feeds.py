"""Adding, replacing and removing the addresses that are asked for a night's counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit, urlunsplit

from ballotcast.errors import InputError, LimitError, NotFoundError
from ballotcast.runs.acts.mappings import layout_effects
from ballotcast.runs.acts.outcome import Outcome, effect
from ballotcast.runs.feeds.addresses import is_loopback
from ballotcast.runs.mappings.feeds import FeedLayout, checked_layout
from ballotcast.runs.night.acts.acted import Acted, Hand, acted, already, precedent, require_open, signed
from ballotcast.runs.night.clock import election_day
from ballotcast.v1.mapping_service_pb2 import SavedMapping
from ballotcast.v1.night_pb2 import NightFeed, NightState, SetNightFeedRequest
from ballotcast.v1.run_service_pb2 import NightEntry

_AP = "https://api.ap.org/v3/elections/{day}?format=json&officeID=P"
_DEFAULT_INTERVAL, _LONGEST_INTERVAL = 10, 3600
_MOST_FEEDS = 8


@dataclass(frozen=True)
class FeedSet(Acted):
    feed: NightFeed
    """With its whole address. One that is removed has only its name."""


def without_secrets(url: str) -> str:
    parts = urlsplit(url)
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path, "", ""))


def _checked_url(feed: NightFeed, state: NightState) -> str:
    usual = _AP.format(day=election_day(state)) + "&resultsType=t" * state.rehearsal
    url = feed.url.strip() or (usual if feed.format == "ap" else "")
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InputError("a feed's address must begin with http:// or https://", field="feed.url")
    if feed.format == "ap" and parts.scheme != "https" and not is_loopback(parts.hostname):
        raise InputError("the AP's key is sent only over https", field="feed.url")
    if feed.format == "ap" and "apikey=" in parts.query.lower():
        raise InputError("take the key out of the address, and put it in BALLOTCAST_AP_KEY", field="feed.url")
    return url


def _terms(feed: NightFeed) -> tuple[object, ...]:
    return feed.format, feed.url, feed.interval_seconds, feed.mapping, feed.mapping_name


def _remove(state: NightState, present: NightFeed | None, name: str, hand: Hand) -> Acted:
    subject = f"feed {name}"
    if present is None:
        if not (first := precedent(state, subject)):
            raise NotFoundError(f"this night has no feed {name!r}", field="feed.name")
        return already(state, hand, "remove feed", name, f"the feed {name} was already removed", first)
    words = "The feed {name} [will be|is] removed. Readers keep the counts that came from it."
    outcome = Outcome("remove feed", name, (effect(words, name=name),), basis=repr(_terms(present)))
    return acted(signed(state, hand, subject), hand, outcome, [NightEntry(detail=name)])


def set_feed(
    state: NightState,
    feeds: Sequence[NightFeed],
    request: SetNightFeedRequest,
    hand: Hand,
    saved: Sequence[SavedMapping] = (),
) -> FeedSet:
    """`feeds` are the night's, with their whole addresses. No effect quotes a query or a password."""
    asked, name = request.feed, request.feed.name.strip() or request.feed.format
    present = next((each for each in feeds if each.name == name), None)
    if request.remove:
        return FeedSet(**vars(_remove(state, present, name, hand)), feed=NightFeed(name=name))
    if asked.format not in ("ap", "file"):
        raise InputError("a night's feed has the format ap or file", field="feed.format")
    if not 0 <= asked.interval_seconds <= _LONGEST_INTERVAL or len(name) > 60:
        raise InputError(
            f"a feed needs a short name, and an interval from 1 to {_LONGEST_INTERVAL:,} seconds",
            field="feed.name" if len(name) > 60 else "feed.interval_seconds",
        )
    if not present and len(feeds) >= _MOST_FEEDS:
        raise LimitError(f"a night may have at most {_MOST_FEEDS} feeds")
    url, seconds = _checked_url(asked, state), asked.interval_seconds or _DEFAULT_INTERVAL
    before = FeedLayout(present.mapping, present.mapping_name) if present else None
    kept = before if present and present.url == url else None
    layout = checked_layout(asked.mapping, asked.mapping_name, saved, kept, is_file=asked.format == "file")
    feed = NightFeed(name=name, format=asked.format, url=url, interval_seconds=seconds)
    feed.mapping, feed.mapping_name = layout.mapping, layout.mapping_name
    summary, subject = f"{name}: {without_secrets(url)}", f"feed {name}"
    if present and _terms(present) == _terms(feed):
        why = f"the feed {name} is already set so"
        return FeedSet(
            **vars(already(state, hand, "set feed", summary, why, precedent(state, subject))), feed=feed
        )
    require_open(state)
    words = "The feed {name} [will ask|asks] {url} every {seconds} s. Readers [will see|see] its good counts."
    effects = [
        effect(words, name=name, url=without_secrets(url), seconds=seconds),
        *layout_effects(layout, before, saved),
    ]
    if present:
        words = "It [will replace|replaces] the feed of that name, which [asks|asked] {url}."
        effects.append(effect(words, url=without_secrets(present.url)))
    outcome = Outcome("set feed", summary, tuple(effects))
    done = acted(signed(state, hand, subject), hand, outcome, [NightEntry(detail=summary)])
    return FeedSet(**vars(done), feed=feed)
