"""Adding a feed, and turning feeds on or off."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from ballotcast.errors import InputError, NotFoundError
from ballotcast.inputs.kinds import POLLS, kind_named
from ballotcast.runs.acts.mappings import layout_effects
from ballotcast.runs.acts.outcome import Outcome, Precedent, effect, unchanged
from ballotcast.runs.feeds.credits import checked_credit
from ballotcast.runs.mappings.feeds import FeedLayout, checked_layout
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.v1.feed_pb2 import Credit
from ballotcast.v1.mapping_service_pb2 import SavedMapping

_DEFAULT_INTERVAL_SECONDS = 3600
_WHAT_FOLLOWS = effect(
    "What a feed brings is imported with no further step, and each forecast or tracker that is turned on takes it in."
)
_FETCHED_AGAIN = effect("A fetch [will be|is] due at once all the same.")


@dataclass(frozen=True)
class FeedSetting:
    name: str
    cycle: int
    kind: str
    url: str
    format: str
    interval_seconds: int
    enabled: bool
    made: Precedent | None = None
    """Who last set or switched it, if that is known."""
    credit: Credit | None = None
    mapping: str = ""
    mapping_name: str = ""

    @property
    def source(self) -> str:
        """An address's query can hold a key, which the log must not keep for good."""
        return f"{self.kind} from {without_password(self.url).partition('?')[0]}"


def without_password(url: str) -> str:
    return re.sub(r"//[^/]*@", "//", url)


def set_feed(
    feeds: Sequence[FeedSetting],
    sent: pb.Feed,
    author: str,
    now: datetime,
    saved: Sequence[SavedMapping] = (),
) -> tuple[FeedSetting, Outcome]:
    """Return the feed as it is to stand, whether or not that is a change."""
    feed = _checked(sent)
    mappings = [each for each in saved if each.kind == feed.kind]
    summary = f"{feed.name}, for {feed.source}"
    old = next((each for each in feeds if each.name == feed.name), None)
    before = FeedLayout(old.mapping, old.mapping_name) if old else None
    kept = before if old and (old.url, old.kind) == (feed.url, feed.kind) else None
    layout = checked_layout(sent.mapping, sent.mapping_name, mappings, kept, is_file=feed.format == "file")
    feed = replace(feed, mapping=layout.mapping, mapping_name=layout.mapping_name)
    if old and replace(old, made=None) == feed:
        outcome = unchanged("set feed", summary, "the feed was already set so", old.made)
        return old, replace(outcome, effects=(*outcome.effects, *[_FETCHED_AGAIN] * feed.enabled))
    terms = {"name": feed.name, "source": feed.source, "cycle": feed.cycle, "every": feed.interval_seconds}
    template = (
        "The feed {name} [will fetch|fetches] {source} for {cycle}, at once and then every {every:,} seconds."
        if feed.enabled
        else "The feed {name} [will be|is] set to {source} for {cycle}, but turned off."
    )
    effects = [effect(template, **terms), *layout_effects(layout, before, mappings)]
    if feed.credit:
        template = "From the next Run on, a page that shows its polls [will credit|credits] {name}."
        effects.append(effect(template, name=feed.credit.name))
    elif old and old.credit:
        effects.append(effect("Its credit to {name} [will be|is] removed.", name=old.credit.name))
    if old:
        template = "It [will replace|replaces] the feed of that name, which read {source} for {cycle}."
        effects.append(effect(template, source=old.source, cycle=old.cycle))
    outcome = Outcome(
        "set feed", summary, (*effects, *[_WHAT_FOLLOWS] * feed.enabled), basis=repr(old and old.made)
    )
    return replace(feed, made=Precedent(author, now)), outcome


def _checked(feed: pb.Feed) -> FeedSetting:
    kind, layout = kind_named(feed.kind or POLLS.name), feed.format or "file"
    if not re.fullmatch(r"[\w.-]{1,64}", feed.name, re.ASCII):
        raise InputError("a feed's name is up to 64 letters, digits, dots and dashes", field="name")
    if not re.match(r"https?://[^/\s]+\S*$", feed.url):
        raise InputError("a feed's address starts with https:// or http://", field="url")
    if layout not in ("file", "pollresults") or (layout == "pollresults" and kind is not POLLS):
        raise InputError("a feed's format is file or, for polls, pollresults", field="format")
    if feed.interval_seconds < 0:
        raise InputError("a feed's interval cannot be negative", field="interval_seconds")
    interval = feed.interval_seconds or _DEFAULT_INTERVAL_SECONDS
    return FeedSetting(
        feed.name,
        feed.cycle,
        kind.name,
        feed.url,
        layout,
        interval,
        feed.enabled,
        credit=checked_credit(feed.credit),
    )


def switch_feeds(
    feeds: Sequence[FeedSetting], request: pb.SwitchFeedsRequest, author: str, now: datetime
) -> tuple[list[FeedSetting], Outcome]:
    """Return the feeds that the request names, as they are to stand."""
    meant = [each for each in feeds if each.cycle == request.cycle and request.name in ("", each.name)]
    if not meant:
        raise NotFoundError(
            f"{request.cycle} has no such feed", field="name", hint="see `ballotcast feeds list`"
        )
    on = request.enabled
    action, turn = ("enable feed", "on") if on else ("disable feed", "off")
    # --live asks a feed that was only shipped turned off, so turning that off is a change too.
    switched = [each for each in meant if each.enabled != on or not (on or each.made)]
    if not switched:
        first = max(filter(None, (each.made for each in meant)), key=lambda each: each.time, default=None)
        names = ", ".join(sorted(each.name for each in meant))
        outcome = unchanged(action, names, f"{request.name or 'every feed'} was already turned {turn}", first)
        return meant, replace(outcome, effects=(*outcome.effects, *[_FETCHED_AGAIN] * on))
    names = ", ".join(sorted(each.name for each in switched))
    effects = (
        (
            effect("This [will turn|turned] on {names}. A first fetch is due at once.", names=names),
            _WHAT_FOLLOWS,
        )
        if on
        else (effect("This [will turn|turned] off {names}. What was fetched stays.", names=names),)
    )
    after = [
        replace(each, enabled=on, made=Precedent(author, now)) if each in switched else each for each in meant
    ]
    return after, Outcome(action, names, effects, basis=repr([each.source for each in switched]))
