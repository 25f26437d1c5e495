"""Analytics, for the dashboard and for scripts."""

from aiohttp import web

from edgerec.domain.clock import Turn
from edgerec.engine import reports
from edgerec.engine.publisher import Publisher
from edgerec.engine.queries import QUERIES, Query, Question
from edgerec.server.http import Route, path_id, publisher_of, reply
from edgerec.server.service import Service


async def get_publishers(service: Service, request: web.BaseRequest) -> web.Response:
    """The publishers, the busiest first, and whether each one's input is still coming."""
    report, vitals = reports.publishers(service.engine), service.vitals
    for entry in report["publishers"]:
        entry.update(silent_seconds=vitals.silence_seconds(entry["name"]), stale=vitals.is_stale(entry["name"]))
    return reply(report)


def _route(path: str, query: Query) -> Route:
    async def answer(service: Service, request: web.BaseRequest) -> web.Response:
        name = publisher_of(service, request)
        service.admission.check_served_here(name)
        await service.log.catch_up()
        publisher = service.engine.publisher(name)
        if "by" in query.parameters:
            await _summarise_hours(publisher)
        return reply(query.answer(Question(publisher, service.now(name), {**request.query, "id": path_id(request)})))

    answer.__name__, answer.__doc__ = f"get_{path.split('/')[2]}", query.summary
    parameters = " ".join(["publisher", *(f"{name}?" for name in query.parameters.split())])
    return Route("GET", path, answer, parameters, query.reply, access="read")


async def _summarise_hours(publisher: Publisher) -> None:
    """A week of hours that nobody has asked about yet would hold lookups up if summarised in one go."""
    turn = Turn()
    for tally in [tally for hour in publisher.hours.tallies.values() for tally in hour.values() if not tally.cached]:
        tally.summary()
        if turn.is_over():
            await turn.next()


ROUTES = (
    Route("GET", "/v1/publishers", get_publishers, reply="publishers"),
    *(_route(path, query) for path, query in QUERIES.items()),
)
