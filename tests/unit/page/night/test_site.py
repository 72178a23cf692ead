"""What the night's page, frames, pictures, cards and exports say, and what they must never say."""

import json
import re

import pytest

from ballotcast.election.units import UNITS
from ballotcast.page import paths
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.night.site import NightSite
from ballotcast.wording import percent
from tests.made_up_night import LATE, bluest, made_up_night, retract
from tests.made_up_report import SCRIPT, campaign_run, early_run, three_way_run
from tests.unit.page.reading import picture_words, tag, words

TIED = "AZ CA CO CT DC DE HI IL MA MD ME ME-1 MI MN NH NJ NM NV NY OR RI VA VT WA WI"
FRAMES = sorted(path for path in paths.night_files(UNITS) if re.fullmatch(r"charts/.*html", path))


def site_of(night, **options):
    return NightSite(night, Newsroom(**options))


def fills(site):
    found = re.findall(
        r'data-unit="([^"]*)"[^>]*><path [^>]*fill="var\(--([a-z-]+)', site.read("charts/map.html").decode()
    )
    assert len(dict(found)) == 56
    return dict(found)


def test_it_leads_with_the_called_votes_and_then_gives_the_estimate_with_its_range_and_course():
    night = made_up_night({"CA": "dem", "TX": "rep", "OK": "rep"})
    forecast, text = night.forecast, words(site_of(night).index())
    assert "Biden has 55 electoral votes, and Trump has 45" in text
    assert "438 electoral votes not called" in text
    assert f"Biden: {sum(count.dem for count in night.counts):,} votes" in text
    assert (
        f"{percent(forecast.dem_win_probability)} Biden {percent(forecast.rep_win_probability)} Trump" in text
    )
    dem_leads = forecast.dem_electoral_votes > forecast.rep_electoral_votes
    ends = forecast.electoral_vote_quantiles if dem_leads else forecast.rep_electoral_vote_quantiles
    assert f"80% range {ends.p10:.0f} to {ends.p90:.0f}" in text
    assert "The chance of winning, through the night" in text
    assert "Biden needs 215 more electoral votes" in text


def test_what_is_left_is_plain_arithmetic_and_a_district_is_not_counted_twice():
    night = made_up_night(on_air=False)
    del night.counts[:]
    night.counts.add(unit="ME", dem=300_000, rep=500_000, percent_in=50)
    night.counts.add(unit="ME-1", dem=200_000, rep=200_000, percent_in=100)
    text = words(site_of(night).index())
    assert "Trump +25.0 50% counted The lead is 200,000 votes. About 800,000 votes are left." in text
    assert "To draw level, Biden needs 63% of them." in text
    assert "Even >99% counted Nearly all the expected votes are in." in text
    assert "Biden: 300,000 votes" in text


def pennsylvania(**count):
    night = made_up_night(on_air=False)
    del night.counts[:]
    night.counts.add(unit="PA", **count)
    return words(site_of(night).read("states/PA.html"))


@pytest.mark.parametrize(
    ("dem", "rep", "other", "said"),
    [
        (4000, 4001, 0, "Biden needs just over half of them"),
        (3992, 4008, 0, "Biden needs just over half of them"),
        (3980, 4020, 0, "Biden needs 51% of them"),
        (5000, 3000, 0, "Trump needs >99% of them"),
        (5001, 2999, 0, "That is fewer than the lead"),
        (2850, 3150, 2000, "Biden needs 60% of those that go to Biden or Trump"),
        (2100, 3900, 2000, "Biden needs 1,800 more of them than Trump"),
    ],
)
def test_whoever_trails_needs_more_than_half_of_what_is_left(dem, rep, other, said):
    text = pennsylvania(dem=dem, rep=rep, other=other, percent_in=80)
    assert "About 2,000 votes are left." in text
    assert said in text
    if share := re.search(r"needs (\d+)%", said):
        theirs = (dem + rep) // 4
        fewest = next(won for won in range(theirs + 1) if dem + won >= rep + theirs - won)
        assert int(share[1]) == round(100 * fewest / theirs)


def test_the_percent_counted_is_rounded_as_the_desk_rounds_it():
    assert "84% counted" in pennsylvania(dem=5, rep=4, percent_in=83.6)


def test_every_state_that_would_win_it_is_named():
    winners = ["AZ", "FL", "GA", "NC", "OH", "PA", "TX"]
    calls = dict.fromkeys(set(TIED.split()) - {"AZ"}, "dem") | {"IA": "dem", "ME-2": "dem", "NE-2": "dem"}
    calls |= {
        unit.code: "rep" for unit in campaign_run().forecast.units if unit.code not in {*calls, *winners}
    }
    text = words(site_of(made_up_night(calls, counted=0)).index())
    ways = text.split("Biden needs 4 more electoral votes Any one of these would be enough:")[1]
    for name in ("Arizona", "Florida", "Georgia", "North Carolina", "Ohio", "Pennsylvania", "Texas"):
        assert name in ways.split("Trump needs")[0]


def test_a_retraction_is_told_wherever_the_call_was_shown():
    night = made_up_night()
    plain, site = site_of(night), site_of(retract(night, "AZ", "dem", (4, 1), SCRIPT))
    for path in ("index.html", "states/AZ.html", *FRAMES):
        text = words(site.read(path))
        assert re.search(r"On November 4, 2020, 1:00.*we retracted our call of Arizona for Biden", text), path
        assert SCRIPT in text
        assert SCRIPT.encode() not in site.read(path)
        assert "Call retracted: Arizona" in tag(site.read(path), "og:description")
    assert "Call retracted: Arizona" in " ".join(picture_words(site, "map"))
    for code, changes in (("AZ", True), ("US", True), ("OH", False)):
        assert (site.read(f"cards/{code}.png") != plain.read(f"cards/{code}.png")) == changes
    (row,) = json.loads(site.read("exports/retractions.json"))
    assert (row["unit"], row["party"], row["retract_time"]) == ("AZ", "dem", "2020-11-04T06:00:00Z")


def test_a_retractions_note_is_not_read_as_said_of_the_later_call():
    site = site_of(retract(made_up_night({"AZ": "rep"}), "AZ", "dem", (4, 1), "It was too early."))
    assert "for Biden. It was too early. We have since called it for Trump." in words(site.index())


def test_several_retractions_and_a_call_for_the_other_side_are_all_told():
    site = site_of(retract(retract(made_up_night({"AZ": "rep"}), "AZ", "dem", (4, 1)), "FL", "rep", (2, 0)))
    assert "our call of Arizona for Biden. We have since called it for Trump." in words(site.index())
    assert "our call of Florida for Trump." in words(site.index())
    assert "these calls: Florida for Trump and Arizona for Biden." in words(site.read("charts/headline.html"))


def test_the_course_marks_and_explains_the_stretch_in_which_a_wrong_call_stood():
    """The course has points 7, 3 and 0 hours before its end. Ohio's call was taken back before it began."""
    site = site_of(retract(retract(made_up_night(), "OH", "dem", (9, 8)), "AZ", "dem", (3.5, 0)))
    frame = site.read("charts/estimate-chance.html").decode()
    wide, _ = re.findall(r'class="retracted" x="([\d.]+)" y="\d+" width="([\d.]+)"', frame)
    start, *_, end = (
        float(each.split(",")[0]) for each in re.search(r'<polyline points="([^"]*)', frame)[1].split()
    )
    assert [float(each) for each in wide] == pytest.approx([(start + end) / 2, (end - start) / 2], abs=0.1)
    assert "took as certain a call that we later retracted" in words(frame.encode())
    assert re.search(
        r"Called from 10:30.* to 2:00.*: Arizona for Biden", " ".join(picture_words(site, "estimate-votes"))
    )
    assert frame.count("With a call that we later retracted: Arizona for Biden") == 2
    assert [row["retracted_calls"] for row in json.loads(site.read("exports/course.json"))] == [
        "",
        "AZ=dem",
        "",
    ]


@pytest.mark.parametrize("calls", [{}, {"TX": "rep"}])
def test_a_final_night_says_so_and_awaits_nothing(calls):
    night = made_up_night(calls)
    night.stale_since.FromDatetime(LATE)
    night.final_time.FromDatetime(LATE)
    site = site_of(night)
    for path in ("index.html", "states/PA.html", "states/AK.html", *FRAMES):
        text = words(site.read(path))
        assert "Final. We ended our count on November 4, 2020" in text, path
        live = (
            r"delayed|so far|\byet\b|tonight|just now|[Ll]eft|Updated|being counted|Counting|Paths|Chance of"
        )
        assert not re.findall(live, text), path
    assert "How the estimate moved" in words(site.index())
    assert "Final" in " ".join(picture_words(site, "map"))
    rows = json.loads(site.read("exports/counts.json"))
    assert {(row["stale_since"], row["final_time"]) for row in rows} == {(None, "2020-11-04T07:00:00Z")}


def test_every_heading_of_a_rehearsal_says_what_it_is():
    night = made_up_night(bluest(32))
    night.rehearsal = True
    site = site_of(night)
    for path in ("index.html", "states/PA.html", *FRAMES):
        assert words(re.search(rb"<h1.*?</h1>", site.read(path), re.DOTALL)[0]).startswith("Rehearsal: "), (
            path
        )
        assert b'content="noindex"' in site.read(path)


def test_with_the_estimate_off_the_counts_and_calls_stay_and_no_chance_is_shown():
    on, off = (site_of(made_up_night({"TX": "rep"}, on_air=each)) for each in (True, False))
    votes = next(f"{count.dem:,}" for count in off.night.counts if count.unit == "PA")
    for path in ("index.html", "states/PA.html", *FRAMES):
        assert re.search(rb"[Cc]hance|favored|simulat", on.read(path)) or "votes" in path, path
        assert not re.search(rb"[Cc]hance of|Chances|favored|simulat|% range", off.read(path)), path
    assert votes in words(off.index())
    assert "Called for Trump" in words(off.read("states/TX.html"))
    assert "We are not showing an estimate just now" in picture_words(off, "estimate-chance")
    assert json.loads(off.read("exports/course.json")) == []


def test_before_any_count_it_gives_the_final_forecast_given_the_calls_and_says_so():
    night = made_up_night({"PA": "rep", "FL": "rep"}, counted=0)
    chance = percent(night.forecast.dem_win_probability)
    assert chance != percent(campaign_run().forecast.dem_win_probability)
    for path in ("index.html", "charts/headline.html"):
        text = words(site_of(night).read(path))
        assert f"{chance} Biden" in text or f"Biden {chance}" in text
        assert "our final forecast, given the calls" in text


@pytest.mark.parametrize("on_air", [True, False])
def test_only_a_call_is_certain_or_has_a_full_colour(on_air):
    """Maine's districts decide the state, and every vote is in, but nobody has called it."""
    calls = {"ME-1": "dem", "ME-2": "dem"}
    site = site_of(made_up_night(calls, counted=100, on_air=on_air))
    assert {code: fill for code, fill in fills(site).items() if fill in ("dem", "rep")} == calls
    for path in ("index.html", "states/ME.html", "states/DC.html", *FRAMES):
        page = site.read(path)
        assert not re.search(
            r"\b(100|0)%", words(page) + "".join(re.findall(r'tip"?[=:]"[^"]*', page.decode()))
        ), path
        assert b"has won" not in page


def test_a_winner_is_named_only_once_the_calls_reach_a_majority():
    assert "has won" not in words(site_of(made_up_night(bluest(15), counted=0)).index())
    site = site_of(made_up_night(bluest(32), counted=0))
    assert "Joe Biden has won the electoral college" in words(site.index())
    assert "Joe Biden has won the electoral college" in picture_words(site, "headline")
    assert "Paths to 270" not in words(site.index())


def test_269_each_is_a_tie():
    calls = {
        unit.code: "dem" if unit.code in TIED.split() else "rep" for unit in campaign_run().forecast.units
    }
    site = site_of(made_up_night(calls, counted=0))
    for path in ("index.html", "charts/headline.html"):
        text = words(site.read(path))
        assert "The electoral college is tied, so the House will choose the president" in text
        assert "269 Joe Biden 269 Donald Trump" in text
        assert not re.search(r"\b0%", text)


def test_a_third_winner_has_his_or_her_own_votes_and_can_deny_both_a_majority():
    run = three_way_run()
    calls = {unit.code: "dem" if unit.code in TIED.split() else "rep" for unit in run.forecast.units}
    night = made_up_night(calls | {"UT": "Candidate C"}, run=run, on_air=False)
    next(count for count in night.counts if count.unit == "UT").other = 9_000_000
    site = site_of(night)
    text = words(site.index())
    assert "Nobody can reach 270, so the House will choose the president" in text
    assert "269 Joe Biden 263 Donald Trump" in text
    assert "Candidate C 6" in text
    assert fills(site)["UT"] == "other"
    assert "Share of these Candidate C 9,000,000" in words(site.read("states/UT.html"))


@pytest.mark.parametrize("label", ["Rehearsal", "Counts delayed"])
def test_a_rehearsal_and_a_silent_feed_are_marked_everywhere(label):
    night = made_up_night()
    plain = site_of(night)
    if label == "Rehearsal":
        night.rehearsal = True
    else:
        night.stale_since.FromDatetime(LATE)
    site = site_of(night)
    for path in ("index.html", "states/PA.html", *FRAMES):
        assert f"{label}." in words(site.read(path))
        assert label in tag(site.read(path), "og:description")
    for name in ("headline", "map", "estimate-votes"):
        assert label in " ".join(picture_words(site, name))
    assert site.read("cards/PA.png") != plain.read("cards/PA.png")
    for name in ("toplines", "states", "counts", "course"):
        rows = json.loads(site.read(f"exports/{name}.json"))
        assert {bool(row["rehearsal" if night.rehearsal else "stale_since"]) for row in rows} == {True}


def test_cards_follow_the_calls_and_never_carry_the_estimate():
    on, off, called = map(
        site_of, (made_up_night(), made_up_night(on_air=False), made_up_night({"TX": "rep"}))
    )
    for path in ("cards/US.png", "cards/TX.png"):
        assert on.read(path) == off.read(path) != called.read(path)


def test_the_night_and_the_frozen_runs_page_share_out_every_file():
    own = {path for path in site_of(made_up_night()).paths() if not path.startswith("assets/")}
    frozen = campaign_run().site(frozen=True)
    assert own == paths.night_files(UNITS)
    assert not own & set(frozen.paths())
    assert {path for path in campaign_run().site().paths() if not path.startswith("data/")} <= own | set(
        frozen.paths()
    )
    for path in ("forecast.html", "charts/chance-over-time.html"):
        assert "Before any results" in words(frozen.read(path))


def test_a_night_with_no_nominees_reads_in_spanish_and_an_editors_note_stays_text():
    night = made_up_night({"VT": "dem"}, counted=0, run=early_run())
    night.forecast.editors_note.text = SCRIPT
    page = site_of(night, language="es").index()
    assert "Noche electoral de 2028" in words(page)
    assert SCRIPT.encode() not in page
    assert SCRIPT in words(page)


@pytest.mark.parametrize(
    ("calls", "headline"),
    [
        ({"VT": "dem", "KY": "rep"}, "The Republican has 8 electoral votes, and the Democrat has 3"),
        ({"VT": "dem", "WY": "rep"}, "The Democrat and the Republican each have 3 electoral votes"),
        ({"NE-2": "dem"}, "The Democrat has the first electoral vote"),
    ],
)
def test_a_headline_with_no_nominees_begins_with_a_capital(calls, headline):
    assert headline in words(site_of(made_up_night(calls, counted=0, run=early_run())).index())
