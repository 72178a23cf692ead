"""An answer is encoded once, whatever its age. The figures are made up."""

import json

import pytest
from starlette.requests import Request

from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.report_pb2 import Report
from ballotcast_services.api.access import Caller, Role
from ballotcast_services.api.json_answers import JsonAnswers, encoded


def forecast(age):
    return Forecast(age_seconds=age, editors_note={"text": '"age_seconds":0 é'}, dem_win_probability=1e-7)


@pytest.mark.parametrize("made", [forecast, lambda age: Report(forecasts=[forecast(age), forecast(age)])])
async def test_each_age_is_sent_as_if_encoded_afresh_under_one_etag(made):
    answers, tags = JsonAnswers(capacity=None), set()
    for age in (7, 0, 2**32 - 1):
        request = Request({"type": "http", "method": "GET", "headers": []})
        response = await answers.response(request, made(age), Caller(Role.READER), paced=False)
        assert json.loads(response.body) == json.loads(encoded(made(age)))
        tags.add(response.headers["ETag"])
    assert len(tags) == 1
