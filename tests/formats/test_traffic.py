"""Access logs, and the exports of GA4, Snowplow and Matomo."""

import gzip
import json
import random
import time
from zoneinfo import ZoneInfo

import pytest
from support.exports import (
    DESKTOP,
    GOOGLEBOT,
    PHONE,
    SITE,
    WRITERS,
    Hit,
    T,
    access_log,
    ga4_flat,
    json_lines,
    log_line,
    matomo_visits,
    snowplow_event,
    table,
)
from typer.testing import CliRunner

from edgerec.cli import app
from edgerec.domain.errors import UserError
from edgerec.domain.settings import Limits
from edgerec.formats import capture as capture_package
from edgerec.formats.capture import Capture, Condition, ReadOptions, lines, ordering
from edgerec.formats.capture.traffic import sorting

HITS = [
    Hit(T, "/dam/?utm_source=x", 1, "https://www.google.com/search?q=private"),
    Hit(T + 1000, "/dam/", 1, f"{SITE}/dam/", is_view=False),
    Hit(T + 2000, "/", 2, agent=PHONE),
    Hit(T + 3000, "/vote/", 1, f"{SITE}/dam/?utm_source=x"),
    Hit(T + 4000, "/?p=17", 2, f"{SITE}/", PHONE),
]
VIEWS = [
    (T, f"{SITE}/dam/", None, "www.google.com", "desktop"),
    (T + 3000, f"{SITE}/vote/", f"{SITE}/dam/", "news.example", "desktop"),
    (T + 4000, f"{SITE}/?p=17", None, "news.example", "mobile"),
]
LINE = log_line(Hit())


@pytest.fixture
def read(tmp_path):
    def read(*contents, **options):
        paths = [tmp_path / f"capture{number}" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        capture = Capture(paths, ReadOptions(**{"publisher": "p", **options}))
        return list(capture.read_ahead()), capture

    return read


def essence(views):
    return [(view.time, view.article, view.previous, view.referrer, view.device) for view in views]


def left_out(capture):
    notes = (note.removeprefix("left out ").rpartition(": ") for note in capture.notes if note.startswith("left out"))
    return {what: int(count) for what, _, count in notes}


def many_hits(count):
    rng = random.Random(1)
    return [Hit(T + at * 5000, f"/story-{rng.randrange(30)}/", at // 20 * 3 + rng.randrange(9)) for at in range(count)]


@pytest.mark.parametrize("pack", [str.encode, lambda text: gzip.compress(text.replace("\n", "\r\n").encode())])
@pytest.mark.parametrize("source", WRITERS)
def test_every_source_gives_the_same_views(read, source, pack):
    views, capture = read(pack(WRITERS[source](HITS)), site=SITE, timezone=ZoneInfo("Asia/Tokyo"))
    assert essence(views) == VIEWS
    assert views[0].reader == views[1].reader != views[2].reader
    assert (capture.problems.total, sum(left_out(capture).values())) == (0, 2)
    assert not any(private in repr(views) for private in ("198.51", "Mozilla", "private"))


@pytest.mark.parametrize("source", WRITERS)
def test_no_source_depends_on_where_the_text_is_cut(read, source, monkeypatch):
    monkeypatch.setattr(lines, "CHUNK_CHARACTERS", 23)
    assert essence(read(WRITERS[source](HITS), site=SITE)[0]) == VIEWS


# These two end with the address, and a table's last cell cannot be seen to be short.
@pytest.mark.parametrize("source", sorted(WRITERS.keys() - {"ga4-unnested", "ga4-sheet"}))
def test_a_cut_off_file_gives_its_whole_records_and_shows_nothing_private(read, source):
    text = WRITERS[source](many_hits(40))
    views, capture = read(text[: text.rindex("story-") - 3])
    assert 25 < len(views) < 40 and capture.problems.total
    assert "198.51" not in repr(capture.problems.examples)


@pytest.mark.parametrize("source", WRITERS)
def test_the_filter_works_on_every_source(read, source):
    where = (Condition.parse("path=^/(dam|vote)/"), Condition.parse("article=vote", must_match=False))
    views, capture = read(WRITERS[source](HITS), site=SITE, where=where)
    assert essence(views) == VIEWS[:1]
    assert (
        left_out(capture).items() >= {"rows that fail --where path": 1, "rows that fail --where-not article": 1}.items()
    )


@pytest.mark.parametrize(
    ("line", "article"),
    [
        (LINE, "/dam/"),
        (LINE.partition(' "-"')[0], "/dam/"),
        (LINE + ' "-"', "/dam/"),
        (LINE + " rt=0.003 cache=HIT", "/dam/"),
        (LINE.replace("198.51.0.1 - -", "2001:db8::1 - ann").replace("200 5120", "304 -"), "/dam/"),
        (LINE.replace("10:00:00 +0000", "11:00:00 +0100"), "/dam/"),
        (LINE.replace("Firefox", r"\"Fire\x22föx"), "/dam/"),
        (LINE.replace("/dam/", r"/b\xC3\xA4r"), "/bär"),
        ("news.example:443 " + LINE, f"{SITE}/dam/"),
        ("news.example " + LINE, f"{SITE}/dam/"),
        ("_:443 " + LINE, "/dam/"),
        (json.dumps({"time_local": "03/Dec/2026:11:00:00 +0100", "remote_addr": "::1", "uri": "/dam/"}), "/dam/"),
    ],
)
def test_the_usual_log_formats_need_no_option(read, line, article):
    (view,), _ = read(line)
    assert (view.time, view.article, bool(view.reader)) == (T, article, True)


@pytest.mark.parametrize(
    ("log_format", "line"),
    [
        (
            "$time_iso8601|$host|$remote_addr|$request|$status",
            "2026-12-03T11:00:00+01:00|{}|::1|GET /dam/ HTTP/2.0|200",
        ),
        (r"$msec\t$host\t$uri\t$http_user_agent", "1796292000\t{}\t/dam/\t" + DESKTOP),
        ('$msec ${host} "$request_uri" 5%', '1796292000.000 {} "/dam/" 5%'),
        ('$time_local $http_host "$request"', '03/Dec/2026:11:00:00 +0100 {} "GET /dam/ HTTP/1.1"'),
        (r"%{X-Forwarded-For}i %{%F %T}t %V \"%m %U%q\"", '::1, ::2 2026-12-03 10:00:00 {} "GET /dam/"'),
    ],
)
def test_a_custom_log_format(read, log_format, line):
    (view,), _ = read(line.format("news.example"), log_format=log_format)
    assert (view.time, view.article) == (T, f"{SITE}/dam/")


@pytest.mark.parametrize(
    ("log_format", "message"),
    [("combined", "has no time"), ("%t %h", "has no request"), ("%t %r %Z", "%Z"), ("%t %r", "none of the first")],
)
def test_a_wrong_log_format_is_named(read, log_format, message):
    with pytest.raises(UserError, match=f"{message}"):
        read(LINE, log_format=log_format)


NOT_ARTICLES = """/ /en/ /index.php /?utm_source=x /?s=dam /feed/ /politics/feed /rss.xml /sitemap.xml /search?q=dam
    /wp-admin/post.php /wp-login.php /admin /api/v1/x /tag/dams/ /page/2/ /?p=17&preview=true /.env /healthz"""
ARTICLES = """/?p=17 /index.php?id=4 /dam?s=20 /health/flu-season /search-for-survivors /admin-costs-rise /a.b.html
    /2026/12/03/dam.php /category/politics/dam /feeding-the-city /?q=node/17"""


def test_only_readers_views_of_articles_are_kept(read):
    log = [
        *(log_line(Hit(path=path)) for path in [*ARTICLES.split(), *NOT_ARTICLES.split()]),
        *(log_line(Hit(path=path)) for path in ("/a.JPG?w=2", "/robots.txt", "/wp-content/x")),
        *(log_line(Hit(), status=status) for status in (206, 301, 404, 500)),
        *(log_line(Hit(), method) for method in ("HEAD", "POST")),
        LINE.replace("GET /dam/ HTTP/1.1", r"\x16\x03\x01"),
        *(log_line(Hit(agent=agent)) for agent in (GOOGLEBOT, "-")),
    ]
    views, capture = read("\n".join(log))
    assert [view.article for view in views] == ARTICLES.split()
    assert list(left_out(capture).values()) == [len(NOT_ARTICLES.split()), 3, 4, 3, 2]
    assert not capture.problems.total


def test_a_logged_prefetch_is_left_out(read):
    log = '1796292000 /dam/ "-"\n1796292001 /vote/ "prefetch;prerender"'
    views, capture = read(log, log_format='$msec $uri "$http_sec_purpose"')
    assert (len(views), left_out(capture)) == (1, {"prefetches": 1})


def test_a_log_without_its_host_learns_which_referrers_are_its_own(read):
    referrers = ["https://www.news.example/old", f"{SITE}/dam/", "https://other.example/story", "http://198.51.0.9/x"]
    hits = [Hit(T, "/vote/", 1, referrer) for referrer in referrers]
    views, _ = read(access_log([Hit(), *hits]))
    assert [(view.previous, view.referrer) for view in views[1:]] == [
        ("/old", "www.news.example"),
        ("/dam/", "news.example"),
        (None, "other.example"),
        (None, None),
    ]


def test_behind_a_proxy_the_reader_is_the_forwarded_address(read):
    pairs = [(1, "203.0.113.5:4711"), (2, "203.0.113.5, 10.0.0.1"), (1, "[2001:db8::5]:1"), (1, "-"), (1, "0.003")]
    views, _ = read("\n".join(f'{log_line(Hit(person=proxy))} "{client}"' for proxy, client in pairs))
    readers = [view.reader for view in views]
    assert [readers.index(reader) for reader in readers] == [0, 0, 2, 3, 3]


def test_a_reader_is_the_same_in_all_files_of_a_run_and_in_no_other_run(read, monkeypatch):
    monkeypatch.setattr(capture_package, "READ_AHEAD_BYTES", 0)
    (one, same, other), _ = read(LINE, access_log([Hit(), Hit(agent=PHONE)]))
    (later,), _ = read(LINE)
    assert one.reader == same.reader and len({one.reader, other.reader, later.reader}) == 3


@pytest.mark.parametrize("command", [["report"], ["evaluate", "--warm-up", "0", "--every", "1"]])
def test_results_do_not_depend_on_the_readers_key(tmp_path, command):
    (tmp_path / "log").write_text(access_log(many_hits(400)))

    def run():
        result = json.loads(CliRunner().invoke(app, [*command, str(tmp_path / "log"), "--json"]).stdout)
        for row in result.get("strategies", {}).values():
            del row["latency"]
        return result

    assert run() == run()


def test_a_warmed_folder_holds_no_address_or_user_agent(tmp_path):
    (tmp_path / "log").write_text(access_log(HITS) + LINE[:-9])
    arguments = ["--into", str(tmp_path / "data"), "--site", "news.example", "--where-not", "address=198.51.0.2"]
    result = CliRunner().invoke(app, ["replay", str(tmp_path / "log"), *arguments])
    assert "Replayed 2 events" in result.output and "line 6" in result.output
    files = [file for file in (tmp_path / "data").rglob("*") if file.is_file()]
    stored = [gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes() for file in files]
    everything = b"".join(stored) + result.output.encode()
    assert f"{SITE}/vote/".encode() in everything and b"198.51" not in everything and b"Firefox" not in everything


@pytest.mark.parametrize(
    "text",
    [
        f"2026-12-03 198.51.0.1 GET /dam/ {DESKTOP}",
        "2001:db8::1|today|/dam/",
        f'time,article\n"{DESKTOP}",1',
        '198.51.0.1 was here\n{"type": "view"}',
        table([snowplow_event(Hit()) | {"derived_tstamp": "198.51.0.1"}]),
    ],
)
def test_no_message_shows_an_address_or_a_user_agent(read, text):
    with pytest.raises(UserError) as caught:
        read(text)
    assert not any(private in str(caught.value) for private in ("198.51", "db8", "Mozilla"))


@pytest.mark.parametrize(
    ("source", "theirs"), [("access-log", "remote_addr"), ("snowplow-csv", "USERAGENT"), ("matomo-json", "visitIp")]
)
def test_an_address_cannot_be_made_the_reader(read, source, theirs):
    with pytest.raises(UserError, match="never kept"):
        read(WRITERS[source](HITS), columns={"reader": theirs})


@pytest.mark.parametrize("junk", [r"\x16" * 2000, "a, " * 2000, "a " * 2000, ":1" * 2000])
def test_a_line_that_nearly_fits_is_refused_quickly(read, junk):
    start = time.process_time()
    _, capture = read(f'{LINE}\n{junk} - - [03/Dec/2026:10:00:00 +0000] "{junk}" 400 "')
    assert capture.problems.total == 1 and time.process_time() - start < 2


def test_a_file_with_only_unwanted_rows_stops_a_run_only_if_it_is_alone(read):
    crawled = log_line(Hit(agent=GOOGLEBOT))
    views, capture = read(crawled, LINE)
    assert (len(views), left_out(capture)) == (1, {"crawlers": 1})
    with pytest.raises(UserError, match="no row is left to play: left out crawlers: 1"):
        read(crawled)


def test_pings_do_not_count_when_the_columns_are_named(read):
    columns = {"time": "collector_tstamp", "article": "page_url", "reader": "domain_userid", "category": "app_id"}
    views, _ = read(WRITERS["snowplow-csv"]([Hit(), Hit(is_view=False), Hit(is_view=False)]), columns=columns)
    assert [(view.time, view.reader, view.category) for view in views] == [(T + 2000, "u1", "news")]


def test_ga4_is_filtered_by_parameters_and_nested_fields(read):
    where = (
        Condition.parse("geo.country=Norway"),
        Condition.parse("page_title=^Dam"),
        Condition.parse("device=mobile"),
    )
    assert essence(read(WRITERS["ga4-lines"](HITS), where=where)[0]) == VIEWS[2:]


def test_a_ga4_query_may_drop_the_event_name_and_spell_out_the_time(read):
    row = {"event_timestamp": "2026-12-03 10:00:00.000250 UTC", "page_location": f"{SITE}/dam/"}
    (view,), capture = read(table([row]), timezone=ZoneInfo("Asia/Tokyo"))
    assert (view.time, capture.notes) == (T, ["rows that have no event name and are taken for page views: 1"])


def test_snowplows_tsv_may_be_quoted_and_a_shifted_line_is_refused(read):
    text = WRITERS["snowplow-tsv"](HITS)
    quoted = "".join('"' + line.replace("\t", '"\t"') + '"\n' for line in text.splitlines())
    assert essence(read(quoted)[0]) == VIEWS
    views, capture = read(text.replace("he said", "he\tsaid", 1))
    assert (essence(views), capture.problems.counts) == (VIEWS[1:], {"wrong cell count": 1})


def test_a_time_that_a_spreadsheet_rounded_is_refused(read):
    with pytest.raises(UserError, match="rounded"):
        read(table([ga4_flat(Hit()) | {"event_timestamp": "1.79629E+15"}]))


def test_matomo_pages_may_be_joined_and_be_longer_than_a_line_may(read):
    hits = many_hits(200)
    visits = [visit | {"visitorId": False} for visit in matomo_visits(hits)]
    views, capture = read(
        json.dumps(visits[:9]) + json.dumps([*visits[9:], {"idVisit": 0, "actionDetails": []}]),
        limits=Limits(body_bytes=5000),
    )
    assert [(view.time, view.reader) for view in views] == [(hit.time, str(hit.person)) for hit in hits]
    assert not capture.problems.total


def test_matomos_utf_16_needs_its_option(read):
    content = WRITERS["matomo-tsv"](HITS).encode("utf-16")
    with pytest.raises(UserError, match="--encoding"):
        read(content)
    assert essence(read(content, encoding="utf-16")[0]) == VIEWS


def test_an_export_in_any_order_is_sorted_past_the_reorder_buffer(read, monkeypatch):
    monkeypatch.setattr(sorting, "RUN_VIEWS", 450)
    monkeypatch.setattr(ordering, "MAX_EVENTS", 10)
    hits = many_hits(2000)
    views, capture = read(json_lines(map(ga4_flat, random.Random(2).sample(hits, len(hits)))))
    assert ([view.time for view in views], capture.notes) == ([hit.time for hit in hits], [])
