"""The production overlay's pods as processes, against servers that speak only TLS, with throwaway certificates."""

import secrets
import ssl
from dataclasses import replace

import httpx
import pytest
import trustme

from ballotcast.client import Client
from ballotcast.errors import UnavailableError
from ballotcast_services.runtime.settings import SERVICES
from tests.deploy.policies import call_every_service, permits, permitted
from tests.deploy.stack import fetch
from tests.deploy.workloads import Container, Workload, kubernetes_workloads
from tests.system import eventually

pytestmark = [pytest.mark.deploy, pytest.mark.timeout(900)]

AUTHORITIES = {name: trustme.CA() for name in ("services", "postgres", "nats", "stranger")}


def _authority(name):
    return AUTHORITIES[name].cert_pem.bytes().decode()


def _certificate(authority, *names):
    issued = AUTHORITIES[authority].issue_cert(*names)
    return {
        "tls.crt": issued.cert_chain_pems[0].bytes().decode(),
        "tls.key": issued.private_key_pem.bytes().decode(),
        "ca.crt": _authority(authority),
    }


def _server_folder(stack, name, **files):
    folder = stack.folder / name
    folder.mkdir()
    for file, text in (_certificate(name, *stack.addresses(name)) | files).items():
        (folder / file).write_text(text)
        (folder / file).chmod(0o600)
    return folder


@pytest.fixture(scope="module")
def secret(empty_stack):
    """Starts the operator's own servers, and gives the Secret that names them."""
    password, token = secrets.token_hex(16), secrets.token_hex(16)
    at = "/var/lib/postgresql"
    postgres = Container(
        [
            "postgres",
            "--ssl=on",
            f"--ssl_cert_file={at}/tls.crt",
            f"--ssl_key_file={at}/tls.key",
            f"--hba_file={at}/hba",
        ],
        {"POSTGRES_USER": "ballotcast", "POSTGRES_PASSWORD": password},
        {at: _server_folder(empty_stack, "postgres", hba="hostssl all all samenet scram-sha-256\n")},
    )
    nats = Container(
        [
            *("nats-server", "--addr=0.0.0.0", f"--auth={token}", "--jetstream", "--store_dir=/data"),
            *("--tls", "--tlscert=/data/tls.crt", "--tlskey=/data/tls.key"),
        ],
        {},
        {"/data": _server_folder(empty_stack, "nats")},
    )
    empty_stack.start([Workload("postgres", postgres), Workload("nats", nats)])
    return {
        "BALLOTCAST_DATABASE_URL": f"postgresql://ballotcast:{password}@postgres:5432/ballotcast",
        "BALLOTCAST_NATS_URL": f"tls://{token}@nats:4222",
    } | {
        f"BALLOTCAST_{name}": secrets.token_hex(16)
        for name in ("INTERNAL_TOKEN", "METRICS_TOKEN", "ADMIN_KEY")
    }


def _workloads(folder, secret, **authorities):
    given = {
        "ballotcast": secret,
        "ballotcast-tls": _certificate("services", *(f"ballotcast-{name}" for name in SERVICES)),
        "ballotcast-authorities": {
            f"{name}.crt": _authority(authorities.get(name, name)) for name in ("postgres", "nats")
        },
    }
    return {each.name: each for each in kubernetes_workloads("production", given, folder)}


@pytest.fixture(scope="module")
def stack(empty_stack, secret):
    empty_stack.start(list(_workloads(empty_stack.folder, secret).values()))
    return empty_stack


@pytest.fixture(scope="module")
def admin(stack, secret):
    ca_file = stack.folder / "api/tls/ca.crt"
    with Client(
        stack.target("ballotcast-api:7400"), secret["BALLOTCAST_ADMIN_KEY"], ca_file=ca_file
    ) as client:
        call_every_service(client)
        yield client


def test_a_forecast_is_made_and_served_over_tls(stack, admin):
    assert [len(stack.named(name)) for name in SERVICES] == [2] * len(SERVICES)
    trusting = ssl.create_default_context(cadata=_authority("services"))
    with httpx.Client(verify=trusting, trust_env=False, timeout=60) as browser:
        url, named = f"https://{stack.addresses('api')[0]}:8400/", {"sni_hostname": "ballotcast-api"}
        eventually(lambda: browser.get(f"{url}v1/forecast", extensions=named).is_success)
        assert browser.get(f"{url}v1/forecast", extensions=named).json()["simulations"] == 50_000
    assert stack.listens_only_on_loopback()
    assert stack.written_outside_mounts() == []


def test_api_does_not_answer_in_plain_text(stack, admin):
    with Client(stack.target("ballotcast-api:7400")) as plain, pytest.raises(UnavailableError):
        plain.forecast()
    with pytest.raises(httpx.TransportError):
        fetch(f"http://{stack.addresses('api')[0]}:8400/")


@pytest.mark.parametrize("server", ["postgres", "nats"])
def test_a_server_signed_by_another_authority_is_refused(stack, secret, server):
    container = _workloads(stack.folder / f"wary-of-{server}", secret, **{server: "stranger"})[
        "aggregator"
    ].container
    impatient = replace(container, env=container.env | {"BALLOTCAST_STARTUP_SECONDS": "2"})
    with pytest.raises(AssertionError, match="certificate verify failed"):
        stack.complete(impatient, *stack.addresses("wary"))


def test_the_network_policies_allow_exactly_the_connections_that_are_made(stack, admin):
    made = {(caller, callee.name, port) for caller, callee, port in stack.connections()}
    outward = {
        (name, server, port)
        for name in SERVICES
        for server, port in (("postgres", 5432), ("nats", 4222))
        if permits("production", name, "egress", port, address="10.0.0.1")
    }
    for direction in ("ingress", "egress"):
        assert permitted("production", direction, (7400, 7410, 8400)) | outward == made
