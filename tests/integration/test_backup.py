"""`ballotcast database`, on made-up inputs."""

import stat
from types import SimpleNamespace

import pytest

from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.v1.forecast_service_pb2 import GetNightRequest
from ballotcast.v1.log_service_pb2 import ListLogRequest
from ballotcast.v1.run_service_pb2 import CallUnitRequest, GetRunRequest, StartRunRequest
from ballotcast_services.local.backup import without_password
from tests.made_up_files import import_files, made_up_files
from tests.system import environment, run_command, up

pytestmark = pytest.mark.slow


def contents(admin, run):
    forecasts = [admin.forecast(2020, model=model) for model in run.models]
    for forecast in forecasts:
        forecast.ClearField("age_seconds")
    return (
        forecasts,
        admin.forecasts.GetNight(GetNightRequest(cycle=2020)).calls,
        admin.inputs.ListCorrections(pb.ListCorrectionsRequest(cycle=2020)),
        admin.inputs.ListPolls(pb.ListPollsRequest(cycle=2020, page_size=5000)),
        admin.log.ListLog(ListLogRequest()).entries,
    )


def exclude(admin, pollster):
    correction = pb.Correction(exclude=pb.Exclusion(pollster=pollster), reason="made up")
    request = pb.CreateCorrectionRequest(cycle=2020, correction=correction, request_id=pollster)
    return admin.inputs.CreateCorrection(request)


def call(admin, unit):
    return admin.runs.CallUnit(CallUnitRequest(cycle=2020, unit=unit, party="dem", confirmed=True))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    file = tmp_path_factory.mktemp("backups") / "first.dump"
    with up(tmp_path_factory.mktemp("original"), 1, automatic=False) as system, system.admin() as admin:
        import_files(admin, made_up_files(polls=60))
        exclude(admin, "Pollster A")
        run = admin.run(StartRunRequest(cycle=2020))
        admin.runs.FreezeRun(GetRunRequest(run_id=run.id))
        call(admin, "CA")
        system.command("database", "backup", file)
        yield SimpleNamespace(system=system, file=file, run=run, contents=contents(admin, run))


def test_a_damaged_backup_restores_nothing_and_a_whole_one_everything(original, tmp_path):
    cut_short, home = tmp_path / "cut-short.dump", tmp_path / "home"
    cut_short.write_bytes(original.file.read_bytes()[:-100])
    refused = run_command(environment(home), "database", "restore", cut_short, succeeds=False)
    assert "nothing was written" in refused.stderr

    run_command(environment(home), "database", "restore", original.file)
    again = run_command(environment(home), "database", "restore", original.file, succeeds=False)
    assert "not empty" in again.stderr
    with up(home, 0, automatic=False) as system, system.admin() as admin:
        assert contents(admin, original.run) == original.contents
        assert admin.runs.ReproduceRun(GetRunRequest(run_id=original.run.id)).matches
        assert exclude(admin, "Pollster B").id == 2
        assert admin.log.ListLog(ListLogRequest(page_size=1)).entries[0].id == "correction 2"
        assert exclude(
            admin, "Pollster A"
        ).outcome.changed  # the first answer, where a new act would change nothing
        assert {each.unit for each in call(admin, "NY").calls} == {"CA", "NY"}


def test_a_backup_is_for_its_owner_and_replaces_nothing(original):
    before = original.file.read_bytes()
    assert "exists" in original.system.command("database", "backup", original.file, succeeds=False).stderr
    assert original.file.read_bytes() == before
    assert stat.S_IMODE(original.file.stat().st_mode) == 0o600
    assert list(original.file.parent.iterdir()) == [original.file]


def test_a_database_that_services_are_using_is_not_restored_into(original, tmp_path):
    url = original.system.shared["database_url"]
    refused = run_command(
        environment(tmp_path, database_url=url), "database", "restore", original.file, succeeds=False
    )
    assert "services are using" in refused.stderr


@pytest.mark.parametrize(
    ("url", "bare", "password"),
    [
        (
            "postgres://desk:a%40b:c@db:5432/x?sslmode=require",
            "postgresql://desk@db:5432/x?sslmode=require",
            "a@b:c",
        ),
        ("postgresql://db1,db2/x?password=a%26b&user=desk", "postgresql://db1,db2/x?user=desk", "a&b"),
        ("postgresql:///x?host=/run/postgresql", "postgresql:///x?host=/run/postgresql", ""),
    ],
)
def test_the_password_stays_off_the_command_line(url, bare, password):
    assert without_password(url) == (bare, password)
