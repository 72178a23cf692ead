"""Asking the estimators about a Run's Snapshot, and building each model's Outlook from their answers."""

import asyncio
from functools import partial
from typing import Any, get_args

from ballotcast.errors import TooLittleDataError, UnavailableError
from ballotcast.models import model as models
from ballotcast.models.assembly import assemble
from ballotcast.models.registry import MODELS
from ballotcast.pipeline import RunSettings, plan_run
from ballotcast.runs.provenance import mismatch
from ballotcast.v1.internal_pb2 import EstimateRequest
from ballotcast.v1.internal_pb2_grpc import EstimateServiceStub
from ballotcast.v1.run_service_pb2 import Run
from ballotcast.v1.values_pb2 import Results
from ballotcast.wire.estimates import decode_estimate
from ballotcast_services.forecaster.desk import Desk
from ballotcast_services.runtime.memo import Memo
from ballotcast_services.runtime.service import Service


class Planner:
    def __init__(self, service: Service, desk: Desk) -> None:
        self._desk = desk
        self._estimators = {
            name: EstimateServiceStub(service.channel(name)) for name in get_args(models.Service)
        }

    async def plan(self, run: Run, settings: RunSettings, estimates: Memo[Any]) -> Results:
        """Build the Run's Outlooks. `estimates` keeps the answers that have come, for another attempt."""
        configuration = settings.configuration.to_json()

        async def estimate(model: str, estimator: models.Estimator[Any, Any]) -> Any:
            response = await self._estimators[estimator.service].Estimate(
                EstimateRequest(
                    snapshot=run.snapshot, model=model, estimator=estimator.name, configuration=configuration
                )
            )
            if difference := mismatch(run, response.release, response.fits):  # another replica may do
                raise UnavailableError(f"{estimator.service} has {difference}")
            if response.HasField("declined"):
                return TooLittleDataError(response.declined)
            return decode_estimate(response.result, estimator.result)

        snapshot = await self._desk.snapshots.get(run.snapshot)
        asked = [(name, estimator) for name, model in MODELS.items() for estimator in model.estimators]
        answers: dict[str, dict[str, Any]] = {name: {} for name in MODELS}
        calls = (estimates.get(place, partial(estimate, *each)) for place, each in enumerate(asked))
        for (name, estimator), answer in zip(asked, await asyncio.gather(*calls), strict=True):
            answers[name][estimator.name] = answer
        return await asyncio.to_thread(
            lambda: plan_run(snapshot, assemble(snapshot, settings.configuration, answers), settings)
        )
