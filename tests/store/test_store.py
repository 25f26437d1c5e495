"""What a data folder survives."""

import gzip
import os
import random
import shutil
from contextlib import closing
from functools import reduce
from operator import getitem
from pathlib import Path
from urllib.parse import urlencode

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace
from support.kit import FOLDERS, random_traffic, report

from edgerec.domain.errors import UserError
from edgerec.domain.events import View, as_served
from edgerec.domain.requests import Request
from edgerec.domain.settings import Limits
from edgerec.engine import FORMAT, Engine
from edgerec.features.blend_inputs import INPUTS
from edgerec.formats.config import load_config, parse_config
from edgerec.formats.query import QueryParser
from edgerec.kernels.keys import key_of
from edgerec.recommend import STRATEGIES
from edgerec.reports.audience import GetAudience
from edgerec.reports.contest import GetContest
from edgerec.reports.hours import GetHours
from edgerec.reports.routes import REPORTS
from edgerec.reports.stats import GetStats
from edgerec.store.checkpoint import checkpoint
from edgerec.store.folder import DataFolder
from edgerec.store.journal import Journal
from edgerec.store.recovery import recover
from edgerec.store.segments import decode_line, encode_lines, list_segments
from edgerec.store.snapshots import list_snapshots
from edgerec.text import MIN_SIMILARITY

EVENTS = list(random_traffic(random.Random(0), 900))


def engine_with(storage=(), **defaults):
    return Engine(parse_config({"storage": {"segment_bytes": 8000, **dict(storage)}, "defaults": defaults}))


def run(path, events, checkpoints=False, skip_damaged=False, engine=None):
    """One life of a server, which ends with a checkpoint or with a crash."""
    engine = engine or engine_with()
    with closing(DataFolder(path)) as folder:
        with closing(Journal(folder.journal, recover(folder, engine, skip_damaged), engine.config.storage)) as journal:
            for event in events:
                journal.append(encode_lines(journal.position + 1, [event]))
                engine.apply(event)
        if checkpoints:
            checkpoint(folder, engine, journal.position)
    return engine


def picture(engine):
    news = engine.publisher("news")
    requests = [Request(strategy=name, reader="3", article="5", device="phone") for name in STRATEGIES]
    answers = [engine.recommend("news", request, news.now) for request in requests]
    return answers, report(news, GetStats), report(news, GetHours, by="views"), report(news, GetContest)


def unbroken(events):
    engine = Engine()
    for event in events:
        engine.apply(event)
    return picture(engine)


def flip_a_byte(path, where=0.5):
    data = bytearray(path.read_bytes())
    data[int(len(data) * where)] ^= 1
    path.write_bytes(data)


@pytest.fixture
def data(tmp_path):
    """Two snapshots, gzipped segments, and a tail."""
    run(tmp_path, EVENTS[:300], checkpoints=True)
    run(tmp_path, EVENTS[300:600], checkpoints=True)
    run(tmp_path, EVENTS[600:])
    return tmp_path


def test_a_second_import_gives_the_answers_of_one_unbroken_run(data):
    assert {segment.is_packed for segment in list_segments(data / "journal")} == {True, False}
    assert picture(run(data, [])) == unbroken(EVENTS)


@pytest.mark.parametrize("tail", [b'{"seq":901,"crc":"0', b"\0" * 4096, b"junk\nmore"])
def test_a_cut_off_tail_is_dropped_and_the_journal_goes_on(tmp_path, caplog, tail):
    run(tmp_path, EVENTS[:100])
    with list_segments(tmp_path / "journal")[-1].path.open("ab") as file:
        file.write(tail)
    run(tmp_path, EVENTS[100:200])
    assert "cut-off" in caplog.text
    assert picture(run(tmp_path, [])) == unbroken(EVENTS[:200])


@pytest.mark.parametrize("damaged", [1, 2])
@pytest.mark.parametrize("harm", [flip_a_byte, lambda path: os.truncate(path, 10)])
def test_a_damaged_snapshot_falls_back(data, caplog, damaged, harm):
    for snapshot in list_snapshots(data / "snapshots")[-damaged:]:
        harm(snapshot.path)
    assert picture(run(data, [])) == unbroken(EVENTS)
    assert "damaged" in caplog.text


@pytest.mark.parametrize("harm", [flip_a_byte, Path.unlink])
def test_damage_in_the_middle_stops_the_start_and_says_what_to_do(data, harm):
    harm(list_segments(data / "journal")[-2].path)
    with pytest.raises(UserError, match=r"events \d+ to \d+ are damaged.*--skip-damaged"):
        run(data, [])
    salvaged = picture(run(data, [], skip_damaged=True))
    assert picture(run(data, [])) == salvaged != unbroken(EVENTS[:600])


def test_damage_that_a_snapshot_covers_does_no_harm(data):
    flip_a_byte(list_segments(data / "journal")[0].path)
    assert picture(run(data, [])) == unbroken(EVENTS)


def test_with_the_snapshots_damaged_and_the_journal_gone_it_does_not_start_empty(data):
    shutil.rmtree(data / "journal")
    for snapshot in list_snapshots(data / "snapshots"):
        flip_a_byte(snapshot.path)
    with pytest.raises(UserError, match="events 1 to 600"):
        run(data, [])


@pytest.mark.parametrize("storage", [{"journal_bytes": 1}, {"journal_age": "1h"}])
def test_segments_expire_but_never_those_that_the_older_snapshot_needs(data, storage):
    for segment in list_segments(data / "journal"):
        os.utime(segment.path, (1e9, 1e9))
    run(data, [], checkpoints=True, engine=engine_with(storage))
    assert list_segments(data / "journal")[0].first == 601
    assert [snapshot.position for snapshot in list_snapshots(data / "snapshots")] == [600, 900]
    flip_a_byte(list_snapshots(data / "snapshots")[-1].path)
    assert picture(run(data, [])) == unbroken(EVENTS)


def test_answers_leave_a_full_journal_before_any_event_does(tmp_path):
    rng, engine = random.Random(0), engine_with()
    answers = [
        as_served("news", 1, Request(), engine.recommend("news", Request(), 1), rng.randbytes(100).hex())
        for _ in range(1000)
    ]
    run(tmp_path, EVENTS[:100] + answers, checkpoints=True)
    run(tmp_path, EVENTS[100:110], checkpoints=True, engine=engine_with({"journal_bytes": 30_000}))
    segments = list_segments(tmp_path / "journal")
    assert sum(segment.path.stat().st_size for segment in segments) <= 30_000
    assert b'"seq":1,' in gzip.decompress(segments[0].path.read_bytes())


def test_a_publisher_that_fills_the_journal_loses_only_its_own_oldest_events(tmp_path):
    rng, events = random.Random(0), []
    for each in EVENTS[:300]:
        events += [each, View(publisher='loud "one"', time=each.time, article="a", referrer=rng.randbytes(400).hex())]
    for part in (events[:300], events[300:560], events[560:580], events[580:]):
        run(tmp_path, part, checkpoints=True, engine=engine_with({"journal_bytes": 60_000}))
    segments, kept = list_segments(tmp_path / "journal"), []
    for segment in segments:
        with segment.open() as lines:
            kept += map(decode_line, lines)
    assert sum(segment.path.stat().st_size for segment in segments) <= 60_000
    assert [each for each in kept if each.publisher == "news"] == EVENTS[:300]
    loud = [each for each in kept if each.publisher != "news"]
    assert (len(loud) > 40, loud) == (True, events[1::2][-len(loud) :])
    flip_a_byte(list_snapshots(tmp_path / "snapshots")[-1].path)
    assert picture(run(tmp_path, [])) == unbroken(EVENTS[:300])


def test_equal_publishers_share_a_full_journal(tmp_path):
    events = [replace(each, publisher=name) for each in EVENTS[:300] for name in ("news", "other")]
    for part in (events[:560], events[560:580], events[580:]):
        run(tmp_path, part, checkpoints=True, engine=engine_with({"journal_bytes": 12_000}))
    segments = list_segments(tmp_path / "journal")
    assert 8000 < sum(segment.path.stat().st_size for segment in segments) <= 12_000
    assert segments[0].first > 1


def test_a_changed_config_opens_old_data_whole(data):
    changed = {"half_life": "5m", "view_window": 10, "timezone": "Asia/Kolkata", "active_articles": 16}
    news = run(data, [], engine=engine_with(**changed)).publisher("news")
    _, stats, hours, contest = unbroken(EVENTS)
    assert all(report(news, GetStats)[key] == stats[key] for key in ("views", "clicks", "articles", "readers"))
    totals = [hour["total"] for hour in report(news, GetHours, by="views")["hours"]]
    assert sum(totals) == sum(hour["total"] for hour in hours["hours"])
    assert report(news, GetContest) == contest


def test_a_feature_that_a_snapshot_lacks_starts_empty(data):
    old = run(data, [])
    state = msgspec.msgpack.decode(old.dump())
    del state["news"]["features"]["covisitation"]
    new = Engine()
    new.load(msgspec.msgpack.encode(state))
    assert picture(new)[1:] == picture(old)[1:]
    assert new.publisher("news").features.covisitation.read_after(key_of("5"), 6) == []
    assert old.publisher("news").features.covisitation.read_after(key_of("5"), 6)


def holders(state, path=()):
    """The path to every holder of state. Those keyed by users' own names are data, and not holders."""
    for name, part in state.items():
        if isinstance(part, dict) and name in HOLDERS.split():
            yield (*path, name)
            yield from holders(part, (*path, name))


FIRST_INPUTS = 80
HOLDERS = """news catalogue columns readers signals features popularity covisitation view_counts tables next views
    clicks votes onward content library index graph clusters classifier promotion position_bias exposure feedback blend
    clock active associations model budget totals ages contest rules experiments"""


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_saved_state_that_has_no_place_stops_the_load(version):
    [snapshot] = list_snapshots(FOLDERS / f"format-{version}-full/snapshots")
    saved = snapshot.read().state
    paths = list(holders(msgspec.msgpack.decode(saved)))
    assert len(paths) > 25
    for path in paths:
        state = msgspec.msgpack.decode(saved)
        reduce(getitem, path, state)["renamed"] = {}
        with pytest.raises(UserError, match=r"no place for .*renamed"):
            Engine().load(msgspec.msgpack.encode(state), version)


def test_a_newer_format_is_refused(data):
    (data / "format").write_text("99\n")
    with pytest.raises(UserError, match="newer release"):
        run(data, [])


def test_a_format_1_folder_with_its_journal_opens_whole(tmp_path):
    """Never regenerate the folders: each stands for those that users hold."""
    shutil.copytree(FOLDERS / "format-1", tmp_path / "data")
    expected = msgspec.json.decode((tmp_path / "data/expected.json").read_bytes())
    engine = run(tmp_path / "data", [])
    news = engine.publisher("news")
    assert {key: report(news, GetStats)[key] for key in expected["stats"]} == expected["stats"]
    for strategy, ids in expected["lists"].items():
        answer = engine.recommend("news", Request(strategy=strategy, reader="3", article="5"), news.now)
        assert [offer.id for offer in answer.offers] == ids
    assert news.blend.model.steps >= expected["model_steps"]
    assert engine.recommend("news", Request(), news.now).filler == 0


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
@pytest.mark.parametrize("starts", [1, 2])
def test_a_folder_with_every_kind_of_state_opens_whole(tmp_path, version, starts):
    """The release that wrote the folder gave the replies. The journal before its snapshot is gone."""
    shutil.copytree(FOLDERS / f"format-{version}-full", tmp_path / "data")
    expected = msgspec.json.decode((tmp_path / "data/expected.json").read_bytes())
    for _ in range(starts):
        engine = run(tmp_path / "data", [], checkpoints=True, engine=Engine(load_config(tmp_path / "data/config.toml")))
    assert (tmp_path / "data/format").read_text() == f"{FORMAT}\n"
    assert engine.publisher("quiet").is_provisional
    news = engine.publisher("news")
    today = [start for start in news.hours.tallies if news.audience.day_of(start) == news.audience.day_of(news.now)]
    assert report(news, GetAudience)["views"] == sum(news.hours.tally(at, "views", "all").total for at in today) > 0
    for each in expected["reports"]:
        parser = QueryParser(next(call for call in REPORTS if call.ROUTE.endswith(each["path"])), Limits())
        given = {name: value for name, value in each["parameters"].items() if name in parser.parameters}
        reply = parser.parse(urlencode(given | {"publisher": "news"})).answer(news, news.now)
        assert_alike(msgspec.json.decode(msgspec.json.encode(reply)), each["reply"], each["path"])
    for each in expected["lists"]:
        offers = engine.recommend("news", msgspec.convert(each["request"], Request), news.now).offers
        found, recorded = [[offer.id, offer.score, offer.reason] for offer in offers], each["offers"]
        if each["request"]["strategy"] == "content-similar" and "widget" not in each["request"]:
            # The release that wrote the folder offered articles under the floor too.
            found, recorded = ([row for row in rows if row[1] >= MIN_SIMILARITY] for rows in (found, recorded))
        elif each["request"].get("widget") == "side":
            # Its burial multiplies ranks, and in format 1 articles over its premium cap had ranks too. The pin holds.
            assert (len(found), found[1]) == (len(recorded), recorded[1])
            continue
        if each["request"]["strategy"] == "for-you":
            # That release gave no points for votes, so the same stories come in another order, under other articles.
            story_of = news.features.content.story_of
            found, recorded = (sorted([story_of(id), reason] for id, _, reason in rows) for rows in (found, recorded))
        if each["request"]["strategy"] == "blend":
            # Format 1's chances were spread over ineligible candidates too, so only their proportions compare. They
            # differ a little, as its rows were too narrow for some of the journal's views.
            chances, old_chances = ([row.pop(1) for row in rows] for rows in (found, recorded))
            assert np.divide(chances, max(chances)) == pytest.approx(
                np.divide(old_chances, max(old_chances)), abs=0.005
            )
            if len(INPUTS) > FIRST_INPUTS:
                # A later feature may give a better reason.
                found, recorded = ([id for id, _ in rows] for rows in (found, recorded))
        assert_alike(found, recorded, each["request"])


def assert_alike(found, expected, where):
    """A reply may have gained fields."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_alike(found[key], value, (where, key))
    elif isinstance(expected, list):
        assert len(found) == len(expected), where
        for one, other in zip(found, expected, strict=True):
            assert_alike(one, other, where)
    else:
        assert found == (pytest.approx(expected, abs=1e-4) if isinstance(expected, float) else expected), where
