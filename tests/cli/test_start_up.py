"""What a command imports decides how soon it answers."""

import subprocess
import sys

import pytest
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


def test_a_mistyped_command_is_refused():
    result = CliRunner().invoke(app, ["serv"])
    assert result.exit_code == 2 and "No such command" in result.output
