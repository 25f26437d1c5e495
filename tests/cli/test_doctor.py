"""`edgerec doctor`, and the other commands that find the server from what `edgerec init` wrote."""

import json
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import pytest
from support.servers import BROWSER, Api, free_port, until

from edgerec.cli import locations
from edgerec.domain.clock import wall_time
from edgerec.formats.config import load_config
from edgerec.server.run import running

CONFIG = Path("edgerec.toml")


@pytest.fixture(autouse=True)
async def installed(run, web):
    web.publish("/a")
    web.pages["/"] = web.feed("/rss", "/a").replace('/rss"', '/rss?key=SECRET"')
    assert (await run("init", web.origin, "--port", free_port()))[0] == 0


@pytest.fixture
def doctor(run):
    async def problems(*flags):
        status, said = await run("doctor", "--json", *flags)
        found = [each for each in json.loads(said)["findings"] if each["level"] == "problem"]
        assert status == bool(found) and all(each["advice"] for each in found) and "SECRET" not in said
        return {each["check"]: f"{each['text']} {each['advice']}" for each in found}

    return problems


@asynccontextmanager
async def started():
    async with running(load_config(CONFIG)) as server, aiohttp.ClientSession(headers={"User-Agent": BROWSER}) as http:
        await until(lambda: all(feed.last_read or feed.problem for feed in server.service.feeds))
        yield Api(server, http)


def edit(old, new):
    assert old in CONFIG.read_text()
    CONFIG.write_text(CONFIG.read_text().replace(old, new))


async def test_a_sound_installation_has_no_problem_and_no_secret_is_printed(run, web):
    async with started() as api:
        assert "none yet" in (await run("doctor"))[1]
        await web.view(api, "/a")
        status, said = await run("doctor", "--public", api.url)
    assert status == 0 and "warning" not in said, said
    checks = {line.split()[1] for line in said.splitlines() if line.startswith("ok")}
    assert checks == {"config", "folder", "server", "clock", "feeds", "pages", "origins", "proxy", "views"}
    secrets = [api.token, "SECRET", *(key for key, _, _ in api.service.config.of("news").all_keys())]
    assert not any(secret in said for secret in secrets)


async def test_with_the_server_down_it_still_checks_the_files_and_the_site(doctor, web):
    CONFIG.chmod(0o644)
    Path("edgerec-data").mkdir(0o755)
    Path("edgerec-data/token").write_text("SECRET")
    Path("edgerec-data/token").chmod(0o644)
    web.pages["/rss"] = 500, {}
    web.pages["/"] = 200, {"Date": "Mon, 01 Jan 2024 00:00:00 GMT"}
    found = await doctor()
    assert list(found) == ["config", "folder", "server", "clock", "feeds"]
    assert "chmod" in found["config"] and "Start it" in found["server"] and "ahead of" in found["clock"]
    edit("port =", "prot =")
    assert "no setting `prot`" in (await doctor())["config"]


async def test_a_bot_filter_a_moved_site_and_a_wrong_proxy(doctor, web):
    async with started() as api:
        web.pages["/a"] = 403, {}
        assert "bot filter" in (await doctor())["pages"]
        web.redirect("/", f"{api.url}/readyz")
        found = await doctor("--public", web.origin)
        assert f'Add "{api.url}"' in found["origins"] and "status 404" in found["proxy"]


async def test_a_config_that_the_server_has_not_taken_up_and_a_wrong_token(doctor, web, monkeypatch):
    async with started():
        edit("publishers.news", "publishers.other")
        edit('"news"', '"other"')
        found = await doctor()
        assert list(found) == ["feeds", "origins"] and "reload" in found["origins"]
        monkeypatch.setenv("EDGEREC_TOKEN", "SECRET")
        assert "refused the token" in (await doctor())["server"]


async def test_the_servers_alarms_come_with_advice(doctor, web):
    async with started() as api:
        for number in range(150):
            view = {"type": "view", "article": f"{web.origin}/a", "reader": f"Zk3vQ8pL0xW7mT2cR9yB4-{number}"}
            await api.call("POST", "/page/events?publisher=news", {"Origin": web.origin}, json=view)
        assert "X-Forwarded-For" in (await doctor())["proxy"]
        await api.post(*[{"article": "a", "time": "2020-01-01T00:00:00Z"}] * 100)
        assert "sender's clock" in (await doctor())["views"]


async def test_commands_need_no_flag_here_or_with_the_services_config(run, web, monkeypatch, tmp_path):
    edit("[server]", '[server]\nhost = "0.0.0.0"')
    assert locations.local_url(load_config(CONFIG).server).startswith("http://127.0.0.1:")
    edit("0.0.0.0", "127.0.0.1")
    Path("feed.xml").write_bytes(web.pages["/rss"][2].replace(b"/a", b"/b"))
    Path("day.csv").write_text(f"time,reader,article\n{wall_time()},r1,/a")
    async with started() as api:
        assert "1 added" in (await run("import", "feed.xml"))[1]
        assert "Replayed 1 events" in (await run("replay", "day.csv", "--live"))[1]
        assert (await api.get("/v1/stats"))["views"] == 1
        edit(str(tmp_path / "edgerec-data"), "../edgerec-data")
        for folder in ("etc", "var", "elsewhere"):
            Path(folder).mkdir()
        CONFIG.rename(locations.SYSTEM_CONFIG)
        monkeypatch.chdir("etc/../elsewhere")
        Path("config.toml").write_text("another program's")
        assert "Added rule" in (await run("rule", "block", "/a"))[1]


async def test_commands_follow_the_variables_that_move_the_server(doctor, monkeypatch):
    async with started():
        port = load_config(CONFIG).server.port
        edit(f"port = {port}", f'host = "127.0.0.2"\nport = {free_port()}')
        monkeypatch.setenv("EDGEREC_HOST", "0.0.0.0")
        monkeypatch.setenv("EDGEREC_PORT", str(port))
        assert await doctor() == {}


async def test_a_capture_that_names_no_publisher_gets_the_configs_settings(run):
    edit('timezone = "UTC"', 'timezone = "Asia/Tokyo"')
    Path("day.csv").write_text("time,reader,article\n2024-01-01T10:00Z,r1,a")
    status, said = await run("report", "day.csv", "--json")
    assert status == 0 and '"news"' in said and "T19:00:00+09:00" in said


async def test_it_says_when_a_trial_hides_the_services_config(run):
    assert "service's config" not in (await run("doctor"))[1]
    locations.SYSTEM_CONFIG.parent.mkdir()
    locations.SYSTEM_CONFIG.write_text(CONFIG.read_text())
    assert f"add --config {locations.SYSTEM_CONFIG}" in (await run("doctor"))[1]
    assert "service's config" not in (await run("doctor", "--config", CONFIG))[1]


def test_another_data_folder_does_not_get_the_services_config():
    locations.SYSTEM_CONFIG.parent.mkdir()
    CONFIG.rename(locations.SYSTEM_CONFIG)
    assert locations.find_config() == locations.SYSTEM_CONFIG
    assert locations.find_config(data_dir="mine") is None
    Path("edgerec-data").mkdir()
    assert locations.find_config() is None
