"""For supervisors, load balancers and monitoring."""

import asyncio
from typing import Any

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST

from edgerec import __version__
from edgerec.domain.clock import wall_time
from edgerec.domain.times import SECOND
from edgerec.reports.calls import Call, Refusal
from edgerec.reports.operations import GetHealth, GetReady, GetServer, HealthReport, Readiness, ServerReport
from edgerec.server.access import has_api_token
from edgerec.server.http import Route, reply
from edgerec.server.service import Service


class GetMetrics(Call[str], frozen=True):
    """Prometheus metrics."""

    ROUTE = "GET /metrics"


class GetDescription(Call[dict[str, Any]], frozen=True):
    """This description."""

    ROUTE = "GET /openapi.json"


def _problems(service: Service) -> list[str]:
    overload = ["overloaded: requests past the server's capacity are refused"] * service.vitals.load.is_shedding
    return overload + service.problems()


async def get_health(service: Service, request: web.BaseRequest, call: GetHealth) -> HealthReport:
    stale = [name for name in service.engine.publishers if service.vitals.is_stale(name)]
    problems = _problems(service)
    if stale:
        problems.append(f"input is stale for {len(stale)} of {len(service.engine.publishers)} publishers")
    if broken := [feed for feed in service.feeds if feed.problem]:
        problems.append(f"{len(broken)} of {len(service.feeds)} feeds are broken")
    alarms, is_operator = service.inputs.alarms(), has_api_token(service, request)
    problems += [alarm.in_full() if is_operator else alarm.in_brief() for alarm in alarms]
    health = HealthReport("degraded" if problems else "ok", problems)
    if is_operator:
        health.stale, health.feeds, health.alarms = stale, broken, alarms
        health.unknown_views, health.undated_views = service.inputs.unknown_views(), service.inputs.undated_views()
    return health


async def get_ready(service: Service, request: web.BaseRequest, call: GetReady) -> Readiness | web.Response:
    if not service.is_ready:
        return reply(Refusal(next(iter(service.problems()), "catching up with the shared log")), 503)
    return Readiness("ready")


async def get_server(service: Service, request: web.BaseRequest, call: GetServer) -> ServerReport:
    log, vitals = service.log, service.vitals
    seconds, events, latency = vitals.recent()
    return ServerReport(
        version=__version__,
        clock=service.config.server.clock,
        is_replica=bool(service.config.log.url),
        uptime_seconds=(wall_time() - vitals.started) // SECOND,
        events_per_second=events / seconds,
        requests_per_second=len(latency) / seconds,
        **latency.summary(),
        loop_lag_ms=vitals.loop_lag * SECOND,
        journal_position=log.position,
        journal_lag_ms=log.lag_seconds * SECOND,
        dropped_answers=log.dropped_answers,
        snapshots=log.snapshots,
        snapshot_pause_ms=log.longest_pause * SECOND,
        feeds=service.feeds,
        rejected=vitals.rejections,
        alarms=service.inputs.alarms(),
        problems=_problems(service),
        history=list(vitals.history)[-call.seconds :] if call.seconds else [],
    )


async def get_metrics(service: Service, request: web.BaseRequest, call: GetMetrics) -> web.Response:
    return web.Response(body=service.exposition(), headers={"Content-Type": CONTENT_TYPE_LATEST})


async def get_description(service: Service, request: web.BaseRequest, call: GetDescription) -> web.Response:
    # It takes 30 ms, and reads no state.
    return reply(await asyncio.to_thread(service.describe))


ROUTES = (
    Route(GetHealth, get_health, "open"),
    Route(GetReady, get_ready, "open"),
    Route(GetServer, get_server),
    Route(GetMetrics, get_metrics),
    Route(GetDescription, get_description),
)
