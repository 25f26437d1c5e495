"""For supervisors and load balancers."""

from aiohttp import web

from edgerec.server.http import Route, reply
from edgerec.server.service import Service


async def get_health(service: Service, request: web.Request) -> web.Response:
    return reply({"status": "degraded" if service.recorder.failure else "ok"})


async def get_ready(service: Service, request: web.Request) -> web.Response:
    """The port opens only after recovery, so a server that answers is ready."""
    return reply({"status": "ready"})


ROUTES = (
    Route("GET", "/healthz", get_health, access="open"),
    Route("GET", "/readyz", get_ready, access="open"),
)
