"""An HTTP error under the page is a page too, with the desk's note if the reader may see it."""

from contextlib import suppress
from http import HTTPStatus

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from ballotcast.election.offices import Office
from ballotcast.errors import BallotcastError, NotFoundError, UnavailableError
from ballotcast.page.error_page import absence
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.site import CONTENT_SECURITY_POLICY
from ballotcast.runs.policy.series import is_withdrawn, notice_of
from ballotcast.runs.products import Product, products_of
from ballotcast.runs.states import require_office
from ballotcast.v1.forecast_service_pb2 import Bulletin
from ballotcast_services.api.published_cache import Shelf


def asked_cycle(request: Request) -> int:
    """Give the cycle that an address names, or 0 if it names none."""
    text = request.path_params.get("cycle", "0")
    if not (text.isascii() and text.isdigit() and len(text) <= 4):
        raise NotFoundError("the address names no election year")
    return int(text)


def asked_product(tracker: str) -> Product:
    """Give the tracker that an address names, or the forecast if it names none."""
    for product in products_of(Office.PRESIDENT):
        if product.tracker == tracker:
            return product
    raise NotFoundError("the address names no tracker")


def error_page(
    newsroom: Newsroom, shelf: Shelf, request: Request, _: BallotcastError, status: int, tracker: str = ""
) -> Response:
    """Write an error for a reader. With its first two arguments bound, it is an `explain` for `measured`."""
    bulletin, withdrawn = Bulletin(), None
    if status == HTTPStatus.NOT_FOUND:  # so the caller was admitted
        with suppress(NotFoundError, UnavailableError):
            run = shelf.catalogue.runs.get(request.path_params.get("run_id", ""))
            run = run and require_office(run, Office.PRESIDENT)
            withdrawn = notice_of(run) if run and is_withdrawn(run) else None
            bulletin = shelf.catalogue.bulletin(
                run.cycle if run else asked_cycle(request), asked_product(tracker)
            )
    page = absence(newsroom, request.url.path, "/", status, bulletin, withdrawn)
    return HTMLResponse(page, status, {"Content-Security-Policy": CONTENT_SECURITY_POLICY})
