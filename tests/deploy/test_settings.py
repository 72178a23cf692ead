"""Settings in the deployment files that must agree with the code."""

import math
from ipaddress import ip_address, ip_network

import pytest

from ballotcast_services.forecaster.run_worker import _WINDOW
from tests.deploy.workloads import compose_services, config_maps, of_kind, pod_templates

pytestmark = pytest.mark.deploy

HPA_TOLERANCE = 0.1


def test_a_large_run_can_bring_every_simulator_that_the_scaler_allows():
    """Kubernetes asks for the backlog over the threshold, but only once that is a tenth more than it has."""
    [scaler] = [each["spec"] for each in of_kind("production", "ScaledObject")]
    threshold, most = int(scaler["triggers"][0]["metadata"]["lagThreshold"]), scaler["maxReplicaCount"]
    backlog = 0.55 * _WINDOW  # just before a top-up
    assert math.ceil(backlog / threshold) >= most
    assert backlog / threshold > (most - 1) * (1 + HPA_TOLERANCE)


def _trusts(proxies, address):
    return any(ip_address(address) in ip_network(network) for network in proxies.split(","))


@pytest.mark.parametrize("overlay", ["development", "production"])
def test_the_manifests_trust_an_ingress_and_no_public_address(overlay):
    [settings] = [each["data"] for each in of_kind(overlay, "ConfigMap") if "BALLOTCAST_HOST" in each["data"]]
    assert _trusts(settings["FORWARDED_ALLOW_IPS"], "10.244.1.7")
    assert not _trusts(settings["FORWARDED_ALLOW_IPS"], "203.0.113.7")


def test_the_public_ingress_has_no_path_that_leads_to_the_console():
    [rule] = [rule for each in of_kind("production", "Ingress") for rule in each["spec"]["rules"]]
    paths = {each["path"]: each["pathType"] for each in rule["http"]["paths"]}
    assert paths.pop("/") == "Exact"
    assert not any(path.startswith("/desk") for path in paths)
    [settings] = [
        each["data"] for each in of_kind("production", "ConfigMap") if "BALLOTCAST_HOST" in each["data"]
    ]
    assert settings["BALLOTCAST_CONSOLE_URL"] == "https://localhost:8400/desk/"


def test_compose_trusts_a_proxy_on_its_host_and_no_public_address():
    proxies = compose_services()["api"]["environment"]["FORWARDED_ALLOW_IPS"]
    assert _trusts(proxies, "172.18.0.1")
    assert not _trusts(proxies, "203.0.113.7")


@pytest.mark.parametrize("overlay", ["development", "production"])
def test_the_manifests_give_api_its_theme_language_and_address(overlay):
    pod, maps = pod_templates(overlay)["api"]["spec"], config_maps(overlay)
    [api] = pod["containers"]
    assert maps[api["envFrom"][0]["configMapRef"]["name"]].keys() >= {
        "BALLOTCAST_LANGUAGE",
        "BALLOTCAST_PUBLIC_URL",
    }
    [folder] = [each["value"] for each in api["env"] if each["name"] == "BALLOTCAST_THEME"]
    [mount] = [each["name"] for each in api["volumeMounts"] if each["mountPath"] == folder]
    [volume] = [each["configMap"] for each in pod["volumes"] if each["name"] == mount]
    assert "theme.toml" in maps[volume["name"]]


@pytest.mark.parametrize("name", ["api", "cli"])
def test_compose_mounts_the_newsrooms_own_theme_wherever_a_page_is_made(name, tmp_path):
    service = compose_services(BALLOTCAST_THEME=str(tmp_path))[name]
    sources = {each["target"]: each["source"] for each in service["volumes"]}
    assert sources[service["environment"]["BALLOTCAST_THEME"]] == str(tmp_path)
