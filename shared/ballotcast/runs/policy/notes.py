"""The notes that readers see above a Series. The desk's own, a pause's and an approval's each have their own life."""

from ballotcast.runs.policy.series import Series
from ballotcast.runs.products import product_of
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.forecast_pb2 import EditorsNote

APPROVAL_NOTE_DAYS = 7


def _ends_pause(series: Series, act: pb.Act) -> bool:
    """Say whether the act took the pause's notice off this Series.

    Where the readers' Run had become outdated, a resumption does so only once another Run has taken its place.
    """
    if act.action != pb.ACTION_RESUME:
        return False
    standing = series.standing
    return not (
        standing
        and series.product.tracker in act.awaited
        and standing.publish_time.ToMicroseconds() < act.act_time.ToMicroseconds()
    )


def pause_shown(series: Series) -> pb.Act | None:
    """Give the pause of which readers are told. It can outlast the resumption, until an editor takes it down."""
    shown, paused = None, False
    for act in series.acts:
        if act.action in (pb.ACTION_PAUSE, pb.ACTION_RESUME):
            paused = act.action == pb.ACTION_PAUSE
        if act.action == pb.ACTION_PAUSE:
            shown = act
        elif _ends_pause(series, act) or (act.life == pb.NOTE_LIFE_PAUSE and not (act.note or paused)):
            shown = None
    return shown


def standing_notes(series: Series) -> list[pb.DeskNote]:
    """List the notes that stand, newest first."""
    posted = {pb.NOTE_LIFE_APPROVAL: _approvals_note(series)}
    for act in series.acts:
        if _ends_pause(series, act):
            posted.pop(pb.NOTE_LIFE_PAUSE, None)
        if (act.note or act.action == pb.ACTION_NOTE) and act.life != pb.NOTE_LIFE_APPROVAL:
            life = act.life or (
                pb.NOTE_LIFE_PAUSE if act.action == pb.ACTION_PAUSE else pb.NOTE_LIFE_STANDING
            )
            if not act.life:  # Release 0.2.0 had one note at a time, and what it took down must stay down.
                posted = {pb.NOTE_LIFE_APPROVAL: posted[pb.NOTE_LIFE_APPROVAL]}
            posted[life] = pb.DeskNote(life=life, text=act.note, author=act.author, post_time=act.act_time)
    return newest_first([note for note in posted.values() if note.text])


def newest_first(notes: list[pb.DeskNote]) -> list[pb.DeskNote]:
    return sorted(notes, key=lambda note: -note.post_time.ToMicroseconds())


def _approvals_note(series: Series) -> pb.DeskNote:
    """Give the last note that came with an approval, as edited since. It has no text once it has lapsed."""
    reviews = [run.reviews[-1] for run in series.approved if run.reviews[-1].readers_note]
    review = max(reviews, key=lambda each: each.review_time.ToMicroseconds(), default=None)
    standing = series.standing
    if (
        not (review and standing)
        or standing.publish_time.seconds - review.review_time.seconds > APPROVAL_NOTE_DAYS * 86400
    ):
        return pb.DeskNote()
    text, author, time = review.readers_note, review.author, review.review_time
    for act in series.acts:
        later = act.act_time.ToMicroseconds() > time.ToMicroseconds()
        if later and act.life == pb.NOTE_LIFE_APPROVAL and product_of(act) == series.product:
            text, author, time = act.note, act.author, act.act_time
    return pb.DeskNote(
        life=pb.NOTE_LIFE_APPROVAL, tracker=series.product.tracker, text=text, author=author, post_time=time
    )


def editors_note(series: Series) -> EditorsNote | None:
    """Give the newest note as readers get it, with the others inside it."""
    notes = [EditorsNote(text=each.text, post_time=each.post_time) for each in standing_notes(series)]
    if not notes:
        return None
    notes[0].others.extend(notes[1:])
    return notes[0]
