"""Which site an address names, and what an error page may tell. Nothing here opens a socket."""

from types import SimpleNamespace

import httpx
import pytest
from starlette.applications import Starlette
from starlette.requests import Request

from ballotcast.errors import InputError, NotFoundError
from ballotcast.page.newsroom import Newsroom
from ballotcast.runs.policy.catalogue import Catalogue
from ballotcast.runs.products import FORECAST, product_named
from ballotcast.v1 import internal_pb2
from ballotcast.v1.run_service_pb2 import PUBLICATION_PUBLISHED, PUBLICATION_WITHDRAWN, Run
from ballotcast_services.api.access import Keys
from ballotcast_services.api.page_addresses import Address, address_of
from ballotcast_services.api.page_routes import Pages
from ballotcast_services.runtime.settings import Settings

APPROVAL, SENATE = product_named("approval"), product_named(office="senate")
FRONT = Address(2028, APPROVAL, "trackers/index.html", front=True)


def withdrawn(run_id, cycle, product, note):
    reviews = [{"note": note}]
    return Run(
        id=run_id,
        cycle=cycle,
        as_of=f"{cycle}-10-01",
        publication=PUBLICATION_WITHDRAWN,
        reviews=reviews,
        **product.fields,
    )


RUNS = [
    withdrawn("a", 2024, FORECAST, "The forecast was wrong."),
    withdrawn("b", 2024, APPROVAL, "The tracker was wrong."),
    withdrawn("c", 2024, SENATE, "The Senate was wrong."),
    Run(id="d", cycle=2028, as_of="2028-10-01", publication=PUBLICATION_PUBLISHED, **APPROVAL.fields),
]
CATALOGUE = Catalogue(internal_pb2.Catalogue(runs=RUNS))


async def get(path, error=None, language="en", **settings):
    async def compute(*_, page):
        raise error or NotFoundError("the page has no such file")

    keys, capacity = Keys(None, Settings(**settings)), SimpleNamespace(pace=None, compute=compute)
    pages = Pages(None, SimpleNamespace(catalogue=CATALOGUE), keys, capacity, Newsroom(language=language))
    transport = httpx.ASGITransport(Starlette(routes=pages.routes()))
    async with httpx.AsyncClient(transport=transport, base_url="http://desk") as client:
        return await client.get(path)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/", FRONT),
        ("/trackers", FRONT),
        ("/cycles/2028/index.html", FRONT),
        ("/cycles/2028/trackers/", FRONT),
        ("/cycles/2024/", Address(2024, FORECAST, "index.html")),
        ("/cycles/2024/senate.html", Address(2024, FORECAST, "senate.html")),
        ("/trackers/approval", Address(0, APPROVAL, "index.html")),
        ("/cycles/2024/trackers/approval/charts/a.svg", Address(2024, APPROVAL, "charts/a.svg")),
        ("/cycles/2026/senate/states/GA-S2.html", Address(2026, SENATE, "states/GA-S2.html")),
    ],
)
def test_an_address_names_the_product_in_whose_folder_it_lies(path, expected):
    parameters = {"cycle": path.split("/")[2]} if path.startswith("/cycles/") else {}
    assert (
        address_of(Request({"type": "http", "path": path, "path_params": parameters}), CATALOGUE) == expected
    )


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("/cycles/2024/", "The forecast was wrong."),
        ("/cycles/2024/trackers/", "The tracker was wrong."),
        ("/cycles/2024/trackers/approval/charts/average.html", "The tracker was wrong."),
        ("/senate/", "The Senate was wrong."),
        ("/cycles/2024/trackers/unknown/", "Nothing has been published here yet"),
    ],
)
async def test_a_withdrawn_products_addresses_give_its_own_note(path, text):
    response = await get(path)
    assert (response.status_code, text in response.text) == (404, True)


@pytest.mark.parametrize(
    ("field", "language", "text"),
    [
        ("given", "en", "We cannot show the scenario in this address"),
        ("given", "es", "No podemos mostrar el escenario de esta dirección"),
        ("", "en", "The link may be mistyped"),
    ],
)
async def test_a_refused_address_is_not_said_to_be_unpublished(field, language, text):
    response = await get("/assets/any.css", InputError("unreadable", field=field), language)
    assert (response.status_code, text in response.text) == (400, True)
    assert "publi" not in response.text.partition("<body")[2]


async def test_a_missing_asset_tells_the_desks_notes_only_to_those_who_may_read():
    assert "The forecast was wrong." in (await get("/assets/none.css")).text
    refused = await get("/assets/none.css", host="0.0.0.0")
    assert (refused.status_code, "was wrong" in refused.text) == (404, False)
