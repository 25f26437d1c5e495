"""Uses an installed `edgerec` from an empty folder: its help, a server, an import, a replay and the dashboard."""

import json
import os
import pty
import re
import select
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

TITLE = "Harbour reopens"
FEED = f"<rss version='2.0'><channel><item><guid>a1</guid><title>{TITLE}</title></item></channel></rss>"


def dashboard_shows(edgerec, url, text):
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm-256color", "COLUMNS": "120", "LINES": "30"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    monitor = subprocess.Popen([edgerec, "monitor", url], env=environment, **streams)
    drawn, deadline = b"", time.monotonic() + 60
    while text.encode() not in drawn and time.monotonic() < deadline and monitor.poll() is None:
        if select.select([screen], [], [], 0.2)[0]:
            drawn += os.read(screen, 65536)
    os.write(screen, b"q")
    while monitor.poll() is None and time.monotonic() < deadline:
        if select.select([screen], [], [], 0.2)[0]:
            os.read(screen, 65536)
    monitor.kill()
    assert text.encode() in drawn and monitor.wait() == 0, drawn[-2000:]


def ends_when_killed(edgerec):
    """The binary's server is a child of the process that was started, and runs from a temporary folder."""
    (temporary := Path("temporary").absolute()).mkdir()
    environment = {**os.environ, "TMPDIR": str(temporary)}
    with subprocess.Popen([edgerec, "serve", "--port", "0"], stdout=subprocess.PIPE, env=environment) as server:
        assert server.stdout.readline()
        server.kill()
        server.communicate(timeout=30)
    assert not list(temporary.iterdir())


def writes_a_page(edgerec):
    """The templates are data files. A wheel is tried without its extras, and must then name the one that it needs."""
    done = subprocess.run([edgerec, "report", "capture.jsonl", "--html", "page.html"], capture_output=True, text=True)
    assert done.returncode == 0 or "edgerec[report]" in done.stderr, done.stderr


def main(edgerec):
    assert b"serve" in subprocess.check_output([edgerec, "--help"])
    Path("feed.xml").write_text(FEED)
    view = {"type": "view", "publisher": "news", "article": "a1", "time": time.time()}
    Path("capture.jsonl").write_text(json.dumps(view))
    with subprocess.Popen([edgerec, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://\S+", server.stdout.readline())[0]
            subprocess.run([edgerec, "import", "feed.xml", "--publisher", "news", "--to", url], check=True)
            subprocess.run([edgerec, "replay", "capture.jsonl", "--to", url], check=True)
            headers = {"Authorization": f"Bearer {Path('edgerec-data/token').read_text().strip()}"}
            request = urllib.request.Request(f"{url}/v1/recommend?publisher=news", headers=headers)
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
                assert [article["title"] for article in json.load(response)["articles"]] == [TITLE]
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}/desk/icon.svg") as response:
                assert b"<svg" in response.read()
            dashboard_shows(edgerec, url, TITLE)
        finally:
            server.terminate()
    assert server.returncode == 0
    writes_a_page(edgerec)
    ends_when_killed(edgerec)
    print(f"{edgerec} serves, imports, replays and draws its dashboard")


if __name__ == "__main__":
    command = str(Path(shutil.which(sys.argv[1])).resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(command)
