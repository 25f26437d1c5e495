"""Asks the server what a reader's browser would, directly or through the proxy. No token is sent."""

import aiohttp
from yarl import URL

from edgerec.cli.setup.findings import RELOAD, Finding
from edgerec.cli.setup.visitor import is_private
from edgerec.domain.settings import Config
from edgerec.server import fetching
from edgerec.server.pages.site import TIMEOUT

_LIKE_THE_EXAMPLE = "Check its DNS name and certificate, and compare the proxy with examples/nginx.conf."


async def check_origins(server: str, config: Config) -> list[Finding]:
    """The server may still have an earlier config."""
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=10)) as session:
        return [
            Finding("origins", "ok", f"{origin} may show {name}'s boxes")
            if await _is_let_in(session, URL(server), name, origin)
            else Finding("origins", "problem", f"The server refuses {origin} for {name}.", f"To take it up, {RELOAD}.")
            for name, origin in _origins(config)
        ]


async def check_public(public: URL, config: Config) -> list[Finding]:
    origins = _origins(config)
    if public.scheme == "http" and not is_private(public) and any(each.startswith("https:") for _, each in origins):
        return [Finding("proxy", "problem", "A page on https cannot load a script over http.", "Give the proxy TLS.")]
    signs = {"readyz": b'"ready"', "desk": b"<html"} | ({"widget.js": b"edgerec"} if origins else {})
    async with fetching.open_session(TIMEOUT) as session:
        for path, sign in signs.items():
            if problem := await _problem_at(session, public / path, sign):
                return [Finding("proxy", "problem", f"{public / path}: {problem}", _LIKE_THE_EXAMPLE)]
        for name, origin in origins:
            if not await _is_let_in(session, public, name, origin):
                advice = "The proxy must pass on the query and the Origin header, and add no CORS header of its own."
                return [Finding("proxy", "problem", f"{public} refuses pages on {origin}.", advice)]
    return [Finding("proxy", "ok", f"{public} leads to edgerec")]


def _origins(config: Config) -> list[tuple[str, str]]:
    return [(name, origin) for name in config.publishers for origin in config.of(name).origins]


async def _problem_at(session: aiohttp.ClientSession, url: URL, sign: bytes) -> str | None:
    try:
        async with session.get(url, allow_redirects=False) as response:
            if response.status != 200:
                return fetching.describe_status(response)
            return None if sign in await fetching.read_at_most(response, 2**16) else "the answer is not edgerec's"
    except fetching.FAILURES as error:
        return fetching.describe(error)


async def _is_let_in(session: aiohttp.ClientSession, server: URL, publisher: str, origin: str) -> bool:
    """A preflight counts as no view and no request."""
    url = (server / "page/boxes").with_query(publisher=publisher)
    headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
    try:
        async with session.options(url, headers=headers, allow_redirects=False) as response:
            return response.headers.getall("Access-Control-Allow-Origin", []) == [origin]
    except fetching.FAILURES:
        return False
