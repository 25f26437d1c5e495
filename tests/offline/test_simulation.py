import json
import os
import pty
import select
import signal
import subprocess
import time
from collections import Counter

import pytest
from support.servers import EDGEREC, edgerec, server_process


def simulated(*arguments):
    result = edgerec("simulate", *arguments)
    assert "Simulated" in result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_seed_gives_the_same_capture_in_time_order_and_labelled():
    events = simulated("--hours", "2", "--seed", "1")
    assert events == simulated("--hours", "2", "--seed", "1") != simulated("--hours", "2", "--seed", "2")
    assert [event["time"] for event in events] == sorted(event["time"] for event in events)
    assert {event["publisher"] for event in events} == {"simulated-news"}
    assert {event["type"] for event in events} == {"article", "view", "shown", "click", "engage", "served"}


def test_the_traffic_shows_its_known_truth(tmp_path):
    events = simulated("--strategy", "popular", "--truth", tmp_path / "truth.json")
    clicks = [event for event in events if event["type"] == "click"]
    by_position = Counter(click["position"] for click in clicks if click.get("team", "").startswith("rival"))
    assert by_position[1] + by_position[2] > 1.5 * (by_position[5] + by_position[6])
    by_hour = Counter(click["time"] // 3_600_000 % 24 for click in clicks)
    assert by_hour[15] > 3 * by_hour[3]
    appeal = {story["id"]: story["appeal"] for story in json.loads((tmp_path / "truth.json").read_text())["articles"]}
    assert sum(appeal[click["article"]] for click in clicks) / len(clicks) > 1.3 * sum(appeal.values()) / len(appeal)


def test_in_a_closed_loop_the_server_gets_the_credit(tmp_path):
    with server_process(tmp_path, "--clock", "events") as server:
        simulated("--to", server.url, "--data-dir", tmp_path, "--hours", "2", "--start", "2024-01-01T14:00:00")
        contest = server.call("/v1/contest?publisher=simulated-news")
    assert [row["strategy"] for row in contest["strategies"]] == ["blend"]
    assert {row["team"] for row in contest["teams"]} == {None, "rival-hot", "rival-new", "rival-random"}
    assert contest["clicks"] > 10


@pytest.mark.parametrize("ending", ["q", signal.SIGTERM])
def test_the_demo_shows_a_day_and_leaves_nothing_behind(tmp_path, ending):
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TMPDIR": str(tmp_path), "TERM": "xterm", "COLUMNS": "80", "LINES": "24"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen([*EDGEREC, "demo"], cwd=tmp_path, env=environment, **streams) as demo:
        drawn, has_ended, deadline = b"", False, time.monotonic() + 90
        while demo.poll() is None and time.monotonic() < deadline:
            if select.select([screen], [], [], 0.1)[0]:
                drawn += os.read(screen, 65536)
            if b"Leader" in drawn and not has_ended:
                has_ended = True
                os.write(screen, b"q") if ending == "q" else demo.send_signal(ending)
        demo.kill()
    assert (demo.returncode, b"simulated-news" in drawn, b"Traceback" in drawn) == (0, True, False)
    assert not list(tmp_path.iterdir())
