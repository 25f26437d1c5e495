import gzip
import json
import random
import subprocess
import sys
from zlib import crc32

import pytest
from msgspec import to_builtins
from support.kit import T0
from support.servers import edgerec, server_process

from edgerec.domain.events import View
from edgerec.domain.times import MINUTE
from edgerec.engine import Engine
from edgerec.offline.evaluate import Evaluation
from edgerec.offline.fold import Fold
from edgerec.recommend import STRATEGIES


def view(minutes, reader, article):
    return View(publisher="news", time=T0 + int(minutes * MINUTE), reader=reader, article=article)


def evaluated(events, strategies=tuple(STRATEGIES)):
    evaluation = Evaluation(Fold(Engine()), strategies, every=1, warm_up=0)
    evaluation.run(events, lambda _, error: pytest.fail(str(error)))
    return evaluation


def test_figures_on_a_capture_small_enough_to_score_by_eye():
    events = [
        *(view(0, None, article) for article in "aab"),
        view(1, "ann", "x"),
        view(2, "ann", "b"),  # offered second
        view(3, "ann", "b"),  # a reload is no case
        view(40, "ann", "y"),  # nor is a new visit
        view(50, "ann", "unseen"),  # a miss, and too late for NewsREEL
    ]
    figures = to_builtins(evaluated(events, ["most-impressed"]).report("most-impressed"))
    row = figures["strategies"]["most-impressed"]
    assert (figures["cases"], row["hit_rate"], row["mrr"], row["hit_rate_gain"]) == (2, 0.5, 0.25, 0)
    assert (row["hit_rate_first_time"], row["hit_rate_returning"]) == (1, 0)
    assert (row["newsreel_score"], row["coverage"]) == (1 / 30, 2 / 5)


def test_nothing_from_the_future_reaches_an_answer(monkeypatch):
    """Two captures with one past and different futures get the same answers up to where they part."""
    answers, recommend = [], Engine.recommend

    def recording(self, publisher, request, now):
        answers[-1][request, now] = answer = recommend(self, publisher, request, now)
        return answer

    def traffic(seed, minutes):
        rng = random.Random(seed)
        return [view(minute / 4, str(rng.randrange(20)), str(rng.randrange(60))) for minute in minutes]

    monkeypatch.setattr(Engine, "recommend", recording)
    past = traffic(0, range(200))
    for seed in (1, 2):
        answers.append({})
        evaluated(past + traffic(seed, range(200, 300)))
    asked_in_both = [key for key in answers[0].keys() & answers[1].keys() if key[1] <= past[-1].time]
    assert len(asked_in_both) > 150 * len(STRATEGIES)
    assert all(answers[0][key] == answers[1][key] for key in asked_in_both)


def test_an_article_that_nobody_has_seen_yet_is_never_a_hit():
    events = [view(number // 2, str(number // 2), f"article{number}") for number in range(200)]
    figures = to_builtins(evaluated(events).report("blend"))
    assert figures["cases"] == 100
    assert {row["hit_rate"] for row in figures["strategies"].values()} == {0}


def test_intervals_resample_readers_not_cases():
    def width(reader_of):
        events = [view(0, None, "hit")]
        for number in range(40):
            reader, start = reader_of(number), number * 100
            events += [view(start, None, f"hit{number}"), view(start, reader, f"page{number}")]
            events.append(view(start + 1, reader, f"hit{number}" if number % 2 else f"miss{number}"))
        low, high = evaluated(events, ["popular"]).report("popular").strategies["popular"].hit_rate_interval
        return high - low

    assert width(lambda number: str(number % 2)) > 2 * width(str)


def test_the_command_takes_a_config_and_never_says_ctr(tmp_path):
    rows = [f"{T0 + n * MINUTE},r{n // 2},{'ab'[n % 2]}" for n in range(40)]
    (tmp_path / "day.csv").write_text("\n".join(["time,reader,article", *rows]))
    (tmp_path / "strict.toml").write_text('[defaults]\nmax_age = "1s"')
    assert "--warm-up 0" in edgerec("evaluate", "day.csv", cwd=tmp_path).stderr
    command = ("evaluate", "day.csv", "--warm-up", "0", "--every", "1", "--strategy", "blend")
    table = edgerec(*command, cwd=tmp_path).stdout
    assert "0.950" in table
    assert "ctr" not in table.lower()
    strict = json.loads(edgerec(*command, "--json", "--config", "strict.toml", cwd=tmp_path).stdout)
    assert strict["strategies"]["blend"]["hit_rate"] == 0


def test_on_a_small_real_site_it_agrees_with_the_independent_scorer(shared, tmp_path):
    days = sorted((shared / "data/g1").glob("*.gz"))[:3]
    lines = [line for day in days for line in gzip.decompress(day.read_bytes()).splitlines()]
    sample = [line for line in lines if line[:4] != b"time" and crc32(line.split(b",")[1]) % 100 < 2]
    (tmp_path / "sample.csv.gz").write_bytes(gzip.compress(b"\n".join([lines[0], *sample])))
    ours = json.loads(
        edgerec("evaluate", tmp_path / "sample.csv.gz", "--every", "2", "--strategy", "blend", "--json").stdout
    )
    with server_process(tmp_path / "data", "--clock", "events") as server:
        command = [
            sys.executable,
            shared / "tools/next_read.py",
            "--url",
            server.url,
            "--every",
            "2",
            tmp_path / "sample.csv.gz",
        ]
        theirs = json.loads(subprocess.check_output(command, env={"EDGEREC_TOKEN": server.token}))
    assert ours["cases"] == theirs["cases"]
    assert ours["strategies"]["blend"]["hit_rate"] == pytest.approx(theirs["server"]["hit_rate"], abs=0.001)
    assert theirs["server"]["hit_rate"] > theirs["transitions"]["hit_rate"] + 0.05
