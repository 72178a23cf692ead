"""The desk sees which polls the models discount. Every poll is made up."""

import pytest

from ballotcast.v1 import input_service_pb2 as pb
from tests.system import up

pytestmark = pytest.mark.slow


def test_the_list_of_polls_marks_an_outlier(tmp_path):
    shares = [(47 + number % 3, 46) for number in range(12)] + [(65, 35)]
    rows = [
        f"Pollster {chr(65 + number)},PA,2020-10-0{1 + number % 5},2020-10-08,{700 + 50 * number},lv,{dem},{rep}"
        for number, (dem, rep) in enumerate(shares)
    ]
    text = "\n".join(["pollster,state,start_date,end_date,sample_size,population,dem,rep", *rows])
    with up(tmp_path, 0, automatic=False) as system, system.admin() as client:
        file = pb.File(name="polls.csv", content=text.encode())
        client.inputs.ImportFile(
            pb.ImportFileRequest(cycle=2020, kind="polls", file=file, accept_suspect=True)
        )
        every = client.inputs.ListPolls(pb.ListPollsRequest(cycle=2020)).polls
        assert sorted(each.discount for each in every) == pytest.approx([0] * 12 + [0.96], abs=0.01)
        (junk,) = system.json("polls", "list", "--cycle", "2020", "--discounted")["polls"]
        assert (junk["poll"]["dem"], junk["expected_margin"]) == (65, pytest.approx(2, abs=1))
        shown = system.command("polls", "list", "--cycle", "2020", "--discounted")
        assert "discounted" in shown.stdout
        rows = client.inputs.ListRows(pb.ListRowsRequest(cycle=2020, with_discounts=True)).rows
        assert sorted(each.discount for each in rows) == pytest.approx([0] * 12 + [0.96], abs=0.01)
        one = client.inputs.GetRow(pb.GetRowRequest(cycle=2020, row_id=junk["row_id"], with_discounts=True))
        assert one.row.discount == pytest.approx(junk["discount"])
