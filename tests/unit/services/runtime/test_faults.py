"""What `up` says when a service stops being live."""

from queue import Queue

from ballotcast_services.local.faults import faults_told, news_of_faults
from ballotcast_services.runtime import service as module
from ballotcast_services.runtime.metrics import READY
from ballotcast_services.runtime.settings import Settings


def news(*looks):
    left = list(looks)
    return list(news_of_faults(lambda: set(left.pop(0)), lambda: not left))


def test_a_lasting_fault_is_told_once_and_so_is_its_end():
    assert news("", "a", "a", "a", "ab", "ab", "b", "", "") == [
        "Ballotcast is stuck (a). Stop it, and start it again.",
        "Ballotcast is stuck (a, b). Stop it, and start it again.",
        "Ballotcast is no longer stuck.",
    ]


def test_a_process_that_has_just_woken_is_not_called_stuck():
    assert news("", "a", "", "a", "") == []


async def test_an_event_loop_that_is_stuck_is_told_while_it_is_stuck(monkeypatch):
    monkeypatch.setattr(module, "STUCK_SECONDS", 0)
    service, told = module.Service("averages", Settings(internal_token="x" * 16), 0), Queue()
    with faults_told([service], told.put, 0.01):
        assert "stuck (the event loop in averages)" in told.get(timeout=30)  # this holds the loop
    await service.stop()
    READY.remove("averages")  # or its gRPC server would outlive the interpreter
