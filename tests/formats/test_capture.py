import gzip
import io
import json
import multiprocessing
import os
import sys
import time
from collections import Counter
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edgerec.domain.errors import UserError
from edgerec.domain.events import ArticleUpdate, Click, Served, View
from edgerec.domain.requests import Request
from edgerec.domain.settings import Limits
from edgerec.formats.capture import Capture, ReadOptions, lines, ordering
from edgerec.formats.capture.read_ahead import read_ahead

T = 1_454_281_200_000  # 2016-02-01 00:00 in Berlin
CONTEXT = {"context": {"simple": {"27": 1, "25": 2, "57": 3}}}
IMPRESSION = json.dumps({"type": "impression", **CONTEXT, "timestamp": T})
ITEM = {"id": 2, "domainid": 1}
ORP_VIEW = View(publisher="1", time=T, article="2", reader="3")
ORP_ITEM = ArticleUpdate(publisher="1", time=T, article="2")
ORP_REQUEST = Served(publisher="1", time=T, request=Request(reader="3", article="2", numeric_ids=True))
ORP_LINES = [
    (IMPRESSION, ORP_VIEW),
    (json.dumps({**ITEM, "updated_at": "2016-02-01 00:00:00"}), ORP_ITEM),
    (json.dumps({"event_type": "recommendation_request", **CONTEXT, "timestamp": T}), ORP_REQUEST),
    (f"recommendation\t9\t{T}\t{json.dumps(CONTEXT)}\t{{}}\t", ORP_REQUEST),
    (f"item_update\t{json.dumps(ITEM)},2016-02-01 00:00:00,000", ORP_ITEM),
    (f"event_notification\t{IMPRESSION}", ORP_VIEW),
]


def native(*times, name="a"):
    views = ({"type": "view", "publisher": "p", "time": at, "article": f"{name}{n}"} for n, at in enumerate(times))
    return "".join(json.dumps(view) + "\n" for view in views).encode()


def journal(*events):
    return b"".join(b'{"seq":1,"crc":"00000000",' + msgspec.json.encode(event)[1:] + b"\n" for event in events)


def read(*paths, **options):
    capture = Capture(paths, ReadOptions(**options))
    return list(capture), capture


def articles(events):
    return [event.article for event in events]


@pytest.fixture
def save(tmp_path):
    def save(content, name="capture"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize(("line", "event"), ORP_LINES)
def test_orp_logs(save, line, event):
    events, capture = read(save(f'# comment\nnull\n{line}\nerror_notification\t{{"code": 408}}\n'))
    assert (events, capture.problems.total) == ([event], 0)
    assert capture.notes == ["ORP lines that carry no event, such as error notifications: 1"]


def test_a_data_folder_gives_each_segment_once_even_while_it_is_compressed(save, tmp_path):
    click = Click(publisher="p", time=T, article="a", strategy="popular")
    save("secret", "token")
    save("secret", "journal/lock")
    save(gzip.compress(journal(ORP_VIEW)), "journal/1.jsonl.gz")
    save(gzip.compress(journal(click))[:15], "journal/2.jsonl.gz")
    save(journal(click), "journal/2.jsonl")
    third = save(journal(ORP_REQUEST), "journal/3.jsonl")
    save("", "journal/4.jsonl")
    capture = Capture([tmp_path], ReadOptions())
    save(gzip.compress(third.read_bytes()), "journal/3.jsonl.gz")
    third.unlink()
    assert (list(capture), capture.problems.total) == ([ORP_VIEW, click, ORP_REQUEST], 0)
    assert capture.bytes_read == capture.total_bytes


def test_a_journal_line_with_its_keys_sorted(save):
    line = json.dumps(json.loads(journal(ORP_REQUEST)), sort_keys=True)
    assert read(save(line))[0] == [ORP_REQUEST]


def test_an_empty_journal_is_not_an_error(save, tmp_path):
    save("", "journal/1.jsonl")
    assert read(tmp_path)[0] == []


def test_gzipped_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(native(T)))))
    events, capture = read(Path("-"))
    assert (articles(events), capture.total_bytes) == (["a0"], None)


def test_what_cannot_be_read_is_an_error_at_once(save, tmp_path):
    save("", ".hidden")
    for path, options, message in [
        (tmp_path / "absent", ReadOptions(), "No such file"),
        (tmp_path, ReadOptions(), "holds no files"),
        (tmp_path, ReadOptions(encoding="klingon"), "--encoding"),
        (tmp_path, ReadOptions(publisher="p" * 513), "--publisher.*id_length"),
    ]:
        with pytest.raises(UserError, match=message):
            Capture([path], options)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no event"),
        (b'{"type": "view", "article": 1}\n{', "line 1: .*--publisher"),
        (b"[" + native(T) + b"]", "JSON array"),
        (b'{\n  "type": "view"\n}', "indented JSON"),
        (native(T).decode().encode("utf-16"), "--encoding"),
        (b"PK\x03\x04\x14\0", "save a workbook as CSV"),
        (gzip.compress(native(T), mtime=0)[:12], "cut off"),
    ],
)
def test_a_file_with_no_usable_line_names_the_cause_before_any_event(save, content, cause):
    with pytest.raises(UserError, match=cause):
        next(iter(Capture([save(native(T), "good"), save(content)], ReadOptions())))


def test_bad_lines_are_counted_once_with_their_numbers(save, monkeypatch):
    monkeypatch.setattr(lines, "CHUNK_CHARACTERS", 64)
    path = save(b"junk\n" + native(T) + b"{\n\xff\n" + b"x" * 999 + b"\n" + native(T))
    events, capture = read(path, save(native(T), "other"), limits=Limits(body_bytes=200))
    assert (len(events), capture.problems.total) == (3, 4)
    assert {kind: found[0][:2] for kind, found in capture.problems.examples.items()} == {
        "bad line": (str(path), 1),
        "bad JSON": (str(path), 3),
        "bad encoding": (str(path), 4),
        "over a limit": (str(path), 5),
    }


def test_a_cut_off_gzip_keeps_its_whole_lines(save):
    table = "time,article\n" + "".join(f"{T},{number:05}\n" for number in range(100))
    events, capture = read(save(gzip.compress(table.encode(), compresslevel=0)[:-10]))
    assert articles(events) == [f"{number:05}" for number in range(99)]
    assert capture.problems.examples["damaged file"][0].line == 101


def test_an_event_with_no_time_takes_its_neighbours(save):
    events, _ = read(save(native(None, T, None, T + 5, None)))
    assert [event.time - T for event in events] == [0, 0, 0, 5, 5]
    before = time.time() * 1000 - 1
    events, capture = read(save(native(None)))
    assert events[0].time >= before
    assert "time of reading" in capture.notes[0]


@given(st.lists(st.lists(st.integers(0, 9), min_size=1, max_size=12), min_size=1, max_size=4))
def test_files_merge_as_a_stable_sort_would(tmp_path_factory, files):
    folder, expected = tmp_path_factory.mktemp("merge"), []
    for name, steps in enumerate(files):
        times = [T + 3 * name + place + step for place, step in enumerate(steps)]
        (folder / str(name)).write_bytes(native(*times, name=f"{name}-"))
        expected += [(at, name, place) for place, at in enumerate(times)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "CHUNK_CHARACTERS", 150)
        events, capture = read(folder, window=9)
    assert articles(events) == [f"{name}-{place}" for _, name, place in sorted(expected)]
    assert capture.notes == []


@pytest.mark.parametrize(("window", "cap"), [(5, 1000), (10**9, 5)])
def test_an_event_past_the_window_or_the_cap_is_played_late(save, monkeypatch, window, cap):
    monkeypatch.setattr(lines, "CHUNK_CHARACTERS", 150)
    monkeypatch.setattr(ordering, "MAX_EVENTS", cap)
    events, capture = read(save(native(*range(T, T + 50), T - 1)), window=window)
    assert len(events) == 51
    assert articles(events).index("a50") > 0
    assert capture.notes[0].endswith("played late (see --window): 1")


def test_consecutive_files_are_not_all_open_at_once(save, tmp_path, monkeypatch):
    for hour in range(50):
        save(native(T - hour * 3_600_000), f"{hour}.jsonl")
    opened, open_counts, real_open = [], [], Path.open

    def watched_open(path, mode):
        opened.append(real_open(path, mode))
        open_counts.append(sum(not file.closed for file in opened))
        return opened[-1]

    monkeypatch.setattr(Path, "open", watched_open)
    assert len(read(tmp_path)[0]) == 50
    assert max(open_counts) <= 2


SAMPLES = [
    native(T, "14 Feb 2024 10:00 +0100", None),
    journal(ORP_VIEW, ORP_REQUEST),
    f'time,type,article,title,tags\n{T},view,1.0,,\n14/02/2024 10:00,article,2,"a\nb",[1]\n'.encode(),
    f"time\tarticle\n{T}\t1\n{T}\t2\n".encode(),
    *(f"{line}\n{line}\n".encode() for line, _ in ORP_LINES),
]
DAMAGE = st.binary(max_size=3) | st.sampled_from([b'"', b"\n", b"\t", b",", b"{", b"[", b"-", b"9" * 30, b"e999"])


@settings(max_examples=400)
@given(
    st.sampled_from(SAMPLES + [gzip.compress(sample, mtime=0) for sample in SAMPLES[:3]]),
    st.lists(st.tuples(st.integers(0, 400), st.integers(0, 5), DAMAGE), min_size=1, max_size=4),
    st.sampled_from(["utf-8-sig"] * 4 + ["utf-16", "cp1252"]),
)
def test_damaged_bytes_give_only_counted_problems_or_a_message(tmp_path_factory, content, edits, encoding):
    for place, length, damage in edits:
        place %= len(content)
        content = content[:place] + damage + content[place + length :]
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(content)
    try:
        events, _ = read(path, encoding=encoding)
    except UserError as error:
        assert str(error).startswith(str(path))
        assert "\n" not in str(error)
    else:
        assert events
        assert all(event.time > 0 and msgspec.json.encode(event) for event in events)


def test_the_real_orp_log(shared):
    events, capture = read(shared / "data/orp/2014-07-01.idomaar.txt")
    assert (Counter(map(type, events))[Served], capture.problems.total) == (136, 0)


def test_the_raw_g1_files_come_out_in_order(shared):
    columns = {"time": "click_timestamp", "reader": "user_id", "article": "click_article_id"}
    times = [event.time for event in read(shared / "data/g1-raw", columns=columns)[0]]
    assert (len(times), times) == (13_625, sorted(times))


def large_capture(tmp_path):
    good = native(*range(T, T + 20_000), T - 8 * 86_400_000)
    (tmp_path / "a.jsonl").write_bytes(good.replace(b'"a1', b'"a1"') + b'{"type": "view", "article": "\xc3\xa9"}\n')
    return Capture([tmp_path / "a.jsonl"], ReadOptions(publisher="p"))


def test_reading_ahead_gives_the_same_events_problems_and_notes(tmp_path, monkeypatch):
    # Were it all one message, the child could send it and exit before it is looked for.
    monkeypatch.setattr(sys.modules[read_ahead.__module__], "MESSAGE_BYTES", 1000)
    here, ahead = large_capture(tmp_path), large_capture(tmp_path)
    events = ahead.read_ahead()
    first = next(events)
    assert multiprocessing.active_children()
    assert [first, *events] == list(here)
    assert (vars(ahead.problems), ahead.notes, ahead.bytes_read) == (vars(here.problems), here.notes, here.bytes_read)
    assert here.problems.total > 10_000 and here.notes and not multiprocessing.active_children()


def test_an_error_in_reading_ahead_comes_after_the_events_before_it():
    def events():
        yield ORP_VIEW
        raise UserError("no more")

    read = read_ahead(events(), dict, len)
    assert next(read) == ORP_VIEW
    with pytest.raises(UserError, match="no more"):
        next(read)


def test_a_reader_that_dies_is_not_taken_for_the_end_of_the_capture():
    with pytest.raises(UserError, match="ended before"):
        list(read_ahead(map(os._exit, [1]), dict, len))
