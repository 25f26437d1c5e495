import asyncio

import pytest
from support.news_site import news_site
from typer.testing import CliRunner

from edgerec.cli import app, locations
from edgerec.domain.errors import UserError


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder, on a machine with no service. Gives its status and output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("EDGEREC_CONFIG")
    monkeypatch.setattr(locations, "SYSTEM_CONFIG", tmp_path / "etc/config.toml")
    monkeypatch.setattr(locations, "SYSTEM_DATA", tmp_path / "var")

    async def run(*arguments):
        result = await asyncio.to_thread(CliRunner().invoke, app, list(map(str, arguments)))
        if isinstance(result.exception, UserError):
            return 1, str(result.exception)
        if result.exception and not isinstance(result.exception, SystemExit):
            raise result.exception
        return result.exit_code, result.output

    return run


@pytest.fixture
async def web():
    async with news_site() as site:
        yield site
