"""A made-up campaign as the desk would import it. Every figure is invented."""

from ballotcast.v1.input_service_pb2 import File, ImportFileRequest
from tests.made_up import made_up_campaign

_RATINGS = ["Safe R", "Likely R", "Lean R", "Tilt R", "Toss-up", "Tilt D", "Lean D", "Likely D", "Safe D"]


def made_up_files(polls=200):
    """By kind, a plain CSV file for 2020."""
    tables = dict(made_up_campaign(polls=polls).tables)
    tables["results"] = tables["results"].query("year < 2020").round({"dem": 0, "rep": 0, "votes": 0})
    tables["experts"] = tables["experts"].assign(
        rating=[_RATINGS[4 + int(r)] for r in tables["experts"].rating]
    )
    tables["economy"] = tables["economy"].query(
        "period >= '2018-01-01' and (unit == 'US' or series == 'house_prices')"
    )
    return {kind: rows.to_csv(index=False, float_format="%.10g").encode() for kind, rows in tables.items()}


def import_files(admin, files, cycle=2020):
    for kind, content in files.items():
        file = File(name=f"made-up-{kind}.csv", content=content)
        assert admin.inputs.ImportFile(
            ImportFileRequest(cycle=cycle, kind=kind, file=file, accept_suspect=True)
        ).new
