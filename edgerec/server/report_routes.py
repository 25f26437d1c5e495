"""Analytics, for the dashboard and for scripts."""

from typing import Any

from aiohttp import web

from edgerec.reports import REPORTS
from edgerec.reports.calls import Reply, ReportCall
from edgerec.reports.operations import GetPublishers, PublishersReport
from edgerec.reports.readers import GetReader
from edgerec.server.http import Route
from edgerec.server.service import Service


async def get_publishers(service: Service, request: web.BaseRequest, call: GetPublishers) -> PublishersReport:
    report = call.answer(service.engine)
    for row in report.publishers:
        row.silent_seconds, row.stale = service.vitals.silence_seconds(row.name), service.vitals.is_stale(row.name)
    return report


async def get_report(service: Service, request: web.BaseRequest, call: ReportCall[Reply]) -> Reply:
    service.admission.check_served_here(call.publisher)
    await service.timekeeper.catch_up(call.publisher)
    await service.log.catch_up()
    turn = service.vitals.load.turn()
    # Reports that arrive together are answered one at a time, with lookups in between.
    await turn.next()
    return await turn.finish(call.steps(service.engine.publisher(call.publisher), service.now(call.publisher)))


ROUTES: tuple[Route[Any], ...] = (
    Route(GetPublishers, get_publishers),
    # A key for lists may be in many hands, so a reader's history takes the one that can erase it.
    *(Route(call, get_report, "write" if call is GetReader else "read") for call in REPORTS),
)
