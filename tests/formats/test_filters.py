"""--where and --where-not on native captures, and --column on JSON Lines."""

import pytest
from support.exports import Hit, T, access_log, json_lines, table

from edgerec.domain.errors import UserError
from edgerec.domain.events import Shown, View
from edgerec.formats.capture import Capture, Condition, ReadOptions

ROWS = [
    {"time": T, "article": "a", "type": "view", "site": "daily"},
    {"time": T, "article": "b", "type": "ping", "site": "daily"},
    {"time": T, "article": "c", "type": "view", "site": "weekly"},
]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "capture").write_text(text)
        capture = Capture([tmp_path / "capture"], ReadOptions(**{"publisher": "p", **options}))
        return list(capture), capture

    return read


@pytest.mark.parametrize("write", [table, json_lines])
def test_rows_are_filtered_by_any_field_before_they_are_checked(read, write):
    events, capture = read(write(ROWS), where=(Condition.parse("site=^daily$"), Condition.parse("type=ping", False)))
    assert ([event.article for event in events], capture.problems.total) == (["a"], 0)
    assert sorted(capture.notes) == [
        "left out rows that fail --where site: 1",
        "left out rows that fail --where-not type: 1",
    ]


def test_a_journal_is_filtered_by_its_events_fields(read):
    journal = "".join(f'{{"seq":1,"crc":"0","type":"view","publisher":"{p}","time":{T},"article":"a"}}\n' for p in "xy")
    assert [event.publisher for event in read(journal, where=(Condition.parse("publisher=y"),))[0]] == ["y"]


@pytest.mark.parametrize("text", [table(ROWS), json_lines(ROWS), access_log([Hit()])])
def test_a_misspelt_field_is_named(read, text):
    with pytest.raises(UserError, match=r"no field 'sight'|--where sight as they have no such field"):
        read(text, where=(Condition.parse("sight=daily"),))


@pytest.mark.parametrize("text", ["path", "=x", "path!=x", "path=("])
def test_a_malformed_condition_is_refused(text):
    with pytest.raises(UserError, match="--where"):
        Condition.parse(text)


@pytest.mark.parametrize("more", [{}, {"type": "pageview"}, {"context": {"ip": "x"}}])
@pytest.mark.parametrize("time", [T, T * 1000, "03.12.2026 10:00"])
def test_json_lines_with_columns_give_views(read, time, more):
    columns = {"time": "ts", "article": "page.id", "reader": "user"}
    events, _ = read(
        json_lines([{"ts": time, "page": {"id": 7}, "user": "ann"} | more]), columns=columns, publisher=None
    )
    assert events == [View(publisher="default", time=T, article="7", reader="ann")]


def test_columns_leave_native_events_alone(read):
    events, _ = read(json_lines([{"type": "shown", "time": T, "articles": ["a"]}]), columns={"article": "item"})
    assert events == [Shown(publisher="p", time=T, articles=("a",))]


def test_a_misspelt_key_is_not_taken_for_an_event_with_no_time(read):
    with pytest.raises(UserError, match=r"no 'stamp' \(--column time\)"):
        read(json_lines([{"ts": T, "article": "a"}]), columns={"time": "stamp"})
