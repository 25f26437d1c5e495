"""One date parser serves tables, JSON Lines and feeds."""

import json
from zoneinfo import ZoneInfo

import pytest
from support.messages import RSS

from edgerec.domain.errors import BadInput, UserError
from edgerec.domain.settings import FeedIds, Limits
from edgerec.domain.times import HOUR, iso
from edgerec.formats.capture import Capture, ReadOptions, ordering
from edgerec.formats.dates import parse_date
from edgerec.formats.feeds import parse_feed
from edgerec.formats.fields import TIME_FIELDS

TOKYO = ZoneInfo("Asia/Tokyo")


def events_in(folder, text, **options):
    (folder / "capture").write_text(text)
    return list(Capture([folder / "capture"], ReadOptions(publisher="p", **options)))


def feed_dated(date):
    feed = RSS.replace(b"</item>", f"<pubDate>{date}</pubDate></item>".encode())
    return parse_feed(feed, "p", FeedIds(), Limits())


@pytest.mark.parametrize(
    "date",
    [
        "2026-12-03",
        "03.12.2026",
        "3. 12. 2026 00:00",
        "Do, 03.12.2026 01:00 GMT+1",
        "20261203",
        "1796256000",
        "2026-12-03 00:00:00 GMT",
        "Thu, 03 Dec 2026 01:00:00 +0100 (CET)",
        "Thu, 03 Dec 26 00:00:00 GMT",
        "jeu., 3 déc. 2026",
        "Dec, 3 2026",
    ],
)
def test_a_table_and_a_feed_read_a_date_alike(tmp_path, date):
    (row,) = events_in(tmp_path, f"time;article\n{date};1\n")
    (entry,) = feed_dated(date).events
    assert iso(row.time) == iso(entry.published_at) == "2026-12-03T00:00:00+00:00"


@pytest.mark.parametrize("date", ["03/12/2026", "03.12.26", "12.14.2026", "Dec 2026", "10:00", "3 Dec 2026 10:00 IST"])
def test_a_doubtful_date_is_refused_everywhere(date):
    with pytest.raises(BadInput):
        parse_date(date)
    ((_, problem),) = feed_dated(date).bad_fields
    assert date in str(problem) and "--" not in str(problem)


def test_the_date_order_overrides_dots():
    assert iso(parse_date("03.12.2026", order="month-first")).startswith("2026-03-12")


def test_the_zone_is_only_for_dates_that_name_none():
    utc = parse_date("2026-12-03T10:00Z")
    for date in ("2026-12-03 10:00", "3 Dec 2026 10:00", "202612031000"):
        assert parse_date(date, TOKYO, zone_names=True) == utc - 9 * HOUR
    for date in (str(utc), "3 Dec 2026 10:00 GMT", "3 Dec 2026 05:00 EST"):
        assert parse_date(date, TOKYO, zone_names=True) == utc


def test_every_time_field_obeys_the_time_zone(tmp_path):
    fields = {"type": "article", "article": "a"} | dict.fromkeys(TIME_FIELDS, "2026-12-03 09:00")
    for text in (json.dumps(fields), f"{','.join(fields)}\n{','.join(fields.values())}"):
        (event,) = events_in(tmp_path, text, timezone=TOKYO)
        assert {iso(getattr(event, name)) for name in ("seen_at", *TIME_FIELDS)} == {"2026-12-03T00:00:00+00:00"}


def test_dotted_dates_are_all_day_first(tmp_path):
    events = events_in(tmp_path, "time,article\n03.12.2026 10:00,a\n14.12.2026 10:00,b\n")
    assert [iso(event.time)[:10] for event in events] == ["2026-12-03", "2026-12-14"]


@pytest.mark.parametrize(
    ("sure", "doubtful", "order"),
    [("14/11/2026", "03/12/2026", None), ("11.03.2026", "11.14.2026", None), ("11/03/2026", "11/14/2026", "day-first")],
)
@pytest.mark.parametrize("row", ["{},a\n", '{{"type":"view","time":"{}","article":"a"}}\n'])
def test_a_doubtful_order_stops_the_run_before_the_first_event(tmp_path, monkeypatch, sure, doubtful, order, row):
    monkeypatch.setattr(ordering, "MAX_EVENTS", 10)
    header = "" if "type" in row else "time,article\n"
    (tmp_path / "capture").write_text(header + row.format(sure) * 20_000 + row.format(doubtful))
    capture = Capture([tmp_path / "capture"], ReadOptions(publisher="p", date_order=order))
    with pytest.raises(UserError, match=r"line 2000[12]: .*--date-order"):
        next(iter(capture))
