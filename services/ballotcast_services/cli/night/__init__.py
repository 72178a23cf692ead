"""`ballotcast night`. Each module has the commands for one part of the night."""

from typer import Typer

from ballotcast_services.cli.night import (
    call_commands,
    count_commands,
    export_command,
    record_command,
    rehearse_command,
    view_commands,
)

app = Typer()
for _part in (call_commands, view_commands, count_commands, record_command, export_command, rehearse_command):
    app.add_typer(_part.app)
