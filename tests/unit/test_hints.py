"""Only the command line may send an editor to a command."""

import ast
import re
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import pytest

from ballotcast_services import declared
from ballotcast_services.cli.main import COMMANDS
from ballotcast_services.declared.act import SimpleAct

ROOT = Path(__file__).parents[2]
CONSOLE = ROOT / "services/ballotcast_services/api/console"
OF_THE_COMMAND_LINE = ("cli", "local", "backtest", "v1")
NAMES = "|".join(COMMANDS)
COMMAND = re.compile(rf"`ballotcast|\bballotcast (?:{NAMES})\b|`(?:{NAMES}) [^`]*`|(?:^| )--[a-z]{{3}}")


def commands_named(source):
    """Find the texts that name a command or an option, apart from docstrings and hints."""
    tree, allowed = ast.parse(source), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            allowed.add(node.value)
        elif isinstance(node, ast.keyword) and node.arg == "hint":
            allowed.update(ast.walk(node))
    texts = (node for node in ast.walk(tree) if isinstance(node, ast.Constant) and node not in allowed)
    return [node.value for node in texts if isinstance(node.value, str) and COMMAND.search(node.value)]


@pytest.mark.parametrize("text", ["see `ballotcast runs list`", "use `candidates add`", "give --released"])
def test_the_search_finds_a_command_in_a_message_but_not_in_its_hint(text):
    assert commands_named(f"raise InputError(f'no {{thing}}: {text}')")
    assert not commands_named(f"raise InputError('no such thing', hint={text!r})")


def test_no_message_that_can_reach_the_console_names_a_command():
    sources = (path for top in ("shared", "services") for path in (ROOT / top).rglob("*.py"))
    helps = {
        act.purpose
        for module in iter_modules(declared.__path__, f"{declared.__name__}.")
        for act in vars(import_module(module.name)).values()
        if isinstance(act, SimpleAct)
    }
    found = {
        str(path.relative_to(ROOT)): set(commands_named(path.read_text())) - helps
        for path in sources
        if not set(path.relative_to(ROOT).parts) & set(OF_THE_COMMAND_LINE)
    }
    found |= {path.name: COMMAND.findall(path.read_text()) for path in (CONSOLE / "templates").iterdir()}
    assert {name: texts for name, texts in found.items() if texts} == {}
