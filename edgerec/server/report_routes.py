"""Analytics, for the dashboard and for scripts."""

from aiohttp import web

from edgerec.analytics.hours import MEASURES, SCOPES
from edgerec.engine import reports
from edgerec.engine.publisher import Publisher
from edgerec.formats import values
from edgerec.server.http import Route, choice, publisher_of, reply
from edgerec.server.service import Service


async def _publisher(service: Service, request: web.Request) -> Publisher:
    name = publisher_of(service, request)
    await service.recorder.catch_up()
    return service.engine.publisher(name)


async def get_publishers(service: Service, request: web.Request) -> web.Response:
    """The publishers, the busiest first."""
    return reply(reports.publishers(service.engine))


async def get_stats(service: Service, request: web.Request) -> web.Response:
    """Totals that survive restarts, and whether input is still coming."""
    name, stats = publisher_of(service, request), reports.stats(await _publisher(service, request))
    return reply(
        stats | {"silent_seconds": service.vitals.silence_seconds(name), "stale": service.vitals.is_stale(name)}
    )


async def get_hours(service: Service, request: web.Request) -> web.Response:
    """The top six of each hour, oldest first."""
    by, scope = choice(request, "by", MEASURES), choice(request, "scope", SCOPES)
    last = values.whole_number("last", request.query.get("last") or 1000, 1, 1000)
    publisher = await _publisher(service, request)
    return reply(reports.hours(publisher, service.now(publisher_of(service, request)), by, scope, last))


async def get_contest(service: Service, request: web.Request) -> web.Response:
    """Requests, clicks and CTR, by team and by strategy."""
    return reply(reports.contest(await _publisher(service, request)))


ROUTES = (
    Route("GET", "/v1/publishers", get_publishers, reply="publishers"),
    Route("GET", "/v1/stats", get_stats, "publisher", "views clicks requests filler_share evictions stale"),
    Route("GET", "/v1/hours", get_hours, "publisher by? scope? last?", "hours"),
    Route("GET", "/v1/contest", get_contest, "publisher", "requests clicks ctr teams strategies"),
)
