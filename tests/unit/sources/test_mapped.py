"""Files read through a mapping, and the mappings that are proposed for them. Every figure is made up."""

import json

import pandas as pd
import pytest

from ballotcast.election.cycles import built_in_cycle
from ballotcast.inputs.kinds import KINDS
from ballotcast.inputs.shares import read_shares
from ballotcast.sources.counts import read_counts
from ballotcast.sources.mapping import FileFacts, MappingNeededError, SourceMapping, read_mapping
from ballotcast.sources.proposal import file_headings, propose_mapping
from ballotcast.sources.readers import read_input
from ballotcast.sources.reading import ReadOptions
from ballotcast.sources.roles import roles_of
from tests.input_files import ROWS, read_lines, read_rows

CYCLE = built_in_cycle(2028)
SURVEY = {name: value for name, value in ROWS["polls"].items() if name not in ("dem", "rep")}
PRIMARY = SURVEY | {"party": "dem", "Alder": 31, "Birch": 24}
FIELD = {"Alder": 31, "Birch": 24}


def mapping_for(row, *ignored, **roles):
    return SourceMapping({heading: heading for heading in row if heading not in ignored} | roles)


def proposed(kind, *lines, given=None):
    return propose_mapping(kind, "\n".join(lines).encode(), CYCLE, given)


def field(reading):
    (shares,) = reading.rows["shares"]
    return read_shares(shares)


@pytest.mark.parametrize("kind", ROWS)
def test_every_kind_reads_the_same_under_other_headings_and_from_constants(kind):
    row = ROWS[kind]
    constant, *rest = row
    renamed = {f"Spalte {number}": row[role] for number, role in enumerate(rest)}
    mapping = SourceMapping(dict(zip(renamed, rest, strict=True)), {constant: str(row[constant])})
    mapped = read_rows(kind, renamed | {"office": "Senate"}, mapping=mapping)
    pd.testing.assert_frame_equal(mapped.rows, read_rows(kind, row).rows)
    assert set(row) <= set(roles_of(kind))


def test_a_row_for_each_candidate_with_one_date_and_no_place_is_national():
    lines = (
        "Candidate,Polling,Firm,Where,DMY",
        "Alder,31,Pollster A,NULL,2026-10-03",
        "Birch,24,Pollster A,,2026-10-03",
    )
    mapping = read_mapping(
        '[columns]\nCandidate = "candidate"\nPOLLING = "pct"\nFirm = "pollster"\nWhere = "state"\nDMY = "end_date"\n'
        '[constants]\nparty = "Democratic"'
    )
    reading = read_lines("primaries", "Our polls", "", *lines, mapping=mapping)
    assert field(reading) == FIELD
    assert reading.rows[["unit", "start_date"]].to_numpy().tolist() == [["US", pd.Timestamp("2026-10-03")]]


def test_labels_choose_the_rows_and_replace_ballotcasts_own_judgement():
    rows = (ROWS["approval"] | {"question": text, "approve": n} for text, n in (("Q7 job", 44), ("Iran", 30)))
    mapping = read_mapping(
        "[columns]\n"
        + "".join(f'{name} = "{name}"\n' for name in (*ROWS["approval"], "question"))
        + '[labels]\nquestion = "q7 JOB"'
    )
    reading = read_rows("approval", *rows, mapping=mapping)
    assert reading.rows["approve"].tolist() == [44]
    assert [(each.line, each.routine) for each in reading.rejected] == [(3, True)]


def test_cells_can_be_replaced_and_a_title_can_give_the_place():
    lines = "Firm,Ended,Yes,No,Who", "Ohio,,,,", "Pollster A,2026-10-03,44,52,Wahlberechtigte"
    roles = {
        "Firm": "pollster",
        "Ended": "end_date",
        "Yes": "approve",
        "No": "disapprove",
        "Who": "population",
    }
    mapping = SourceMapping(
        roles | {"the heading above it": "state"}, replace={"Who": {"wahlberechtigte": "rv"}}
    )
    rows = read_lines("approval", *lines, mapping=mapping).rows
    assert rows[["unit", "population"]].to_numpy().tolist() == [["OH", "rv"]]


@pytest.mark.parametrize(
    ("dates", "first"),
    [("10/13 - 10/15", "2026-10-13"), ("Dec 28 - Jan 3", "2025-12-28"), ("3 May 2025", "2025-05-03")],
)
def test_a_year_completes_only_the_dates_that_have_none(dates, first):
    row = {"dates": dates, "approve": 44, "disapprove": 52}
    mapping = SourceMapping(mapping_for(row).columns, {"year": "2026"})
    assert read_rows("approval", row, mapping=mapping).rows["start_date"].tolist() == [pd.Timestamp(first)]


def test_a_partys_column_names_a_candidate_only_where_the_mapping_or_a_mark_does():
    row = SURVEY | {"Alder": 46, "Rowan (R)": 41, "White": 5}
    roles = mapping_for(SURVEY, Alder="dem", White="share", **{"Rowan (R)": "share"}).columns
    plain = read_rows("polls", row, mapping=SourceMapping(roles))
    assert "'Alder' is read as the nominee's" in plain.notes[0]
    named = proposed(
        "polls", ",".join(row), ",".join(map(str, row.values())), given=SourceMapping(roles)
    ).mapping
    rows = read_rows("polls", row, mapping=named).rows
    assert rows[["dem_candidate", "rep_candidate", "others"]].to_numpy().tolist() == [
        ["Alder", "Rowan", '{"White":5.0}']
    ]


@pytest.mark.parametrize(
    ("mapping", "cause"),
    [
        (mapping_for(ROWS["polls"], "state"), "gives no state"),
        (mapping_for(ROWS["polls"], firm="pollster"), "reads 'firm'"),
        (mapping_for(ROWS["polls"], sample_size="smaple"), "'smaple'"),
        (mapping_for(ROWS["polls"], start_date="end_date"), "'end_date' is given twice"),
        (mapping_for(ROWS["polls"], DEM="rep"), "'dem' twice"),
        (SourceMapping(mapping_for(ROWS["polls"]).columns, names={"dme": "Alder"}), "reads 'dme'"),
        (SourceMapping(mapping_for(ROWS["polls"]).columns, replace={"sate": {"a": "b"}}), "reads 'sate'"),
        (SourceMapping(mapping_for(ROWS["polls"]).columns, names={"dem": "Rowan (R)"}), "other party's"),
        (mapping_for(ROWS["polls"], "sample_size", **{"sample size #": "sample_size"}), "no such heading"),
        (SourceMapping(mapping_for(ROWS["polls"]).columns, {"state": "PA"}), "'state' is given twice"),
    ],
)
def test_a_mapping_that_does_not_fit_says_why(mapping, cause):
    with pytest.raises(MappingNeededError, match=cause):
        read_rows("polls", ROWS["polls"], mapping=mapping)


def test_an_embargo_is_passed_over_only_by_name():
    row = ROWS["polls"] | {"Embargo (Pacific)": "2028-05-05", "hour": "6am"}
    with pytest.raises(MappingNeededError, match="embargo"):
        read_rows("polls", row, mapping=mapping_for(ROWS["polls"]))
    roles = mapping_for(ROWS["polls"], hour="embargo_hour", **{"Embargo (Pacific)": "embargo"}).columns
    reading = read_rows("polls", row, mapping=SourceMapping(roles, {"timezone": "PT"}))
    assert reading.rows["embargo_until"].tolist() == [pd.Timestamp("2028-05-05 13:00")]


@pytest.mark.parametrize(
    "extra",
    [
        {"value": "+7.0"},
        {"Mail": 0},
        {"White": 60},
        {"Cell phones": 40},
        {"zork": 3},
        {"Ann Winner": 9},
        {"Rex Grade": 9},
        {"Lean": 9},
    ],
)
def test_a_column_that_may_be_no_candidates_waits_for_a_mapping(extra):
    with pytest.raises(MappingNeededError, match=next(iter(extra))):
        read_rows("primaries", PRIMARY | extra)
    mapping = mapping_for(PRIMARY, Alder="share", Birch="share")
    assert field(read_rows("primaries", PRIMARY | extra, mapping=mapping)) == FIELD


def test_an_answer_that_is_nobody_stays_nobody_as_a_share():
    answers = {"Someone else": 3, "Other": 2, "Not sure": 9}
    roles = dict.fromkeys(answers, "share")
    mapping = mapping_for(PRIMARY, Alder="share", Birch="share", **roles)
    assert field(read_rows("primaries", PRIMARY | answers, mapping=mapping)) == FIELD
    rows = read_rows("polls", ROWS["polls"] | answers, mapping=mapping_for(ROWS["polls"], **roles)).rows
    assert rows[["other", "others"]].to_numpy().tolist() == [[5, ""]]


@pytest.mark.parametrize("heading", ["Hornbeam", "Ida White", "Page"])
def test_an_unmarked_third_candidate_is_neither_assumed_nor_dropped(heading):
    with pytest.raises(MappingNeededError, match=heading):
        read_rows("polls", ROWS["polls"] | {heading: 4})


@pytest.mark.parametrize(
    ("kind", "lines", "roles", "missing"),
    [
        (
            "primaries",
            ["Who,Polling,Pollster,State,Sample_Size,Voter_Type,DMY,party",
             "Alder,31,Pollster A,NULL,600,Likely Voters,2026-10-03,dem",
             "Birch,24,Pollster A,NULL,600,Likely Voters,2026-10-03,dem"],
            "candidate pct pollster state sample_size population end_date party",
            (),
        ),
        (
            "primaries",
            ["A title", "Poll,Date,Sample,Alder,Birch,value,Spread", "Pollster A,10/1 - 10/3,600 LV,31,24,+7,Alder +7"],
            "pollster dates sample_size share share ignore ignore",
            ("state", "party", "year"),
        ),
        (
            "approval",
            ["end_date,approve,disapprove,createddate,topic", "2026-03-05,42,54,March 2026,Overall"],
            "end_date approve disapprove ignore question",
            (),
        ),
        (
            "counts",
            ["stamp;postal_code;ballots;pct_reported;dem_frac;rep_frac", "2020-11-04T02:30Z;GA;2000000;40;0,44;0,55"],
            None,
            None,
        ),
    ],
)  # fmt: skip
def test_a_proposal_gives_each_heading_a_role_and_assumes_no_constant(kind, lines, roles, missing):
    proposal = proposed(kind, *lines)
    assert (tuple(proposal.mapping.columns), proposal.mapping.constants) == (proposal.headings, {})
    assert file_headings("\n".join(lines).encode()) == proposal.headings
    if roles:
        assert (list(proposal.mapping.columns.values()), proposal.missing) == (roles.split(), missing)
    else:
        assert list(proposal.mapping.columns.values())[:2] == ["time", "state"]


def test_a_proposal_for_json_finds_the_rows_and_keeps_the_presidents_label():
    polls = [
        {"firm": "Pollster A", "ended": "2026-10-03", "about": about, "place": "OH", "results": [
            {"response": "Approve", "pct": approve}, {"response": "Disapprove", "pct": 52}]}
        for about, approve in (("President", 44), ("Dog warden", 30))
    ]  # fmt: skip
    content = json.dumps({"data": polls}).encode()
    with pytest.raises(MappingNeededError, match="Dog warden"):
        read_input(KINDS["approval"], content, CYCLE)
    mapping = propose_mapping("approval", content, CYCLE).mapping
    assert (mapping.file.rows, mapping.labels) == ("data.results", {"about": ["President"]})
    rows = read_input(KINDS["approval"], content, CYCLE, ReadOptions(mapping=mapping)).rows
    assert rows[["unit", "approve", "disapprove"]].to_numpy().tolist() == [["OH", 44, 52]]


def test_a_name_needs_no_mark_beside_its_partys_role():
    mapping = SourceMapping(mapping_for(ROWS["polls"]).columns, names={"dem": "Alder", "rep": "Rowan"})
    rows = read_rows("polls", ROWS["polls"], mapping=mapping).rows
    assert rows[["dem_candidate", "rep_candidate"]].to_numpy().tolist() == [["Alder", "Rowan"]]


def test_the_year_is_the_last_days_where_the_days_have_two_columns():
    row = {"start_date": "Dec 28", "end_date": "Jan 3", "approve": 44, "disapprove": 52}
    mapping = SourceMapping(mapping_for(row).columns, {"year": "2026"})
    assert read_rows("approval", row, mapping=mapping).rows["start_date"].tolist() == [
        pd.Timestamp("2025-12-28")
    ]


def test_a_key_of_json_that_no_row_has_is_noted():
    row = {"end_date": "2026-10-03", "approve": 44, "disapprove": 52}
    mapping = SourceMapping(mapping_for(row, grup="subpopulation").columns, file=FileFacts(rows="."))
    reading = read_input(KINDS["approval"], json.dumps([row]).encode(), CYCLE, ReadOptions(mapping=mapping))
    assert reading.notes == ("the mapping reads 'grup', which no row has",)


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("type", "Women"),
        ("x", "Senate"),
        ("x", "2024 General"),
        ("x", "Embargoed until Friday"),
        ("retracted", "yes"),
        ("include", "0"),
        ("fips", "42101"),
        ("locale", "Philadelphia"),
    ],
)
def test_a_proposal_keeps_no_row_that_a_plain_file_would_reject(heading, cell):
    lines = f"Firm,Place,Wann,N,dem,rep,{heading}", f"Pollster A,PA,2026-10-03,600,46,41,{cell}"
    reading = read_lines("polls", *lines, mapping=proposed("polls", *lines).mapping)
    assert reading.rows.empty
    assert cell in reading.rejected[0].reason


@pytest.mark.parametrize(
    ("kind", "header", "row", "roles"),
    [
        ("approval", "opened,closed,yes,no", "2026-10-01,2026-10-03,44,52", "start_date end_date approve disapprove"),
        ("approval", "Org,Ended,Base,Group,yes,no", "Pollster A,2026-10-03,900,Everyone,44,52",
         "pollster end_date sample_size subpopulation approve disapprove"),
        ("counts", "ts,state,votes,eevp,dem,rep", "1604457000,GA,2000000,40,0.44,0.55",
         "time state total_votes percent_in dem_share rep_share"),
        ("counts", "stamp,local,state,dem,rep,precincts_reporting", "2028-11-07 20:30,MST,AZ,8800,11000,80",
         "time timezone state dem rep ignore"),
    ],
)  # fmt: skip
def test_a_proposal_goes_by_the_cells_where_a_heading_could_mislead(kind, header, row, roles):
    assert list(proposed(kind, header, row).mapping.columns.values()) == roles.split()


def test_a_proposal_takes_the_zone_from_the_heading_of_the_time():
    proposal = proposed("counts", "updated_utc,state,dem,rep,eevp", "2028-11-08 02:30,AZ,8800,11000,80")
    assert proposal.mapping.constants == {"timezone": "UTC"}


def test_a_title_in_several_cells_is_not_the_header():
    content = b"Polls,as of,Jan 3,2027\npollster,start,end,approve,disapprove\nA,2026-10-01,2026-10-03,42,54"
    assert file_headings(content) == ("pollster", "start", "end", "approve", "disapprove")


def test_a_further_column_is_no_trouble_where_no_row_is_left():
    reading = read_lines("approval", "dates,approve,disapprove,x", "3/20 - 3/24,45,54,7")
    assert "with a year" in reading.rejected[0].reason


def test_several_pollsters_figures_are_no_average_however_fine():
    lines = "pollster,end_date,approve,disapprove", "A,2026-10-03,41.25,55", "B,2026-10-09,42.75,55"
    assert len(read_lines("approval", *lines).rows) == 2


SIDE_BY_SIDE = (
    "pollster,state,end_date,cand1_name,cand1_party,cand1_pct,cand2_name,cand2_party,cand2_pct,"
    "cand3_name,cand3_party,cand3_pct"
)


def test_candidates_side_by_side_are_paired_in_the_files_order():
    lines = (
        SIDE_BY_SIDE,
        "Pollster A,US,2026-10-03,Alder,DEM,46,Rowan,REP,41,,,",
        "Pollster A,US,2026-10-03,Rowan,REP,47,Birch,DEM,43,Elm,IND,4",
        "Pollster B,US,2026-10-03,Rowan,REP,47,Birch,DEM,43,Elm,IND,",
    )
    reading = read_lines("polls", *lines, mapping=proposed("polls", *lines).mapping)
    assert reading.rows[["dem_candidate", "dem", "rep", "others"]].to_numpy().tolist() == [
        ["Alder", 46, 41, ""],
        ["Birch", 43, 47, '{"Elm":4.0}'],
    ]
    assert [each.line for each in reading.rejected] == [4]


def test_a_primarys_candidates_can_be_side_by_side():
    lines = SIDE_BY_SIDE, "Pollster A,US,2026-10-03,Alder,DEM,31,Birch,DEM,24,,,"
    assert field(read_lines("primaries", *lines, mapping=proposed("polls", *lines).mapping)) == FIELD


def test_a_count_of_the_leader_and_the_runner_up_with_the_votes_still_out():
    content = (
        b"state,leading_name,trailing_name,leading_votes,trailing_votes,votes_remaining\n"
        b"Georgia (EV: 16),Trump,Biden,1100,900,3000\nArizona (EV: 11),Biden,Trump,800,700,-4"
    )
    cycle = built_in_cycle(2020)
    counts = read_counts(
        content, ReadOptions(mapping=propose_mapping("counts", content, cycle).mapping), cycle
    ).counts
    assert [(each.unit, each.dem, each.rep, each.percent_in) for each in counts] == [
        ("AZ", 800, 700, 100),
        ("GA", 900, 1100, 40),
    ]


def test_a_bare_group_is_not_a_polling_group():
    reading = read_lines("approval", "group,end_date,approve,disapprove", "Republicans,2026-10-03,88,10")
    assert (len(reading.rows), reading.rejected[0].reason) == (0, "group 'Republicans' is a subsample")


def test_a_population_under_an_unknown_heading_is_not_lost():
    lines = "end_date,approve,disapprove,who", "2026-10-03,44,52,LV"
    with pytest.raises(MappingNeededError, match="'who'"):
        read_lines("approval", *lines)
    assert (
        read_lines("approval", *lines, mapping=proposed("approval", *lines).mapping).rows["population"][0]
        == "lv"
    )


@pytest.mark.parametrize("kind", ["polls", "approval", "results"])
def test_a_time_in_utc_is_not_generation_z(kind):
    assert len(read_rows(kind, ROWS[kind] | {"fetched": "2026-10-03T12:00:00Z"}).rows) == 1
    assert read_rows(kind, ROWS[kind] | {"x": "Gen Z voters"}).rows.empty


def test_a_polls_zone_is_not_taken_for_a_time_zone():
    assert "subsample" in read_rows("polls", ROWS["polls"] | {"zone": "Urban"}).rejected[0].reason


def test_a_proposal_takes_no_id_for_a_share_and_no_stray_number_for_the_sample():
    header = (
        "pollster,state,date,daysuntil,cand1_name,cand1_id,cand1_pct,cand2_name,cand2_id,cand2_pct,cand3_pct"
    )
    columns = proposed(
        "polls", header, "Pollster A,US,2026-10-03,400,Alder,11,46,Rowan,12,41,3"
    ).mapping.columns
    assert " ".join([*columns.values()][3:]) == "ignore candidate ignore pct candidate ignore pct ignore"


def test_one_column_of_votes_in_a_row_for_each_state_is_the_total():
    proposal = proposed("counts", "Geo,Ballots,Blue,Red,In", "PA,1000000,51,47,15")
    assert (proposal.mapping.columns["Ballots"], proposal.missing) == (
        "total_votes",
        ("dem_share", "rep_share"),
    )
