"""What a command imports decides how soon it answers."""

import asyncio
import subprocess
import sys

import pytest
from support.servers import serving
from typer.testing import CliRunner

from edgerec.cli import Commands, app


def imported(*arguments):
    done = subprocess.run([sys.executable, "-v", "-m", "edgerec", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-500:]
    return {line.split("'")[1] for line in done.stderr.splitlines() if line.startswith("import '")}


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_help_and_version_import_no_command(flag):
    modules = imported(flag)
    assert {name for name in modules if name.startswith("edgerec.cli.")} == {"edgerec.cli.lazy"}
    assert not modules & {"numpy", "aiohttp", "asyncio", "msgspec", "rich"}


@pytest.mark.parametrize("name", Commands.COMMANDS)
def test_each_listed_command_loads(name):
    assert Commands.COMMANDS[name][1] in CliRunner().invoke(app, ["--help"]).stdout
    result = CliRunner().invoke(app, [name, "--help"], prog_name="edgerec")
    assert result.exit_code == 0 and result.stdout.startswith(f"Usage: edgerec {name} [OPTIONS]")


def run_lightly(commands, *shared):
    code = f"""
import sys
from edgerec.cli import app
for command in {commands!r}:
    assert not app([*command.split(), *{shared!r}], standalone_mode=False)
    assert not {{"numpy", "edgerec.engine", "aiohttp", "textual"}} & sys.modules.keys(), command
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-500:]


def test_no_commands_help_imports_the_engine():
    run_lightly(list(Commands.COMMANDS), "--help")


async def test_nor_do_the_commands_that_only_talk_to_a_server(tmp_path):
    commands = ["rule block a", "rule list", "why a", "export r", "erase r", "publisher remove news --yes"]
    async with serving(tmp_path / "data") as api:
        await api.send({"article": "a", "reader": "r"})
        shared = "--to", api.url, "--token-file", str(tmp_path / "data" / "token"), "--data-dir", str(tmp_path)
        await asyncio.to_thread(run_lightly, commands, *shared)


def test_a_mistyped_command_is_refused():
    result = CliRunner().invoke(app, ["serv"])
    assert result.exit_code == 2 and "No such command" in result.output
