"""A poll's id. The survey is made up."""

import pandas as pd

from ballotcast.election.offices import Office
from ballotcast.inputs.ids import survey_ids

SURVEY = tuple(
    pd.Series([each]) for each in ("Acme Polls", "US", pd.Timestamp(2028, 9, 1), pd.Timestamp(2028, 9, 3))
)


def test_a_presidential_poll_keeps_the_id_that_earlier_releases_stored():
    assert survey_ids(*SURVEY).tolist() == survey_ids(*SURVEY, Office.PRESIDENT).tolist() == ["e2aec4bea991"]


def test_one_surveys_questions_about_different_offices_have_different_ids():
    assert len({survey_ids(*SURVEY, office)[0] for office in Office}) == len(Office)
