"""`ballotcast runs`. One module has the commands that look at Runs, and one has those that decide on them."""

from typer import Typer

from ballotcast_services.cli.runs import review_commands, view_commands

app = Typer()
for _part in (view_commands, review_commands):
    app.add_typer(_part.app)
