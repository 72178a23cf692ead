import re
from pathlib import Path

import pytest
import yaml

from tests.deploy.tools import REPOSITORY, program, run

pytestmark = [pytest.mark.deploy, pytest.mark.timeout(900)]

FOLDER = REPOSITORY / "deploy/prometheus"
CASES = Path(__file__).with_name("alert_cases.yml")


def test_promtool_accepts_the_configuration_and_the_rules():
    run(program("promtool"), "check", "config", "--syntax-only", FOLDER / "prometheus.yml")
    run(program("promtool"), "check", "rules", "--lint-fatal", FOLDER / "alerts.yml")


def test_each_alert_fires_when_it_should_and_only_then():
    run(program("promtool"), "test", "rules", CASES)


def test_each_alert_has_a_case_and_a_section_in_the_guide():
    [group] = yaml.safe_load((FOLDER / "alerts.yml").read_text())["groups"]
    names = [rule["alert"] for rule in group["rules"]]
    assert set(re.findall(r"alertname: (\w+)", CASES.read_text())) == set(names)
    assert re.findall(r"^## (\w+)$", (REPOSITORY / "docs/operators/alerts.md").read_text(), re.M) == names
