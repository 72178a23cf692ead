"""An Outcome in its two tenses."""

import pytest

from ballotcast.errors import StateError
from ballotcast.runs.acts.outcome import Outcome, answer_with, effect, unchanged


def test_users_text_is_never_read_as_a_tense_or_a_field():
    made = effect("Readers [will see|see] “{note}”.", note="[a|b] {0} {note}")
    assert (made.before, made.after) == (
        "Readers will see “[a|b] {0} {note}”.",
        "Readers see “[a|b] {0} {note}”.",
    )


def test_an_act_that_would_do_other_than_its_dry_run_is_refused_unless_it_does_nothing():
    seen, now = (Outcome("pause", "publishing", (effect(f"It [will do|did] {each}."),)) for each in "AB")
    etag = answer_with(seen, validate_only=True).etag
    assert answer_with(seen, seen_etag=etag).effects == ["It did A."]
    with pytest.raises(StateError, match="It will do B"):
        answer_with(now, seen_etag=etag)
    assert not answer_with(unchanged("pause", "publishing", "it was paused"), seen_etag=etag).changed
