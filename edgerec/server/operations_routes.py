"""For supervisors, load balancers and monitoring."""

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST

from edgerec import __version__
from edgerec.domain.clock import wall_time
from edgerec.domain.times import SECOND
from edgerec.server.access import has_api_token
from edgerec.server.http import Route, reply
from edgerec.server.service import Service


async def get_health(service: Service, request: web.BaseRequest) -> web.Response:
    """Whether input and storage are in order. The status is 200 either way, as lookups go on."""
    stale = [name for name in service.engine.publishers if service.vitals.is_stale(name)]
    problems = service.log.problems()
    if stale:
        problems.append(f"input is stale for {len(stale)} of {len(service.engine.publishers)} publishers")
    if broken := [feed for feed in service.feeds if feed.problem]:
        problems.append(f"{len(broken)} of {len(service.feeds)} feeds are broken")
    # Only the operator may learn who the publishers are.
    details = {"stale": stale, "feeds": broken, **_doubtful_views(service)} if has_api_token(service, request) else {}
    names = {key: value for key, value in details.items() if value}
    return reply({"status": "degraded" if problems else "ok", "problems": problems, **names})


def _doubtful_views(service: Service) -> dict[str, int]:
    """Many of these mean that the feed's ids do not match the traffic's, or that old articles may pass for new."""
    totals = [publisher.totals.counts for publisher in service.engine.publishers.values()]
    unknown, undated = (sum(counts[key] for counts in totals) for key in ("unknown_views", "undated_views"))
    return {"unknown_views": unknown + service.vitals.refused_views, "undated_views": undated}


async def get_ready(service: Service, request: web.BaseRequest) -> web.Response:
    """Status 200 once the engine holds all that the log does."""
    if not service.log.is_ready:
        return reply({"error": next(iter(service.log.problems()), "catching up with the shared log")}, 503)
    return reply({"status": "ready"})


async def get_server(service: Service, request: web.BaseRequest) -> web.Response:
    """The server's rates, latency and storage over the last few seconds."""
    log = service.log
    return reply(
        {
            "version": __version__,
            "clock": service.config.server.clock,
            "is_replica": bool(service.config.log.url),
            "uptime_seconds": (wall_time() - service.vitals.started) // SECOND,
            **service.vitals.recent(),
            "journal_position": log.position,
            "journal_lag_ms": log.lag_seconds * SECOND,
            "dropped_answers": log.dropped_answers,
            "snapshots": log.snapshots,
            "snapshot_pause_ms": log.longest_pause * SECOND,
            "feeds": service.feeds,
            "rejected": service.vitals.rejections,
            "problems": service.log.problems(),
        }
    )


async def get_metrics(service: Service, request: web.BaseRequest) -> web.Response:
    """Prometheus metrics."""
    return web.Response(body=service.exposition(), headers={"Content-Type": CONTENT_TYPE_LATEST})


async def get_description(service: Service, request: web.BaseRequest) -> web.Response:
    """This description."""
    return reply(service.description)


ROUTES = (
    Route("GET", "/healthz", get_health, reply="status problems", access="open"),
    Route("GET", "/readyz", get_ready, reply="status", access="open"),
    Route("GET", "/v1/server", get_server, reply="events_per_second requests_per_second p99_ms problems"),
    Route("GET", "/metrics", get_metrics),
    Route("GET", "/openapi.json", get_description, reply="openapi paths"),
)
