"""examples/edgerec.service, as far as it can be run without systemd in charge."""

import asyncio
import os
import pwd
import re
import shlex
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest
from support.needs import need
from support.servers import EDGEREC, free_port

from edgerec.cli import locations

ROOT = Path(__file__).parents[2]
UNIT = (ROOT / "examples/edgerec.service").read_text()
SETTINGS = dict(re.findall(r"^(\w+)=(.*)", UNIT, re.M))
BINARY, CONFIG = "/usr/local/bin/edgerec", str(locations.SYSTEM_CONFIG)


def test_systemd_takes_the_unit_and_it_names_the_places_that_commands_look_in(tmp_path):
    assert SETTINGS["ExecStart"] == f"{BINARY} serve --config {CONFIG}"
    assert SETTINGS["WorkingDirectory"] == f"/var/lib/{SETTINGS['StateDirectory']}" == str(locations.SYSTEM_DATA)
    assert SETTINGS["User"] == locations.SYSTEM_USER
    need(shutil.which("systemd-analyze"), "systemd-analyze")
    (unit := tmp_path / "edgerec.service").write_text(UNIT.replace(BINARY, sys.executable))
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert done.returncode == 0 and "edgerec" not in done.stdout + done.stderr, done.stderr


@pytest.fixture
def machine(run, monkeypatch):
    """A folder with the service's two places in it. Gives the options that start a process as its user."""
    if os.geteuid() != 0:
        pytest.skip("needs root, to be another user")
    user = pwd.getpwnam("nobody")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        monkeypatch.setattr(locations, "SYSTEM_CONFIG", Path(folder, "etc/config.toml"))
        monkeypatch.setattr(locations, "SYSTEM_DATA", data := Path(folder, "data"))
        monkeypatch.setattr(locations, "SYSTEM_USER", user.pw_name)
        data.mkdir(int(SETTINGS["StateDirectoryMode"], 8))
        os.chown(data, user.pw_uid, user.pw_gid)
        environment = {"PYTHONPATH": f"{ROOT}:{sysconfig.get_path('purelib')}"}
        yield {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": [], "cwd": data, "env": environment}


def python_for(user):
    """Ours may lie in root's home."""
    for python in (sys.executable, f"/usr/bin/python{sysconfig.get_python_version()}"):
        probe = [python, "-c", "import msgspec, edgerec"]
        if subprocess.run(["/bin/sh", "-c", shlex.join(probe)], capture_output=True, **user).returncode == 0:
            return python
    return pytest.skip("needs a Python and a checkout that another user may read")


async def test_its_command_serves_what_root_set_up_and_reloads(run, web, machine):
    web.publish("/a")
    web.pages["/"] = web.feed("/rss", "/a")
    Path("old.xml").write_bytes(web.pages["/rss"][2].replace(b"/a", b"/old"))
    assert "systemctl enable --now edgerec" in (await run("init", web.origin, "--system", "--port", free_port()))[1]
    assert "1 added" in (await run("import", "old.xml", "--into", locations.SYSTEM_DATA))[1]
    assert {each.stat().st_uid for each in locations.SYSTEM_DATA.rglob("*")} == {machine["user"]}

    arguments = SETTINGS["ExecStart"].replace(CONFIG, str(locations.SYSTEM_CONFIG)).split()[1:]
    command = [python_for(machine), *EDGEREC[1:], *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **machine) as server:

        async def says(words):
            assert await asyncio.to_thread(any, (words in line for line in server.stdout))

        try:
            await says("is serving")
            assert "0 added, 1 updated" in (await run("import", "old.xml"))[1]
            subprocess.run(SETTINGS["ExecReload"].replace("$MAINPID", str(server.pid)).split(), check=True, **machine)
            await says("reloaded the config")
            assert (await run("doctor"))[0] == 0
            os.chown(locations.SYSTEM_DATA / "format", 0, 0)
            os.chown(locations.SYSTEM_CONFIG, 0, 0)
            status, said = await run("doctor")
            assert status == 1 and "chown -R nobody:" in said and "chown nobody " in said
            server.send_signal(signal.SIGTERM)
            assert await asyncio.to_thread(server.wait) == 0
        finally:
            server.kill()


async def test_after_a_trial_in_this_folder_init_names_the_services_config(run, web, machine):
    Path("edgerec-data").mkdir()
    said = (await run("init", web.origin, "--system", "--offline"))[1]
    assert "go by edgerec-data" in said and f"doctor --config {locations.SYSTEM_CONFIG}" in said


async def test_root_gives_away_nothing_through_a_link(run, web, machine):
    web.feed("/rss", "/a")
    Path("feed.xml").write_bytes(web.pages["/rss"][2])
    (locations.SYSTEM_DATA / "lock").symlink_to(Path("feed.xml").absolute())
    status, _ = await run("import", "feed.xml", "--publisher", "news", "--into", locations.SYSTEM_DATA)
    assert (status, Path("feed.xml").stat().st_uid) == (1, 0)
