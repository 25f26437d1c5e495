"""Writes the same hits as each web server and analytics program would."""

import csv
import io
import json
from itertools import groupby
from typing import NamedTuple

from edgerec.domain.times import iso, to_datetime

T = 1_796_292_000_000  # 2026-12-03 10:00 UTC
SITE = "https://news.example"
DESKTOP = "Mozilla/5.0 (X11; Linux x86_64; rv:130.0) Gecko/20100101 Firefox/130.0"
PHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148"
GOOGLEBOT = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"


class Hit(NamedTuple):
    time: int = T
    path: str = "/dam/"
    person: int = 1
    referrer: str = ""
    agent: str = DESKTOP
    # Otherwise an asset, a ping or a scroll.
    is_view: bool = True

    @property
    def address(self):
        return f"198.51.{self.person // 256 % 256}.{self.person % 256}"

    @property
    def device(self):
        return "mobile" if self.agent == PHONE else "desktop"


def table(rows, delimiter=","):
    text = io.StringIO()
    names = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.DictWriter(text, names, delimiter=delimiter, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def log_line(hit, method="GET", status=200):
    request = f"{method} {hit.path if hit.is_view else '/site.css?v=3'} HTTP/1.1"
    time = to_datetime(hit.time).strftime("%d/%b/%Y:%H:%M:%S +0000")
    return f'{hit.address} - - [{time}] "{request}" {status} 5120 "{hit.referrer or "-"}" "{hit.agent}"'


def access_log(hits):
    return "".join(log_line(hit) + "\n" for hit in hits)


def ga4_event(hit):
    texts = {"page_title": "Dam, and more", "page_location": SITE + hit.path, "page_referrer": hit.referrer}
    parameters = [{"key": "ga_session_id", "value": {"string_value": None, "int_value": "17"}}]
    parameters += [{"key": key, "value": {"string_value": text}} for key, text in texts.items() if text]
    return {
        "event_date": "20261203",
        "event_timestamp": str(hit.time * 1000 + 250),
        "event_name": "page_view" if hit.is_view else "scroll",
        "event_params": parameters,
        "user_pseudo_id": f"{hit.person}.1790",
        "device": {"category": hit.device, "web_info": {"hostname": "news.example"}},
        "geo": {"country": "Norway"},
    }


def ga4_flat(hit):
    event = ga4_event(hit)
    row = {name: event[name] for name in ("event_timestamp", "event_name", "user_pseudo_id")}
    return row | {"device_category": hit.device, "page_location": SITE + hit.path, "page_referrer": hit.referrer}


def ga4_nested_table(hits, write_cell):
    events = map(ga4_event, hits)
    return table([{name: v if isinstance(v, str) else write_cell(name, v) for name, v in e.items()} for e in events])


def ga4_unnested(hits, repeats):
    rows = []
    for hit in hits:
        own = {name: cell for name, cell in ga4_flat(hit).items() if not name.startswith("page_")}
        for at, each in enumerate(ga4_event(hit)["event_params"]):
            pair = {"event_params.key": each["key"], "event_params.value.string_value": each["value"]["string_value"]}
            rows.append((own if repeats or not at else {}) | pair)
    return table(rows)


def snowplow_event(hit):
    def stamp(time):
        return iso(time + 1)[:23].replace("T", " ").replace(".001", ".000")

    return {
        "app_id": "news",
        "collector_tstamp": stamp(hit.time + 2000),
        "event": "page_view" if hit.is_view else "page_ping",
        "event_id": f"{hit.time}-{hit.person}-{hit.is_view}",
        "user_ipaddress": hit.address,
        "domain_userid": f"u{hit.person}",
        "page_url": SITE + hit.path,
        "page_title": '"Dam", he said',
        "page_referrer": hit.referrer,
        "useragent": hit.agent,
        "derived_tstamp": stamp(hit.time),
    }


def snowplow_tsv(hits):
    lines = []
    for hit in hits:
        cells = dict(zip((0, 3, 5, 6, 13, 15, 29, 30, 31, 77, 124), snowplow_event(hit).values(), strict=True))
        lines.append("\t".join(cells.get(at, "") for at in range(131)) + "\n")
    return "".join(lines)


def matomo_visits(hits):
    """Newest first, of a site whose time zone is an hour ahead of UTC."""
    visits = []
    for person, group in groupby(sorted(hits, key=lambda hit: hit.person), lambda hit: hit.person):
        own = list(group)
        actions = [
            {"type": "action" if hit.is_view else "event", "url": SITE + hit.path, "timestamp": hit.time // 1000 + 3600}
            for hit in own
        ]
        visit = {"idSite": 1, "idVisit": person, "visitIp": own[0].address, "visitorId": f"{person:016x}"}
        visit |= {"actionDetails": actions, "firstActionTimestamp": own[0].time // 1000}
        kind = "Smartphone" if own[0].device == "mobile" else "Desktop"
        visits.append(visit | {"referrerUrl": own[0].referrer or None, "deviceType": kind})
    return sorted(visits, key=lambda visit: -visit["firstActionTimestamp"])


def matomo_table(hits, header, delimiter=","):
    rows = matomo_visits(hits)
    for row in rows:
        for at, action in enumerate(row.pop("actionDetails")):
            row |= {header.format(name=name, at=at): value for name, value in action.items()}
    return table(rows, delimiter)


WRITERS = {
    "access-log": access_log,
    "ga4-lines": lambda hits: json_lines(map(ga4_event, hits)),
    "ga4-array": lambda hits: json.dumps(list(map(ga4_event, hits)), indent=2),
    "ga4-flat": lambda hits: table(list(map(ga4_flat, hits))),
    "ga4-console": lambda hits: ga4_nested_table(hits, lambda name, value: json.dumps({name: value}, indent=2)),
    "ga4-json-cells": lambda hits: ga4_nested_table(hits, lambda _, value: json.dumps(value)),
    "ga4-pandas": lambda hits: ga4_nested_table(hits, lambda _, value: repr(value).replace("}, {", "}\n {")),
    "ga4-unnested": lambda hits: ga4_unnested(hits, repeats=True),
    "ga4-sheet": lambda hits: ga4_unnested(hits, repeats=False),
    "snowplow-tsv": snowplow_tsv,
    "snowplow-csv": lambda hits: table(list(map(snowplow_event, hits))),
    "snowplow-lines": lambda hits: json_lines(map(snowplow_event, hits)),
    "snowplow-capitals": lambda hits: json_lines({k.upper(): v for k, v in snowplow_event(h).items()} for h in hits),
    "matomo-json": lambda hits: json.dumps(matomo_visits(hits)),
    "matomo-csv": lambda hits: matomo_table(hits, "actionDetails_{at}_{name}"),
    "matomo-tsv": lambda hits: matomo_table(hits, "{name} (actionDetails {at})", "\t"),
}
