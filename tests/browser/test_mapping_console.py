"""Saying how a source is read, on a phone. Every poll and count is made up, and the feeds are local servers."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from ballotcast.sources.mapping import read_mapping
from ballotcast.v1 import input_service_pb2 as inputs
from ballotcast.v1 import night_pb2
from ballotcast.v1.forecast_service_pb2 import GetNightRequest
from ballotcast.v1.mapping_service_pb2 import ListMappingsRequest
from ballotcast.v1.run_service_pb2 import GetRunRequest, StartRunRequest
from tests.browser.editing import Editor
from tests.made_up_cycle import YEAR, ago, define_cycle, import_polls, import_results
from tests.system import eventually, up
from tests.web_server import web_server

pytestmark = pytest.mark.timeout(600)

MARKUP = "<img src=x onerror=alert(1)> \"&'"


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with up(tmp_path_factory.mktemp("home"), 1) as system, system.admin() as admin:
        define_cycle(admin)
        yield SimpleNamespace(system=system, admin=admin)


@pytest.fixture
def signed_in(desk, visit):
    def sign_in(name="Editor A", **device):
        page = visit(f"{desk.system.page}desk/", width=375, expected=r"status of 40[09]", **device)
        editor = Editor(page, desk.system)
        editor.page.set_default_timeout(60_000)
        editor.fill({"Your key": desk.system.shared["admin_key"], "Your name": name})
        editor.press("Sign in")
        return editor

    return sign_in


def saved(desk):
    return {
        each.name: read_mapping(each.mapping)
        for each in desk.admin.mappings.ListMappings(ListMappingsRequest()).mappings
    }


def stored(desk, kind, pollster):
    request = inputs.ListRowsRequest(cycle=YEAR, kind=kind)
    return [
        row.cells for row in desk.admin.inputs.ListRows(request).rows if row.cells["pollster"] == pollster
    ]


def choose(editor, roles):
    for heading, role in roles.items():
        editor.page.get_by_role("combobox", name=heading, exact=True).select_option(role)


def approval(firm, headings="Who,Closed,Up,Down", figures="42,54"):
    return f"{headings}\n{firm},{ago(5)},{figures}\n"


ROLES = {"Who": "pollster", "Closed": "end_date", "Up": "approve", "Down": "disapprove"}


def paste(editor, kind, rows):
    editor.go("polls/import")
    editor.fill({"Kind of input": kind, "Or paste": rows})
    editor.press("Check")


def test_a_wide_file_is_mapped_once_and_the_next_loads_with_no_question(desk, signed_in):
    def upload(firm):
        headings = ["Who", "Closed", "Wording", "Alder", "Birch", MARKUP, *(f"x{n}" for n in range(54))]
        rows = [
            [firm, ago(5), *cells, MARKUP, *[""] * 54]
            for cells in (("Form 1", "31", "24"), ("Form 2", "9", "8"))
        ]
        content = "\n".join(map("\t".join, [headings, *rows])).encode()
        editor.go("polls/import")
        editor.page.locator("#upload").set_input_files(
            {"name": "wide.tsv", "mimeType": "text/csv", "buffer": content}
        )
        editor.fill({"Kind of input": "primaries"})
        editor.press("Check")

    editor = signed_in()
    upload("Pollster A")
    editor.sees(MARKUP, "#columns")
    expect(editor.page.get_by_label("Place (needed)")).to_have_value("")
    editor.audit()
    choose(editor, {"Who": "pollster", "Closed": "end_date", "Wording": "ignore", MARKUP: "pollster"})
    editor.fill({"Place (needed)": "IA", "Party (needed)": "dem", "Name of the source": MARKUP})
    editor.press("Save it and check")
    editor.sees("Who", ".failure")  # two columns have one role
    assert not saved(desk)

    choose(editor, {MARKUP: "ignore", "Alder": "share", "Birch": "share"})
    editor.page.get_by_text("Keep only some rows by Wording").click()
    editor.page.get_by_label("Form 1").check()
    editor.sees("1 row would be read, and 1 line rejected", "#preview-status")
    editor.sees("IA", "#stored")
    editor.audit()
    editor.press("Save it and check")
    editor.sees(f"saved mapping {MARKUP}", ".how-read")
    editor.sees("No row is stored", ".done")
    editor.page.go_back()
    expect(editor.page.get_by_label("Form 1")).to_be_checked()
    editor.page.go_forward()
    assert "1 new" in editor.do({}, "Save 1 poll")

    upload("Pollster B")
    editor.sees(f"saved mapping {MARKUP}", ".how-read")
    editor.audit()
    editor.do({}, "Save 1 poll")
    (row,) = stored(desk, "primaries", "Pollster B")
    assert (row["state"], row["party"]) == ("IA", "dem") and "31" in row["shares"]

    editor.go("setup")
    editor.follow("See or change")
    editor.audit()
    choose(editor, {"Closed": "pollster"})
    editor.press("Save the mapping")
    editor.sees("“Pollster” is given by the column “Who” and by the column “Closed”", ".failure")
    choose(editor, {"Closed": "end_date"})
    editor.fill({"Place": "NH"})
    editor.page.wait_for_selector("#preview:not([aria-busy])", state="attached")
    editor.do({}, "Save the mapping")
    assert saved(desk)[MARKUP].constants["state"] == "NH"
    assert saved(desk)[MARKUP].labels == {"Wording": ["Form 1"]}
    editor.follow("Remove: <img")
    editor.do({}, "Remove it")
    assert not saved(desk)


def test_a_file_sent_as_the_wrong_kind_is_offered_its_own(desk, signed_in):
    editor = signed_in()
    paste(editor, "polls", approval("Pollster F", "pollster,end_date,approve,disapprove"))
    expect(editor.page.get_by_role("button", name="Read them as")).to_have_count(1)
    editor.audit()
    editor.do({}, "Read them as approval polls", "Save 1 poll")
    assert [row["approve"] for row in stored(desk, "approval", "Pollster F")] == ["42"]


def test_rows_on_other_questions_are_not_let_in_unawares(signed_in):
    editor = signed_in()
    rows = [f"{issue},Pollster G,{ago(days)},38,56" for issue, days in (("economy", 5), ("immigration", 9))]
    paste(editor, "approval", "\n".join(["issue,pollster,end_date,approve,disapprove", *rows]))
    editor.sees("If that is right, choose Cancel")
    choose(editor, {"issue": "ignore"})
    editor.sees("issue (economy, immigration)", "#mixed")
    figure = editor.page.locator("#stored").get_by_role("cell", name="56", exact=True).first.bounding_box()
    assert figure["x"] + 20 < editor.page.viewport_size["width"]
    editor.audit()
    editor.page.get_by_text("Keep only some rows by issue").click()
    editor.page.get_by_label("economy").check()
    expect(editor.page.locator("#mixed")).to_have_count(0)


def test_with_no_script_a_mapping_outlasts_going_back_and_is_used_once(desk, signed_in):
    editor = signed_in(java_script_enabled=False)
    paste(editor, "approval", approval("Pollster C"))
    choose(editor, ROLES | {"Down": "ignore"})
    editor.press("Use it once")
    editor.sees("Disapprove", "#preview-status")
    choose(editor, ROLES)
    editor.page.get_by_label("Name of the source").press("Enter")
    editor.sees("1 row would be read", "#preview-status")
    editor.press("Go back")
    editor.press("Check")
    editor.sees("Pollster C", "#stored")
    editor.press("Use it once")
    editor.press("Change how this file is read")
    choose(editor, {"Up": "disapprove", "Down": "approve"})
    editor.press("Use it once")
    editor.do({}, "Save 1 poll")
    assert [row["approve"] for row in stored(desk, "approval", "Pollster C")] == ["54"]
    assert not saved(desk)


def test_the_second_editor_to_take_a_name_is_told_and_may_replace_it(desk, signed_in):
    editor, other = signed_in(), signed_in("Editor B")
    for each, more in ((editor, {}), (other, {"Up": "disapprove", "Down": "approve"})):
        paste(each, "approval", approval("Pollster D"))
        choose(each, ROLES | more)
        each.fill({"Name of the source": "Source A"})
        each.sees("Source A", "#saving")
    editor.page.get_by_role("button", name="Save it and check").dblclick()
    editor.sees("saved mapping Source A", ".how-read")
    other.press("Save it and check")
    other.sees("Editor A", ".failure")
    other.audit()
    assert saved(desk)["Source A"].columns["Up"] == "approve"
    other.page.get_by_label("Replace the mapping that Editor A").check()
    other.sees("What will happen", "#saving")
    other.press("Save it and check")
    assert saved(desk)["Source A"].columns["Up"] == "disapprove"


def test_a_waiting_feed_is_settled_from_today(desk, signed_in):
    body = approval("Pollster E", "House,Done,Pro,Con").encode()
    with web_server(lambda *_: (200, {}, body)) as address:
        desk.admin.inputs.SetFeed(
            inputs.Feed(name="wire", cycle=YEAR, kind="approval", url=address, enabled=True)
        )
        editor = signed_in()
        editor.sees("The feed wire", "#waiting")
        editor.follow("Say how it is read")
        choose(editor, {"House": "pollster", "Done": "end_date", "Pro": "approve", "Con": "disapprove"})
        editor.sees("What will happen", "#saving")
        editor.page.wait_for_selector("#preview:not([aria-busy])")
        editor.audit()
        editor.do({}, "Save it and read the feed")
        assert eventually(lambda: stored(desk, "approval", "Pollster E"))[0]["approve"] == "42"
        desk.admin.inputs.SwitchFeeds(inputs.SwitchFeedsRequest(cycle=YEAR, name="wire"))


def test_counts_are_mapped_in_a_rehearsal_and_a_feed_that_changes_is_settled_from_the_queue(desk, signed_in):
    def counts():
        night = desk.admin.forecasts.GetNight(GetNightRequest(cycle=YEAR, rehearsal=True))
        return {count.unit: (count.dem, count.rep) for count in night.counts}

    import_results(desk.admin), import_polls(desk.admin, "ABC", 49, 45)
    desk.admin.runs.StartRehearsal(GetRunRequest(run_id=desk.admin.run(StartRunRequest(cycle=YEAR)).id))
    editor = signed_in()
    editor.go("night?rehearsal=1")
    editor.follow("Paste or import counts")
    editor.fill({"Or paste": "Where,Left,Right,Done\nGA,88000,110000,20"})
    editor.press("Check")
    choose(editor, {"Where": "state", "Left": "dem", "Right": "rep", "Done": "percent_in"})
    editor.fill({"Name of the source": "Tally"})
    editor.press("Save it and check")
    editor.sees("88000", "#stored")
    editor.audit()
    editor.do({}, "Save 1 count")
    assert eventually(counts) == {"GA": (88000, 110000)}

    served = [b"Where,Left,Right,Done\nPA,70000,60000,13"]
    with web_server(lambda *_: (200, {}, served[-1])) as address:
        feed = night_pb2.NightFeed(name="tally", format="file", url=address, interval_seconds=1)
        desk.admin.runs.SetNightFeed(night_pb2.SetNightFeedRequest(cycle=YEAR, rehearsal=True, feed=feed))
        eventually(lambda: "PA" in counts())
        served.append(b"Where,Port,Right,Done\nPA,140000,120000,26")
        editor.page.locator("#queue").get_by_role("link", name="Say how it is read").click()
        editor.sees("“Port”", "#changed-headings")
        editor.sees("“Left”", "#changed-headings")
        choose(editor, {"Port": "dem"})
        editor.sees("140000", "#stored")
        editor.audit()
        editor.do({}, "Save it and read the feed")
        eventually(lambda: counts()["PA"] == (140000, 120000))

        served.append(b"Where,Port,Right,Done,Spare\nPA,150000,130000,28,7")
        editor.page.locator("#queue").get_by_role("link", name="Say how it is read").click()
        button = editor.page.get_by_role("button", name="Go on reading it as before")
        button.focus()
        editor.page.keyboard.press("Enter")
        eventually(lambda: counts()["PA"] == (150000, 130000))
