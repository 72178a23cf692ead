"""The development overlay's pods as processes, two of each service."""

import signal
import time
from datetime import UTC, datetime

import pytest

from ballotcast.client import Client
from ballotcast.v1.input_service_pb2 import CycleDefinition, GetCycleRequest
from ballotcast.v1.run_service_pb2 import ACTION_ON, ActRequest, ListRunsRequest
from ballotcast_services.runtime.settings import SERVICES
from tests.deploy.policies import call_every_service, permits, permitted
from tests.deploy.stack import fetch
from tests.deploy.tools import REPOSITORY, program, run
from tests.deploy.workloads import kubernetes_workloads, of_kind
from tests.system import eventually

pytestmark = [pytest.mark.deploy, pytest.mark.timeout(900)]

PORTS = (4222, 5432, 7400, 7410, 8222, 8400)


@pytest.fixture(scope="module")
def secret(empty_stack):
    run(program("python"), REPOSITORY / "deploy/make_secrets.py", empty_stack.folder / "secrets")
    return {path.name: path.read_text() for path in (empty_stack.folder / "secrets/all").iterdir()}


@pytest.fixture(scope="module")
def workloads(empty_stack, secret):
    return {
        each.name: each
        for each in kubernetes_workloads("development", {"ballotcast": secret}, empty_stack.folder)
    }


@pytest.fixture(scope="module")
def stack(empty_stack, workloads):
    empty_stack.start(list(workloads.values()))
    return empty_stack


@pytest.fixture(scope="module")
def admin(stack, secret):
    with Client(stack.target("ballotcast-api:7400"), secret["BALLOTCAST_ADMIN_KEY"]) as client:
        call_every_service(client)
        yield client


def test_both_replicas_of_api_serve_the_forecast(stack, admin):
    assert [len(stack.named(name)) for name in SERVICES] == [2] * len(SERVICES)
    for replica in stack.named("api"):
        eventually(lambda: fetch(f"http://{replica.address}:8400/").is_success)  # noqa: B023
        with Client(f"{replica.address}:7400") as reader:
            assert reader.forecast().simulations == 50_000
    assert stack.listens_only_on_loopback()
    assert stack.written_outside_mounts() == []


def test_calls_are_spread_over_the_replicas(stack, admin):
    called = {callee.address for _, callee, port in stack.connections() if port == 7400}
    assert called == {
        each.address for each in stack.replicas if each.name in {*SERVICES} - {"api", "simulator"}
    }
    headless = {
        each["metadata"]["name"] for each in of_kind("development", "Service") if "clusterIP" in each["spec"]
    }
    assert headless == {f"ballotcast-{name}" for name in SERVICES if name != "api"}


@pytest.mark.parametrize("direction", ["ingress", "egress"])
def test_the_network_policies_allow_exactly_the_connections_that_are_made(stack, admin, direction):
    made = {(caller, callee.name, port) for caller, callee, port in stack.connections()}
    assert permitted("development", direction, PORTS) == made


def test_only_named_namespaces_get_in_and_only_public_addresses_are_reached():
    def allowed(direction, ports, **peer):
        pairs = [(name, port) for name in SERVICES for port in ports]
        return {(name, port) for name, port in pairs if permits("production", name, direction, port, **peer)}

    assert allowed("ingress", PORTS, namespace={}) == set()
    assert allowed("ingress", PORTS, namespace={"ballotcast/client": "true"}) == {
        ("api", 7400),
        ("api", 8400),
    }
    monitoring = {"kubernetes.io/metadata.name": "monitoring"}
    assert allowed("ingress", PORTS, namespace=monitoring) == {(name, 7410) for name in SERVICES}
    assert allowed("egress", [443], address="203.0.113.1") == {
        ("ingest", 443),
        ("forecaster", 443),
        ("night", 443),
    }
    assert allowed("egress", [80, 443], address="10.0.0.1") == set()


def test_the_scaler_names_a_consumer_that_nats_reports(stack):
    [scaler] = of_kind("production", "ScaledObject")
    [trigger] = [each["metadata"] for each in scaler["spec"]["triggers"]]
    report = fetch(f"http://{stack.addresses('nats')[0]}:8222/jsz?consumers=true").json()
    assert (trigger["account"], trigger["stream"], trigger["consumer"]) in {
        (account["name"], stream["name"], consumer["name"])
        for account in report["account_details"]
        for stream in account["stream_detail"]
        for consumer in stream["consumer_detail"]
    }


def test_two_forecasters_start_the_daily_run_once(stack, admin):
    year = -(-datetime.now(UTC).year // 4) * 4
    toml = admin.inputs.GetCycle(GetCycleRequest(cycle=2028)).toml
    under_way = toml.replace("year = 2028", f"year = {year}").replace("2028-11-07", f"{year}-12-31")
    admin.inputs.DefineCycle(CycleDefinition(toml=under_way))
    admin.runs.ChangePublishing(ActRequest(cycle=year, action=ACTION_ON))

    def daily():
        return [run for run in admin.runs.ListRuns(ListRunsRequest()).runs if run.author == "daily schedule"]

    eventually(daily)
    time.sleep(3)  # each replica looks once a second
    assert len(daily()) == 1


def test_readiness_follows_the_database_and_readers_are_still_served(stack, workloads, admin):
    stack.named("postgres")[0].process.send_signal(signal.SIGINT)

    def unready():
        services = [each for each in stack.replicas if each.name in SERVICES]
        return {each.name for each in services if not stack.ready(workloads[each.name], each)}

    eventually(lambda: unready() == {"ingest", "forecaster", "aggregator", "night"})
    assert all(fetch(f"http://{each.address}:7410/livez").is_success for each in stack.named("ingest"))
    assert admin.forecast(2016).simulations == 50_000
