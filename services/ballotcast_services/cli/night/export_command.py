"""Keeping a static site current through the night."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from ballotcast_services.cli.export import UploadMinutes
from ballotcast_services.cli.night.view_commands import Rehearsal
from ballotcast_services.cli.options import AnyCycle

app = Typer()


@app.command()
def export(
    out: Annotated[Path, Option(metavar="DIR", help="The folder to keep current.")],
    cycle: AnyCycle = 0,
    rehearsal: Rehearsal = False,
    upload_minutes: UploadMinutes = 0,
) -> None:
    """Keep a static site current until you stop it: the forecast, then the night, for a CDN to carry."""
    from ballotcast_services.cli.static.loop import Watch, keep_current

    keep_current(Watch(out, cycle, upload_minutes=upload_minutes, night_first=True, rehearsal=rehearsal))
