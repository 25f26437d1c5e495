"""Analytics, for the dashboard and for scripts."""

from collections.abc import Callable
from typing import Any
from zoneinfo import ZoneInfo

from aiohttp import web

from edgerec.domain.errors import BadInput
from edgerec.domain.steps import Steps
from edgerec.domain.times import iso
from edgerec.engine.publisher import Publisher
from edgerec.reports.access import GetMe, Me
from edgerec.reports.calls import R, Reply, ReportCall
from edgerec.reports.operations import GetPublishers, PublisherRow, PublishersReport
from edgerec.reports.preview import GetPreview, Preview
from edgerec.reports.readers import GetReader
from edgerec.reports.routes import REPORTS
from edgerec.reports.rules import GetWhy
from edgerec.server.access import editor_of, key_holder
from edgerec.server.http import Route
from edgerec.server.service import Service


async def get_publishers(service: Service, request: web.BaseRequest, call: GetPublishers) -> PublishersReport:
    report = call.answer(service.engine)
    if holder := key_holder(service, request):
        own = [row for row in report.publishers if row.name == holder.publisher]
        report.publishers = own or [PublisherRow(holder.publisher, 0)]
    for row in report.publishers:
        if row.name not in service.engine.publishers:
            continue
        row.silent_seconds, row.stale = service.vitals.silence_seconds(row.name), service.vitals.is_stale(row.name)
    return report


async def get_me(service: Service, request: web.BaseRequest, call: GetMe) -> Me:
    holder = key_holder(service, request)
    name = holder.publisher if holder else call.publisher or ""
    zone = service.config.of(name).timezone
    now = iso(service.now(name), ZoneInfo(zone))
    return Me(name, holder.editor, holder.right, zone, now) if holder else Me(None, None, "token", zone, now)


async def get_report(service: Service, request: web.BaseRequest, call: ReportCall[Reply]) -> Reply:
    if isinstance(call, GetWhy) and call.request.reader and editor_of(service, request):
        raise BadInput("wrong token", "an editor's key opens nothing about a reader: leave `reader` out", 403)
    return await _in_steps(service, call.publisher, call.steps)


async def get_preview(service: Service, request: web.BaseRequest, call: GetPreview) -> Preview:
    layouts = service.layouts.read(call.publisher)
    return await _in_steps(service, call.publisher, lambda publisher, now: call.steps(publisher, layouts, now))


async def _in_steps(service: Service, name: str, steps: Callable[[Publisher, int], Steps[R]]) -> R:
    service.admission.check_served_here(name)
    await service.timekeeper.catch_up(name)
    await service.log.catch_up()
    turn = service.vitals.load.turn()
    # Reports that arrive together are answered one at a time, with lookups in between.
    await turn.next()
    return await turn.finish(steps(service.engine.publisher(name), service.now(name)))


ROUTES: tuple[Route[Any], ...] = (
    Route(GetMe, get_me, "any key"),
    Route(GetPublishers, get_publishers, "any key"),
    Route(GetPreview, get_preview, "report"),
    # A key for lists may be in many hands, so a reader's history takes the one that can erase it.
    *(Route(call, get_report, "write" if call is GetReader else "report") for call in REPORTS),
)
