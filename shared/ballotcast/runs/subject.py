"""A Subject: what a Run is of. Runs with the same Subject replace one another for readers."""

from dataclasses import dataclass

from ballotcast.election.offices import Office
from ballotcast.runs.products import FORECAST, Product, product_of
from ballotcast.v1.run_service_pb2 import Run, StartRunRequest


@dataclass(frozen=True)
class Subject:
    cycle: int
    product: Product = FORECAST
    sample: bool = False
    """True if the inputs are the bundled sample's, which is published apart from the real cycle of its year."""

    @property
    def office(self) -> Office:
        return self.product.office

    def __str__(self) -> str:
        return f"{self.cycle}'s {self.product.title}"

    def request(self, as_of: str = "", *, trial: bool = False) -> StartRunRequest:
        """Ask for a Run of this Subject from the stored inputs, by default of its latest day."""
        cycle = 0 if self.sample else self.cycle
        return StartRunRequest(cycle=cycle, as_of=as_of, trial=trial, **self.product.fields)


def subject_of(run: Run) -> Subject:
    return Subject(run.cycle, product_of(run), run.sample)
