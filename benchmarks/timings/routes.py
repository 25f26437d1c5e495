"""The server's routes, one request at a time."""

import json
from hashlib import sha256
from statistics import median
from time import perf_counter
from urllib.parse import urlencode

from common import percentile
from msgspec.structs import replace
from support.bulk import ORP_TOKEN, PUBLISHER, TOKEN
from support.messages import message

from edgerec import Client
from edgerec.domain.clock import wall_time
from edgerec.recommend import STRATEGIES
from edgerec.server.app import ROUTES
from timings.made_up_site import BROWSER_HEADERS, HEADERS, ORIGIN, WIDGETS

LOOKUPS, ROUNDS = 1000, 5
OURS = f"?publisher={PUBLISHER}"
# Beside each report's defaults.
VARIANTS = {
    "/v1/hours": ["by=views"],
    "/v1/trends": ["limit=500"],
    "/v1/audience": ["period=live", "period=week", "period=week&limit=500", "period=week&article={id}"],
    "/v1/articles": ["q=the", "q=council+plan&limit=500"],
    "/v1/stories": ["limit=500"],
    "/v1/preview": ["about={id}"],
    "/v1/server": ["seconds=300"],
}


def spread(milliseconds):
    return f"{median(milliseconds):.2f} / {percentile(milliseconds, 0.99):.2f}"


def unstamped(site, count):
    return [replace(view, time=0) for view in site.recent_views(count)]


def _orp(kind, view, **fields):
    sent = message(int(view.article), int(view.reader), **fields)
    sent["context"]["simple"]["27"] = PUBLISHER
    return "POST", f"/orp/{ORP_TOKEN}", urlencode({"type": kind, "body": json.dumps(sent)}), {}


def _from_page(route, view, /, **fields):
    body = {"reader": sha256(view.reader.encode()).hexdigest()[:32], "article": view.article, **fields}
    address = f"2001:db8:{int(view.reader) % 2**16:x}::1"
    return "POST", f"/page/{route}{OURS}", body, {**BROWSER_HEADERS, "X-Forwarded-For": address}


def _with_token(route, view, /, **fields):
    return "POST", f"/v1/{route}", {"publisher": PUBLISHER, "reader": view.reader, "article": view.article, **fields}


def lookup_path(view):
    return f"/v1/recommend{OURS}&reader={view.reader}&article={view.article}&widget={WIDGETS[0]}"


def _time(site, request_of):
    requests = list(map(request_of, site.recent_views(LOOKUPS)))
    method, path, *_ = requests[0]
    site.readings()
    for number, request in enumerate(requests):
        # Events come in between, so that nothing stays as the last lookup left it.
        if number % 10 == 0 and path != "/v1/events":
            site.server.send(unstamped(site, 5))
        site.ask(*request)
    route = f"{method} {path.partition('?')[0].replace(ORP_TOKEN, '{orp_token}')}"
    return spread(site.readings()["milliseconds"][route])


def lookups(site):
    """A request in the server, ms: median / p99."""
    boxes = [{"widget": WIDGETS[0]}, {"widget": WIDGETS[1], "strategy": "most-read"}, {"strategy": "content-similar"}]
    given = [article.article for article in site.articles[-50:]]
    for name in STRATEGIES:
        cell = _time(site, lambda view, name=name: ("GET", f"{lookup_path(view)}&strategy={name}"))
        yield f"`GET /v1/recommend`, `{name}`", cell
    for name, request_of in {
        "`POST /v1/recommend`": lambda view: _with_token("recommend", view),
        "`POST /v1/page`, a view and three boxes": lambda view: _with_token("page", view, view=True, boxes=boxes),
        "`POST /v1/rank`, 50 articles": lambda view: _with_token("rank", view, articles=given),
        "`POST /v1/events`, a view": lambda view: _with_token("events", view, type="view"),
        "`POST /page/recommend`": lambda view: _from_page("recommend", view),
        "`POST /page/boxes`, a view and three boxes": lambda view: _from_page("boxes", view, view=True, boxes=boxes),
        "`POST /page/rank`, 50 articles": lambda view: _from_page("rank", view, articles=given),
        "`POST /page/events`, a view": lambda view: _from_page("events", view, type="view"),
        "ORP, a request": lambda view: _orp("recommendation_request", view, limit=6),
        "ORP, an impression": lambda view: _orp("event_notification", view, type="impression"),
    }.items():
        yield name, _time(site, request_of)


def client(site):
    """A call of `edgerec.Client`, ms: median / p99."""
    url = f"http://127.0.0.1:{site.server.port}"
    with Client(url, TOKEN, publisher=PUBLISHER, fallback=False, lookup_timeout=30) as recs:
        for name, call in {
            "`recommend`": lambda view: recs.recommend(reader=view.reader, article=view.article),
            "`view`, which is queued": lambda view: recs.view(view.article, reader=view.reader),
        }.items():
            yield name, spread([_milliseconds(call, view) for view in site.recent_views(LOOKUPS)])


def _milliseconds(call, *arguments):
    started = perf_counter()
    call(*arguments)
    return (perf_counter() - started) * 1000


def _held(site, requests):
    """The median round's figures, and the first's longest step if that is far longer, as when it fills a cache."""
    totals, steps = [], []
    for request in requests:
        site.server.send(unstamped(site, 50))
        site.readings(watch=True)
        totals.append(_milliseconds(site.ask, *request))
        steps.append(site.readings()["longest_round_ms"])
    first = f" ({steps[0]:.1f} at first)" * (steps[0] > 2 * median(steps) + 1)
    return f"{median(totals):.1f} / {median(steps):.1f}{first}"


def reports(site):
    """A report, ms: in all / its longest step."""
    view = site.views[-len(site.views) // 20]
    ids = ",".join(article.article for article in site.articles[-100:])
    needed = {"/v1/marks": f"&ids={ids}", "/v1/article": "&id={id}"}
    for route in ROUTES:
        path = route.call.path()
        if route.call.method() != "GET" or path == "/v1/recommend":
            continue
        names = {"id": view.reader if "readers" in path else view.article, "orp_token": ORP_TOKEN, "name": "main.js"}
        query = OURS * ("publisher" in route.call.__struct_fields__ or route.access == "browser") or "?"
        headers = {**HEADERS, "Origin": ORIGIN}
        for variant in ["", *VARIANTS.get(path, ())]:
            target = f"{path}{query}{needed.get(path, '')}&{variant}".format(**names)
            yield f"`{path}{'?' * bool(variant)}{variant}`", _held(site, [("GET", target, None, headers)] * ROUNDS)


def changes(site):
    """A change, ms: in all / its longest step."""
    rounds, number = range(ROUNDS), 10**6
    rules = [{"id": f"r{n}", "kind": "block", "article": site.articles[-n].article} for n in rounds]
    readers = [f"/v1/readers/{view.reader}{OURS}" for view in site.recent_views(ROUNDS + 1)]
    articles = [site.article(number + 10 * n, wall_time()) for n in rounds]
    for name, requests in {
        "500 views": [("POST", "/v1/events", unstamped(site, 500)) for _ in rounds],
        "An article with its text": [("POST", "/v1/events", article) for article in articles],
        "Making a rule": [("POST", f"/v1/rules{OURS}", rule) for rule in rules],
        "Lifting a rule": [("DELETE", f"/v1/rules/{rule['id']}{OURS}") for rule in rules],
        "Erasing a reader from the disk too": [("DELETE", f"{readers.pop()}&wait=true")],
        "Erasing a reader from memory": [("DELETE", f"{reader}&wait=false") for reader in readers],
    }.items():
        yield name, _held(site, requests)
