"""The compose file: its configuration, its containers as processes, and its Prometheus scraping them."""

import json
import math
import re
import threading
import time
from dataclasses import replace
from graphlib import TopologicalSorter
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml

from ballotcast.client import Client
from ballotcast_services.runtime.settings import SERVICES
from tests.deploy.stack import fetch
from tests.deploy.tools import REPOSITORY
from tests.deploy.workloads import compose_services, compose_workload
from tests.system import eventually

pytestmark = [pytest.mark.deploy, pytest.mark.timeout(900)]

SIMULATORS = 3
MADE_UP_POLLS = """pollster,state,start_date,end_date,sample_size,population,dem,rep
Pollster A,US,2016-10-01,2016-10-03,800,lv,47,44
Pollster B,OH,2016-10-01,2016-10-03,800,lv,70,60
"""
PANELS = [
    (f"{path.stem}: {panel['title']} {target['refId']}", target["expr"])
    for path in sorted((REPOSITORY / "deploy/grafana/dashboards").glob("*.json"))
    for panel in json.loads(path.read_text())["panels"]
    for target in panel["targets"]
]


class Newsroom(BaseHTTPRequestHandler):
    """A feed of polls, and the desk's webhook."""

    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(MADE_UP_POLLS.encode())

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def newsroom():
    with HTTPServer(("127.0.0.1", 0), Newsroom) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def services(newsroom):
    return compose_services(BALLOTCAST_WEBHOOK_URL=newsroom)


@pytest.fixture(scope="module")
def workloads(services, empty_stack):
    found = {name: compose_workload(name, each, empty_stack.folder) for name, each in services.items()}
    return found | {"simulator": replace(found["simulator"], replicas=SIMULATORS)}


@pytest.fixture(scope="module")
def stack(services, workloads, empty_stack):
    """`docker compose up --scale simulator=3`, in the file's own order, but for Prometheus and Grafana."""
    order = TopologicalSorter({name: each.get("depends_on", {}) for name, each in services.items()})
    order.prepare()
    while order.is_active():
        names = order.get_ready()
        wave = [workloads[name] for name in names if name not in ("prometheus", "grafana")]
        if lasting := [each for each in wave if each.lasting]:
            empty_stack.start(lasting)
        for each in wave:
            if not each.lasting:
                empty_stack.complete(each.container)
        order.done(*names)
    return empty_stack


@pytest.fixture(scope="module")
def query(stack, workloads):
    """Prometheus as configured, but quicker, and with the answers to its DNS questions written out."""
    container, folder = workloads["prometheus"].container, stack.folder / "prometheus"
    source = container.read_only["/etc/prometheus"]
    config = yaml.safe_load((source / "prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    [job] = config["scrape_configs"]
    [discovery] = job.pop("dns_sd_configs")
    job["static_configs"] = [
        {
            "targets": [f"{each.address}:{discovery['port']}" for each in stack.named(name)],
            "labels": {"__meta_dns_name": name},
        }
        for name in discovery["names"]
    ]
    folder.mkdir()
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    (folder / "alerts.yml").write_text((source / "alerts.yml").read_text())
    container = replace(container, read_only=container.read_only | {"/etc/prometheus": folder})
    stack.start([replace(workloads["prometheus"], container=container, readiness=(9090, "/-/ready"))])

    def ask(expression):
        url = f"http://{stack.addresses('prometheus')[0]}:9090/api/v1/query"
        answer = fetch(url, params={"query": expression.replace("$__rate_interval", "5m")})
        series = answer.raise_for_status().json()["data"]["result"]
        return [float(each["value"][1]) for each in series if math.isfinite(float(each["value"][1]))]

    eventually(lambda: ask("sum(up)") == [len(SERVICES) - 1 + SIMULATORS])
    return ask


@pytest.fixture(scope="module")
def after_traffic(stack, workloads, newsroom, query):
    """Under Prometheus's eye: a Run, a night's count, a refused call, and a feed's import of a good row and a bad one.

    The forecast is on, so the import starts another Run, which fails, since with no archive the cycle has no
    earlier results. A tracker needs none, so one is published.
    """
    cli = workloads["cli"].container
    counting = ["night", "count", "PA", "--dem=1500000", "--rep=1400000", "--percent-in=50"]
    turning_on = ["publishing", "on", "forecast", "--cycle=2016"]
    feeding = ["feeds", "add", "made-up", newsroom, "--cycle=2016"]
    for arguments in (["forecast"], ["night", "freeze"], counting, turning_on, feeding):
        stack.complete(replace(cli, command=[cli.command[0], *arguments]))
    assert fetch(f"http://{stack.addresses('api')[0]}:8400/runs/none/").status_code == 404
    eventually(lambda: query('ballotcast_input_rows_total{kind="polls", outcome="rejected"}') == [1])
    eventually(lambda: query("ballotcast_feed_success_timestamp_seconds > 0"))
    eventually(lambda: query("ballotcast_night_count_timestamp_seconds"))
    eventually(lambda: query('ALERTS{alertname="RunFailed"}'))
    stack.complete(replace(cli, command=[cli.command[0], "tracker", "general", "--cycle=2016"]))
    eventually(lambda: query('ballotcast_scheduled{product="general"}') == [1])
    eventually(lambda: query("ballotcast_waiting_rows"))
    time.sleep(3)  # a rate needs two samples


def test_ports_are_published_on_loopback_alone(services):
    published = [port for each in services.values() for port in each.get("ports", ())]
    assert {(port["host_ip"], port["target"]) for port in published} == {
        ("127.0.0.1", port) for port in (3000, 7400, 8400)
    }


def test_every_container_is_confined(services):
    for name, service in services.items():
        assert service["read_only"] and service["cap_drop"] == ["ALL"], name
    assert [name for name, each in services.items() if each.get("user", "").startswith("0")] == ["secrets"]


def test_up_ends_with_a_published_forecast(stack):
    with Client(stack.target("api:7400")) as reader:
        assert reader.forecast().simulations == 50_000
    assert "<html" in fetch(f"http://{stack.addresses('api')[0]}:8400/").text
    assert stack.listens_only_on_loopback()


def test_each_container_has_only_the_secrets_that_it_uses(stack, workloads):
    def holders(secret):
        folders = {name: each.container.read_only.get("/etc/secrets") for name, each in workloads.items()}
        return {name for name, folder in folders.items() if folder and (folder / secret).exists()}

    callers = {port: {name for name, _, to in stack.connections() if to == port} for port in (5432, 4222)}
    assert holders("BALLOTCAST_DATABASE_URL") == callers[5432]
    assert holders("BALLOTCAST_NATS_URL") == callers[4222]
    assert holders("BALLOTCAST_ADMIN_KEY") == {"api", "cli"}
    assert holders("BALLOTCAST_METRICS_TOKEN") == {*SERVICES, "prometheus"}
    password_file = workloads["grafana"].container.env["GF_SECURITY_ADMIN_PASSWORD__FILE"]
    assert holders(password_file.removeprefix("/etc/secrets/")) == {"grafana"}


def test_secrets_are_generated_once_and_never_logged(stack, workloads):
    def generated():
        return {path.name: path.read_text() for path in (stack.folder / "all-secrets").iterdir()}

    first = generated()
    stack.complete(workloads["secrets"].container)
    assert generated() == first
    assert len(set(first.values())) == len(first)
    assert not [(name, each.name) for each in stack.replicas for name in first if first[name] in each.log]


def test_metrics_need_the_token(stack):
    assert fetch(f"http://{stack.addresses('ingest')[0]}:7410/metrics").status_code == 401


@pytest.mark.parametrize("expression", [pytest.param(each, id=name) for name, each in PANELS])
def test_every_dashboard_query_returns_data(after_traffic, query, expression):
    assert query(expression)


def test_alerts_read_metrics_that_exist_and_only_the_failed_run_raises_one(after_traffic, query):
    names = set(re.findall(r"\bballotcast_\w+", (REPOSITORY / "deploy/prometheus/alerts.yml").read_text()))
    assert names and [name for name in names if not query(name)] == []
    eventually(lambda: query('ALERTS{alertname="RunFailed", alertstate="firing"}'))
    assert (
        query('ALERTS{alertname!="RunFailed", alertstate="firing"}') == query('ALERTS{severity="page"}') == []
    )


def test_nothing_is_written_outside_the_mounts(after_traffic, stack):
    assert fetch(f"http://{stack.addresses('api')[0]}:8400/cycles/2016/charts/electoral-votes.png").is_success
    assert stack.written_outside_mounts() == []
