"""Nominees, waiting rows and embargoes in the console, with two editors. Every poll here is made up."""

from datetime import UTC, datetime, timedelta

import pytest

from ballotcast.v1 import input_service_pb2 as inputs
from ballotcast.v1.report_pb2 import Poll
from tests.browser.editing import Editor
from tests.made_up_cycle import YEAR, ago
from tests.system import up

pytestmark = pytest.mark.timeout(600)


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    with up(tmp_path_factory.mktemp("home"), 0, automatic=False) as system:
        yield system


@pytest.fixture
def signed_in(system, visit):
    def sign_in(name="Editor A"):
        editor = Editor(visit(f"{system.page}desk/", width=375, expected="status of 40[09]"), system)
        editor.page.set_default_timeout(60_000)
        editor.fill({"Your key": system.shared["admin_key"], "Your name": name})
        editor.press("Sign in")
        return editor

    return sign_in


def add(system, pollster, embargo=None, **changes):
    poll = {
        "pollster": pollster,
        "state": "PA",
        "start_date": ago(12),
        "end_date": ago(10),
        "dem": 47,
        "rep": 46,
    }
    with system.admin() as admin:
        request = inputs.AddPollRequest(cycle=YEAR, poll=Poll(**poll | changes), embargo_time=embargo)
        return admin.inputs.AddPoll(request).poll_ids[0]


def test_the_first_nominee_is_asked_about_plain_polls_and_a_ticket_can_be_taken_back(system, signed_in):
    add(system, "Pollster Plain")
    editor = signed_in()
    editor.go("setup/nominee")
    editor.fill({"Nominee": "Candidate A"})
    editor.press("Continue")
    editor.sees("1 generic poll will stop counting: Pollster Plain", ".confirmation")
    editor.press("Continue")
    editor.sees("Choose yes or no", ".error")
    editor.audit()
    editor.fill({"Whether the plain polls": "yes"})
    editor.press("Continue")
    editor.sees("1 general-election poll will count in all", ".confirmation")
    assert "1 plain poll is taken to be about this nominee" in editor.do({}, "Name the nominee")

    editor.go("setup/nominee")
    told = editor.do({"Nominee": "Candidate B", "Nominee since": ago(30)}, "Continue", "Name the nominee")
    assert "nominee is still Candidate A" in told
    editor.audit()
    editor.follow("Take back: Candidate A")
    editor.audit()
    assert "Candidate B is the Democratic nominee, in place of Candidate A" in editor.do({}, "Take it back")
    editor.follow("Take back: Candidate B")
    assert "has no nominee" in editor.do({}, "Take it back")


def test_two_editors_accept_one_waiting_poll(system, signed_in):
    poll = add(system, "Pollster Swapped", state="CA", dem=34, rep=60)
    editor, other = signed_in(), signed_in("Editor B")
    for each in (editor, other):
        each.go(f"rows/accept?kind=polls&id={poll}")
    editor.sees("the sides may be swapped", ".confirmation")
    editor.audit()
    assert "has started to count: Pollster Swapped" in editor.do({}, "Accept it")
    other.fill({"Reason": "I rang the pollster"})
    other.press("Accept it")
    other.sees("already accepted, by Editor A", ".failure")
    other.go("log?q=pollster+swapped")
    other.sees("I rang the pollster")
    other.go("rows/changes")
    other.sees("Accepted: Pollster Swapped, CA")
    other.audit()


def test_either_part_of_a_partly_embargoed_poll_can_be_amended(system, signed_in):
    poll = add(system, "Pollster Partly", state="WI")
    add(system, "Pollster Partly", datetime.now(UTC) + timedelta(days=1), state="WI", dem=49)
    editor = signed_in()
    editor.go(f"rows/amend?kind=polls&id={poll}")
    editor.audit()
    told = editor.do({"Republican, %": 44, "Reason": "A typo"}, "Continue", "Amend it")
    assert "no part of this reaches readers" in told
    editor.follow("Amend")
    editor.follow("Amend the figures that readers have")
    editor.audit()
    told = editor.do({"Republican, %": 45, "Reason": "A typo"}, "Continue", "Amend it")
    assert "now reads Generic Democrat 47; Generic Republican 45" in told


def test_a_key_is_made_and_revoked(signed_in):
    editor = signed_in()
    editor.go("setup/keys")
    editor.fill({"Name": "made-up"})
    editor.press("Continue")
    editor.press("Make the key")
    editor.sees("bc_", "#secret")
    editor.follow("Back to the keys")
    editor.follow("Revoke made-up")
    assert "is revoked for good" in editor.do({}, "Revoke it")


def test_several_names_are_confirmed_in_one_step(system, signed_in):
    for place, name in enumerate(("Cedar", "Hazel", "Cedr", "Hazell")):
        add(
            system, f"Pollster {name}", state="MI", sample_size=700 + place, rep_candidate=f"Candidate {name}"
        )
    editor = signed_in()
    editor.go()
    editor.sees("It may be a slip for Candidate Cedar", "#waiting")
    editor.audit()
    editor.follow("Confirm 2 names")
    editor.audit()
    editor.press("Continue")
    editor.sees("Answer for at least one", ".failure")
    for name, answer in (("Cedr", "same"), ("Hazell", "new")):
        editor.fill({"It is": answer}, editor.page.get_by_role("group", name=f"Candidate {name}"))
    editor.press("Continue")
    editor.sees("a new candidate who is not “Candidate Hazel”", ".confirmation")
    assert "“Candidate Cedr” now counts as “Candidate Cedar”" in editor.do({}, "Confirm")
    editor.go("rows/names")
    editor.sees("No name waits")
    editor.go("rows/changes")
    editor.sees("Confirmed: “Candidate Cedr” as “Candidate Cedar”")
