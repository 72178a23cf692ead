"""Saving and removing a mapping, letting a waiting feed go on, and what other acts say of mappings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ballotcast.election.cycles import Cycle
from ballotcast.errors import InputError, LimitError, NotFoundError, Reason, StateError
from ballotcast.runs.acts.outcome import Effect, Outcome, Precedent, effect, unchanged
from ballotcast.runs.mappings.feeds import FeedLayout
from ballotcast.runs.mappings.headings import fits_headings, some_headings, table_headings
from ballotcast.runs.mappings.proposals import read_as_before, require_readable
from ballotcast.runs.mappings.roles import check_roles
from ballotcast.runs.mappings.saved import choose_mapping, find_mapping, mapping_named
from ballotcast.sources.mapped import same_headings
from ballotcast.sources.mapping import read_mapping
from ballotcast.v1.input_service_pb2 import File
from ballotcast.v1.mapping_service_pb2 import SavedMapping, SaveMappingRequest
from ballotcast.wire.hashes import content_hash
from ballotcast.wire.mappings import constants_clause, file_mapping, mapping_notes
from ballotcast.wire.times import timestamp
from ballotcast.wording import several

_LONGEST_NAME, _MOST_MAPPINGS = 64, 200


@dataclass(frozen=True)
class MappedFeed:
    """A feed of the kind that an act is about."""

    name: str
    rehearsal: bool
    layout: FeedLayout
    response: bytes = b""
    """What it waits with."""
    settled: Precedent | None = None
    """Who last said how it is read."""
    enabled: bool = True
    takes_mapping: bool = True

    @property
    def key(self) -> tuple[str, bool]:
        return self.name, self.rehearsal

    @property
    def title(self) -> str:
        return f"{'rehearsal' * self.rehearsal} feed {self.name}".strip()


@dataclass(frozen=True)
class TriedMapping:
    """What reading the request's file showed. That is slow, so it is done before the act."""

    mapping: str
    headings: tuple[str, ...] = ()
    fitting: frozenset[tuple[str, bool]] = frozenset()
    """The waiting feeds whose responses have these headings."""
    rows: int = 0
    unread: tuple[str, ...] = ()
    """For a feed that is read as before: how many rows that gives, and the new headings that it passes over."""


@dataclass(frozen=True)
class MappingChange:
    mapping: SavedMapping
    """The one that is saved or removed. It has no name if only a feed changes."""
    outcome: Outcome
    layouts: Mapping[tuple[str, bool], FeedLayout] = field(default_factory=dict)
    """The feeds that change, each of which is then read at once."""


def mapping_etag(mapping: SavedMapping) -> str:
    return content_hash(repr((mapping.name, mapping.mapping, list(mapping.headings))).encode())


def feed_named(feeds: Sequence[MappedFeed], name: str, rehearsal: bool) -> MappedFeed:
    if found := next((each for each in feeds if each.key == (name, rehearsal)), None):
        return found
    raise NotFoundError(f"there is no feed {name[:100]!r} of this kind")


def not_waiting(feed: MappedFeed) -> StateError:
    by = f": how it is read was settled by {feed.settled}" if feed.settled else ""
    return StateError(f"the {feed.title} is not waiting{by}")


def try_mapping(
    request: SaveMappingRequest, cycle: Cycle, saved: Sequence[SavedMapping], feeds: Sequence[MappedFeed]
) -> TriedMapping:
    """Read the file, or the feed's response, through the mapping, and refuse a mapping that cannot read it."""
    file, given = File(), request.file.mapping or request.file.mapping_name
    if bool(given) == request.as_before or (request.as_before and not request.feed):
        raise InputError(
            "give a mapping or, for a waiting feed, say that it is read as before", field="file.mapping"
        )
    if given:
        file = choose_mapping(request.file, saved)
    if request.feed:
        feed = feed_named(feeds, request.feed, request.rehearsal)
        if given and not feed.takes_mapping:
            raise InputError(
                f"the {feed.title} comes in pages, so it takes no mapping and can only be read as before",
                field="file.mapping",
            )
        file = feed.layout.file(b"", saved) if request.as_before else file
        file.content = feed.response
    mapping = file_mapping(file)
    if not file.content:
        if mapping:
            check_roles(request.kind, mapping, cycle)
        return TriedMapping(file.mapping)
    headings = table_headings(file.content, mapping)
    if request.as_before:
        rows, unread = read_as_before(request.kind, file, cycle, feed.layout.headings)
        return TriedMapping(file.mapping, headings, rows=rows, unread=unread)
    require_readable(request.kind, file, cycle)
    fitting = (
        each.key
        for each in feeds
        if each.layout.waiting and not request.feed and fits_headings(each.response, headings, mapping)
    )
    return TriedMapping(file.mapping, headings, frozenset(fitting))


def _made(mapping: SavedMapping) -> Precedent:
    return Precedent.of(mapping.author, mapping.save_time)


def _goes_on(feed: MappedFeed) -> Effect:
    if not feed.enabled:
        return effect("The {feed} [will wait|waits] no longer, but it is turned off.", feed=feed.title)
    return effect(
        "The {feed} [will wait|waits] no longer, and what it brought is read at once.", feed=feed.title
    )


def _as_before(kind: str, feed: MappedFeed, tried: TriedMapping) -> MappingChange:
    answer, summary = SavedMapping(kind=kind, headings=tried.headings), f"the {feed.title}, for {kind}"
    if not feed.layout.waiting:
        return MappingChange(
            answer, unchanged("confirm feed", summary, "the feed is not waiting", feed.settled)
        )
    words = "The {feed} [will be|is] read as before, which gives {rows}{unread}."
    unread = f" and passes over {some_headings(tried.unread)}" * bool(tried.unread)
    kept = effect(words, feed=feed.title, rows=several(tried.rows, "row"), unread=unread)
    outcome = Outcome("confirm feed", summary, (kept, _goes_on(feed)), basis=repr(tried.headings))
    name = feed.layout.mapping_name if tried.mapping else ""
    return MappingChange(answer, outcome, {feed.key: FeedLayout(feed.layout.mapping, name, tried.headings)})


def _checked_name(request: SaveMappingRequest) -> str:
    name = " ".join((request.name or request.file.mapping_name or request.feed).split())
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
        raise InputError(f"give the source's name, in up to {_LONGEST_NAME} characters", field="name")
    return name


def _is_same(old: SavedMapping, mapping: str, headings: Sequence[str]) -> bool:
    return read_mapping(old.mapping) == read_mapping(mapping) and same_headings(old.headings, headings)


def _released(name: str, tried: TriedMapping, feeds: Sequence[MappedFeed]) -> list[MappedFeed]:
    """List the waiting feeds that a mapping saved from a file lets go on. Constants are true of one source alone."""
    fitting = [each for each in feeds if each.layout.waiting and each.key in tried.fitting]
    unmapped = [
        each
        for each in fitting
        if each.takes_mapping and not (each.layout.mapping or each.layout.mapping_name)
    ]
    users = [each for each in feeds if each.layout.mapping_name == name]
    if read_mapping(tried.mapping).constants and len({each.name for each in (*unmapped, *users)}) > 1:
        unmapped = []
    return [each for each in fitting if each in unmapped or each in users]


def save_mapping(
    request: SaveMappingRequest,
    tried: TriedMapping,
    saved: Sequence[SavedMapping],
    feeds: Sequence[MappedFeed],
    made: Precedent,
) -> MappingChange:
    """`saved` and `feeds` are those of the request's kind."""
    named = feed_named(feeds, request.feed, request.rehearsal) if request.feed else None
    if named and named.layout.waiting and not tried.headings:
        raise StateError(
            f"the {named.title} has only just begun to wait: look at it again", reason=Reason.STALE_OUTCOME
        )
    if named and request.as_before:
        return _as_before(request.kind, named, tried)
    old = find_mapping(saved, name := _checked_name(request))
    name, headings = (old.name, tried.headings or tuple(old.headings)) if old else (name, tried.headings)
    borrowed = named and not (request.name or request.file.mapping)  # the feed only takes a saved one
    summary, same = (
        f"{name}, for {request.kind}",
        old and (borrowed or _is_same(old, tried.mapping, headings)),
    )
    if named and not named.layout.waiting and not (same and named.layout.mapping_name == name):
        raise not_waiting(named)
    if not headings:
        raise InputError("give a file of the source, so that its headings can be remembered", field="file")
    released = [named] if named and named.layout.waiting else _released(name, tried, feeds)
    layouts = {each.key: FeedLayout("", name, headings) for each in released}
    if old and same:
        if not released:
            return MappingChange(old, unchanged("save mapping", summary, "it was already saved", _made(old)))
        through = effect("The saved mapping {name!r} [will stay|stays] as it is.", name=name)
        outcome = Outcome("confirm feed", summary, (through, *map(_goes_on, released)), basis=old.etag)
        return MappingChange(old, outcome, layouts)
    if old and request.etag != old.etag:
        raise StateError(
            f"another mapping is saved as {name!r}, by {_made(old)}: look at it and replace it, or choose another name",
            field="name",
        )
    if not old and len(saved) >= _MOST_MAPPINGS:
        raise LimitError(f"a kind may have at most {_MOST_MAPPINGS} saved mappings: remove one")
    new = SavedMapping(
        kind=request.kind, name=name, mapping=tried.mapping, headings=headings,
        author=made.author, save_time=timestamp(made.time),
    )  # fmt: skip
    new.etag = mapping_etag(new)
    effects = [*_saving_effects(new, old, saved), *map(_goes_on, released)]
    for feed in (each for each in feeds if each.layout.mapping_name == name and each.key not in layouts):
        if old and not same_headings(old.headings, headings):
            layouts[feed.key] = replace(feed.layout, mapping=old.mapping, mapping_name="")
            words = "The {feed} has other headings, so it [will keep|keeps] the earlier mapping as its own."
        else:
            layouts[feed.key] = feed.layout
            words = "The {feed} [will be|is] read through it too."
        effects.append(effect(words, feed=feed.title))
    return MappingChange(new, Outcome("save mapping", summary, tuple(effects), basis=new.etag), layouts)


def _saving_effects(
    new: SavedMapping, old: SavedMapping | None, saved: Sequence[SavedMapping]
) -> list[Effect]:
    words = "The mapping {name!r} [will be|is] saved for files of the kind {kind}{constants}."
    effects = [
        effect(words, name=new.name, kind=new.kind, constants=constants_clause(read_mapping(new.mapping)))
    ]
    if old:
        words = "It [will replace|replaces] the one saved by {made}. What was read through that one stays."
        effects.append(effect(words, made=_made(old)))
    if rivals := [
        each.name for each in saved if each is not old and same_headings(each.headings, new.headings)
    ]:
        words = "The same headings fit {names} too, so whoever sends such a file will be asked which to use."
        return [*effects, effect(words, names=" and ".join(map(repr, rivals)))]
    return [*effects, effect("Later files with the same headings will be read through it, with no question.")]


def delete_mapping(
    kind: str,
    name: str,
    saved: Sequence[SavedMapping],
    feeds: Sequence[MappedFeed],
    removed: Precedent | None,
) -> MappingChange:
    """`removed` is who last removed a mapping of that name."""
    if removed and not find_mapping(saved, name):
        outcome = unchanged("remove mapping", f"{name}, for {kind}", "it was already removed", removed)
        return MappingChange(SavedMapping(kind=kind, name=name), outcome)
    old = mapping_named(saved, name)
    users = [each for each in feeds if each.layout.mapping_name == old.name]
    effects = (
        effect("The mapping {name!r} [will be|is] removed. What was read through it stays.", name=old.name),
        *(effect("The {feed} used it, and will wait for an editor.", feed=each.title) for each in users),
    )
    outcome = Outcome("remove mapping", f"{old.name}, for {kind}", effects, basis=old.etag)
    return MappingChange(old, outcome, {each.key: each.layout for each in users})


def with_mapping_told(outcome: Outcome, file: File) -> Outcome:
    """Have an act's Outcome say which saved mapping reads its file, which the editor may never have seen."""
    told = [effect("{note}", note=note) for note in mapping_notes(file)]
    return replace(outcome, effects=(*outcome.effects, *told))


def layout_effects(layout: FeedLayout, old: FeedLayout | None, saved: Sequence[SavedMapping]) -> list[Effect]:
    """Say which mapping a feed is read through, if it is given one. `old` is that of the feed which it replaces."""
    file = layout.file(b"", saved)
    if not (mapping := file_mapping(file)):
        lost = effect("It [will lose|loses] its mapping, unless a saved one fits its next response.")
        return [lost] if old and old.file(b"", saved).mapping else []
    which = f"The saved mapping {file.mapping_name!r}" if file.mapping_name else "Its own mapping"
    words = "{which} [will read|reads] it{constants}."
    return [effect(words, which=which, constants=constants_clause(mapping))]
