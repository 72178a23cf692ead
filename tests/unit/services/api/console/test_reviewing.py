"""The screen that approves past days lists every one that the act will publish. The Runs are made up."""

from types import SimpleNamespace

from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.forecast_pb2 import RUN_KIND_RECOMPUTED
from ballotcast_services.api.console.review_forms import ApprovePastDays


async def test_held_days_are_listed_from_every_page_and_the_samples_are_not():
    def held(day, **fields):
        return pb.Run(as_of=day, kind=RUN_KIND_RECOMPUTED, publication=pb.PUBLICATION_HELD, **fields)

    pages = {
        "": pb.ListRunsResponse(
            runs=[held("2016-10-01"), held("2016-10-02", sample=True)], next_page_token="7"
        ),
        "7": pb.ListRunsResponse(runs=[held("2016-10-03"), held("2016-10-04", tracker="approval")]),
    }

    async def list_runs(request):
        return pages[request.page_token]

    form = SimpleNamespace(cycle=2016, api=SimpleNamespace(runs=SimpleNamespace(ListRuns=list_runs)))
    shown = await ApprovePastDays.shown_with(form, None)
    assert [run.as_of for run in shown["runs"]] == ["2016-10-03", "2016-10-01"]
