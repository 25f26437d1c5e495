"""The command line, run as users run it."""

import json
import os
import shutil
import signal
import socket
import subprocess
from functools import partial

import pytest
from support.kit import T0
from support.needs import need
from support.servers import EDGEREC, edgerec, server_process


@pytest.fixture
def capture(tmp_path):
    path = tmp_path / "day.csv"
    rows = [f"{T0 + number * 1000},r{number},a{number % 3}" for number in range(10)]
    path.write_text("\n".join(["time,reader,article", *rows, "never,r1,a1"]))
    return path


def replayed(*arguments, **options):
    result = edgerec("replay", *arguments, "--publisher", "news", "--json", **options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def assert_one_line(result, text):
    assert result.returncode == 1
    assert text in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_the_printed_curl_line_works_and_holds_no_token(tmp_path):
    need(shutil.which("curl"), "curl")
    with server_process(tmp_path / "my data") as server:
        assert server.token not in "".join(server.greeting)
        curl = subprocess.run(server.greeting[1], shell=True, capture_output=True, env={**os.environ, "no_proxy": "*"})
        assert json.loads(curl.stdout)["articles"] == []


def test_mistakes_get_one_line(tmp_path):
    (tmp_path / "bad.toml").write_text("[server]\nprot = 1")
    assert_one_line(edgerec("serve", "--config", "bad.toml", cwd=tmp_path), "no setting `prot`")
    assert_one_line(edgerec("replay", "absent.csv", cwd=tmp_path), "absent.csv")
    assert_one_line(edgerec("monitor", cwd=tmp_path), "cannot read the token")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_one_line(edgerec("serve", "--port", taken.getsockname()[1], cwd=tmp_path), "already in use")


def test_a_flag_beats_the_environment_which_beats_the_file(tmp_path):
    (tmp_path / "config.toml").write_text('[server]\nclock = "wall"\nport = 1')
    environment = {**os.environ, "EDGEREC_CLOCK": "events", "EDGEREC_DATA_DIR": str(tmp_path / "unused")}
    with server_process(tmp_path / "data", "--config", tmp_path / "config.toml", env=environment) as server:
        assert "events clock" in server.greeting[0]
    assert not (tmp_path / "unused").exists()


def test_the_summary_names_bad_lines_and_busy_articles(capture):
    result = edgerec("replay", capture)
    assert "Replayed 10 events" in result.stdout
    assert "line 12" in result.stdout
    assert replayed("-", input=capture.read_text())["busiest"][0] == {
        "publisher": "news",
        "id": "a0",
        "count": 4,
    }


def test_sending_a_period_twice_stops_before_it_doubles(tmp_path, capture):
    with server_process(tmp_path / "data", "--clock", "events") as server:
        target = ("--to", server.url, "--data-dir", tmp_path / "data")
        assert replayed(capture, *target)["events"] == 10
        assert_one_line(edgerec("replay", capture, "--publisher", "news", *target), "double")
        assert replayed(capture, *target, "--overlap", "skip")["already_held"] == 10
        assert server.call("/v1/stats?publisher=news")["views"] == 10
        replayed(capture, *target, "--overlap", "send")
        assert server.call("/v1/stats?publisher=news")["views"] == 20


def test_an_old_capture_needs_as_now_on_the_wall_clock(tmp_path, capture):
    (tmp_path / "config.toml").write_text("[limits]\nbatch_events = 3")
    with server_process(tmp_path / "data", "--config", tmp_path / "config.toml") as server:
        target = ("--to", server.url, "--token-file", tmp_path / "data/token")
        refused = edgerec("replay", capture, *target)
        assert refused.returncode == 1
        assert "--as-now" in refused.stderr
        assert replayed(capture, *target, "--as-now", "--speed", "100")["events"] == 10
        assert len(server.call("/v1/recommend?publisher=news")["articles"]) == 3


def test_a_warmed_folder_serves_and_its_journal_replays(tmp_path, capture):
    replayed(capture, "--into", tmp_path / "data")
    with server_process(tmp_path / "data", "--clock", "events") as server:
        assert server.call("/v1/recommend?publisher=news&strategy=popular")["articles"][0]["id"] == "a0"
        assert_one_line(edgerec("replay", capture, "--into", tmp_path / "data"), "another edgerec")
        server.process.terminate()
        assert server.process.wait() == 0
    summary = replayed(tmp_path / "data")
    assert (summary["events"], summary["requests"], summary["skipped"]) == (10, 1, {})


def test_the_real_orp_log_replays(shared):
    summary = replayed(shared / "data/orp/2014-07-01.idomaar.txt")
    assert (summary["requests"], summary["by_type"]["shown"], summary["skipped"]) == (136, 864, {})


def test_the_greeting_names_a_publisher_of_the_config_that_lies_here(tmp_path, monkeypatch):
    monkeypatch.delenv("EDGEREC_CONFIG")
    (tmp_path / "edgerec.toml").write_text('[publishers."the post"]')
    with server_process(tmp_path / "data", cwd=tmp_path) as server:
        assert "publisher=the+post" in server.greeting[1]


def test_one_ctrl_c_ends_a_replay_that_waits_for_its_pipe():
    command = [*EDGEREC, "replay", "-", "--publisher", "news"]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=heed_ctrl_c) as replay:
        # More than a pipe holds, so reading has begun. The line has no end, so reading goes on.
        replay.stdin.write(b"time,reader,article\n" + b"1" * 100_000)
        replay.stdin.flush()
        replay.send_signal(signal.SIGINT)
        assert replay.wait(20) == 130
        assert b"Traceback" not in replay.stderr.read()
