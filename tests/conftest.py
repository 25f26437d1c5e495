import os
from pathlib import Path

import pytest
from hypothesis import settings
from support.kit import Site
from support.servers import serving

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the research data sets in ../shared, which may not be redistributed")
    return folder


@pytest.fixture(autouse=True)
def no_settings_from_the_shell(monkeypatch):
    for name in [name for name in os.environ if name.startswith("EDGEREC_")]:
        monkeypatch.delenv(name)
    # A command would otherwise find the config of a service on this machine.
    monkeypatch.setenv("EDGEREC_CONFIG", os.devnull)


@pytest.fixture
def site():
    return Site()


@pytest.fixture
async def api(tmp_path):
    async with serving(tmp_path / "data") as started:
        yield started
