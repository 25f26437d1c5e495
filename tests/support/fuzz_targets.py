"""For each parser: a function that takes any bytes, and good inputs to start from.

A parser may refuse its input and raise nothing else. What it takes must pass through the journal and the kernels.
"""

import gzip
import json
import zlib
from contextlib import suppress
from datetime import UTC
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch
from urllib.parse import urlencode

import msgspec

from edgerec.catalogue.addresses import host_and_path
from edgerec.domain.errors import BadInput, UserError
from edgerec.domain.events import RuleChange, Served
from edgerec.domain.settings import FeedIds, Limits
from edgerec.domain.times import DAY
from edgerec.engine.admission import Admission
from edgerec.formats import batches, values
from edgerec.formats.capture import Capture, ReadOptions
from edgerec.formats.dates import parse_date
from edgerec.formats.feeds import parse_feed
from edgerec.formats.native import Decoder, parse_event
from edgerec.formats.pages import parse_page
from edgerec.formats.query import QueryParser
from edgerec.formats.requests import request_parser
from edgerec.formats.rules import parse_rule
from edgerec.recommend import STRATEGIES
from edgerec.reports.routes import REPORTS
from edgerec.reports.serving import GetRecommend
from edgerec.server.bodies import inflate
from edgerec.server.orp_routes import parse_body
from edgerec.server.request_ids import RequestIds
from edgerec.store.segments import checked_number, decode_line, encode_lines
from support import exports
from support.kit import T0, Site
from support.messages import RSS, message

LIMITS, EXAMPLES = Limits(), Path(__file__).parents[2] / "examples/site"
DECODER, QUERY = Decoder(LIMITS), QueryParser(GetRecommend, LIMITS)
EVENTS = [
    {"type": "article", "article": "/a?x=1", "title": "Dam &amp; <b>flood</b>", "text": "Ann Lee said so in Berlin."}
    | {
        "url": "https://n.example/a",
        "aliases": ["b"],
        "tags": ["t"],
        "published_at": "2017-10-01T10:00",
        "author": "A",
    },
    {"type": "view", "article": "b", "reader": "r", "previous": "c", "referrer": "//x.example", "vector": {"1": 2}},
    {"type": "shown", "articles": ["b", 2], "widget": "w", "reader": "r", "request_id": "q", "time": T0},
    {"type": "click", "article": 2, "position": "2", "widget": "w", "reader": "r", "request_id": "q", "team": 3},
    {"type": "engage", "article": "b", "action": "like", "seconds": 3.5, "reader": "r", "event_id": "e"},
    {"type": "interest", "tag": "t", "weight": -0.5, "reader": "r"},
    {"type": "merge", "reader": "s", "alias": "r"},
]
RULES = [
    {"kind": "pin", "article": "2", "slot": 2, "start": "2017-10-01T00:00:00+01:00", "end": "6h"},
    {"kind": "widget", "categories": ["c"], "max_premium": 1, "min_count": 3, "min_views": 1},
    {"kind": "shelf-life", "tag": "t", "life": "90d"},
    {"kind": "boost", "category": "c", "factor": 3},
]


def small_site():
    site = Site(max_articles=6, active_articles=16, max_readers=4, learn_share=1)
    site.publish("2", "3", category="c", tags=("t",))
    site.visit("2", "3", "4")
    return site


def applied(events):
    """As a server would take them. Then every strategy and report must answer, and a snapshot must load."""
    site = small_site()
    admission = Admission(site.engine, "events")
    for event in events[:20]:
        with suppress(BadInput):
            event = admission.admit(msgspec.structs.replace(event, publisher="news"), T0 + DAY)
            (line,) = encode_lines(1, [event])
            assert (checked_number(line), decode_line(line)) == (1, event)
            site.engine.apply(event)
    if not events:
        return
    site.now = site.state.now
    for strategy in STRATEGIES:
        assert all(offer.score == offer.score for offer in site.answer(strategy, reader="r", article="2").offers)
    for call in REPORTS:
        with suppress(BadInput):
            site.report(call, **{name: "2" for name in ("id", "ids") if name in call.__struct_fields__})
    site.restart()


def events(data):
    taken = []
    with suppress(BadInput):
        for part in batches.split_body(data, LIMITS):
            with suppress(BadInput):
                taken.append(DECODER.event(part, "news"))
                given = values.json_object(bytes(part), LIMITS)
                tidied = parse_event(given | {"publisher": given.get("publisher") or "news"}, LIMITS)
                assert given.get("publisher") == 0 or taken[-1] == tidied
    applied(taken)


def splitting(data):
    """In steps of any size, a body is cut as it is in one."""

    def parts():
        with suppress(BadInput):
            return [bytes(part).strip() for part in batches.split_body(data, LIMITS)]

    whole = parts()
    for step in (1, 7):
        with patch.object(batches, "STEP_BYTES", step):
            assert parts() == whole


def compression(data):
    with suppress(zlib.error):
        for _ in zip(inflate([data or b"x"], "gzip" if len(data) % 2 else "deflate"), range(100), strict=False):
            pass
    packed = gzip.compress(data * 99, 1) + gzip.compress(data, 1)
    cut = len(data) % len(packed) or 1
    assert b"".join(inflate([packed[:cut], packed[cut:]], "gzip")) == data * 100


def lookups(data):
    with suppress(BadInput, UnicodeError):
        request = QUERY.parse(data.decode("ascii")).request
        small_site().engine.recommend("news", request, T0)
    with suppress(BadInput):
        page = request_parser(LIMITS).page(values.json_object(data, LIMITS), "news")
        answers = small_site().engine.fill_page("news", page.boxes, T0)
        assert len({id for answer in answers for id in answer.ids}) == sum(len(answer.ids) for answer in answers)


def rules(data):
    with suppress(BadInput):
        rule = parse_rule(values.json_object(data, LIMITS), "id", T0, LIMITS)
        applied([RuleChange(publisher="news", time=T0, rule=rule)])


def orp(data):
    kind, _, body = data.partition(b" ")
    for form in (data, urlencode({"type": kind, "body": body}).encode()):
        with suppress(BadInput):
            found = parse_body(form, LIMITS) or []
            if found and isinstance(found[0], Served):
                small_site().engine.recommend("news", found[0].request, T0)
            applied(found)


def feeds(data):
    with suppress(BadInput):
        applied(parse_feed(data, "news", FeedIds(), LIMITS, url="https://n.example/feed").events)


def pages(data):
    if page := parse_page(data, "https://n.example/a", "news", UTC, LIMITS):
        applied([page.update])


def captures(data):
    with TemporaryDirectory() as folder, suppress(UserError):
        Path(folder, "capture").write_bytes(data)
        applied(list(Capture([Path(folder, "capture")], ReadOptions(publisher="news"))))


def short_texts(data):
    text = data.decode(errors="replace")
    host_and_path(text)
    assert RequestIds("secret").read("news", text) is None
    with suppress(BadInput):
        parse_date(text, zone_names=True)


def _json(*items):
    return [json.dumps(item).encode() for item in items]


_BATCHES = [*_json(EVENTS, EVENTS[0], []), b"\n".join(_json(*EVENTS)), b'\xef\xbb\xbf [ "\\"],", {"a": [1, {}]} ]\n']
_ORP = {
    "event_notification": message(type="impression", recs=[1, 2], timestamp=T0),
    "click": message(recs=[1]),
    "recommendation_request": message(limit=3),
    "item_update": {"id": 1, "domainid": 2, "title": "A &amp; b", "text": "c", "created_at": "2014-01-01", "flag": 0},
}
_JSON_FEED = {
    "version": "https://jsonfeed.org/version/1.1",
    "items": [{"id": 1, "url": "/a", "title": "T", "tags": []}],
}
_SITEMAP = (
    b'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>/a</loc><lastmod>2017-10-01</lastmod>'
)
_JSON_LD = {"@type": "NewsArticle", "headline": "T", "author": [{"name": "A"}], "datePublished": "2017-10-01"}
_PAGE = {"reader": "r", "article": 2, "view": True, "exclude": "3,4", "boxes": [{"limit": 1}, {"window": "1h"}]}
SEEDS = {
    events: _BATCHES,
    splitting: _BATCHES,
    compression: [gzip.compress(b"a" * 999, mtime=0), zlib.compress(b"ab" * 99)],
    lookups: [b"publisher=news&reader=r&limit=2&exclude=2,%2C&strategy=for-you&language=de&premium=1", *_json(_PAGE)],
    rules: _json(*RULES),
    orp: [f"{kind} {json.dumps(body)}".encode() for kind, body in _ORP.items()],
    feeds: [RSS, (EXAMPLES / "feed.xml").read_bytes(), _SITEMAP + b"</url></urlset>", *_json(_JSON_FEED)],
    pages: [
        (EXAMPLES / "cup.html").read_bytes(),
        b'<script type="application/ld+json">%b</script>' % _json(_JSON_LD)[0],
    ],
    captures: [
        b"time,reader,article\n2017-10-02 10:00:00,r,a\n02.10.2017 10:01,r,b\n",
        b"\n".join(_json(*(event | {"time": T0} for event in EVENTS))),
        *(write([exports.Hit(T0), exports.Hit(T0 + 9000, "/b", 2)]).encode() for write in exports.WRITERS.values()),
    ],
    short_texts: [
        b"https://www.n.example:443/a/?utm_source=x&b=%41#!c",
        b"Mon, 02 Oct 2017 10:00:00 EST",
        b"3/12/26 1pm",
    ],
}
