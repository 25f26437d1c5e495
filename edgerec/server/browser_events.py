"""Admits a page's events: on known articles only, and within the client's caps."""

import asyncio
from contextlib import suppress

from msgspec.structs import replace

from edgerec.domain.clock import Turn, wall_time
from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.events import AnyEvent, Click, Engage, Shown, View
from edgerec.server.service import Service
from edgerec.server.waiting_views import WaitingViews
from edgerec.store.log import Unavailable

# Teasers are seen many times for each time that they are clicked.
SHOWINGS_PER_VOTE = 20
RELEASE_SECONDS = 0.2
TOO_MANY = BadInput(
    "too many waiting", "more new addresses are viewed than can be read: raise page_rate, or add a feed"
)


def admit_or_hold(service: Service, event: AnyEvent, client: bytes) -> AnyEvent | None:
    """None if it waits for its article, which the page itself or a feed may yet describe."""
    name, pages = event.publisher, service.pages.of(event.publisher)
    if not isinstance(event, (View, Engage)) or service.engine.has_article(name, event.article):
        return _admit(service, event, client)
    if not (service.config.has_feed(name) or (pages and pages.can_read(event.article))):
        return _admit(service, event, client)
    if service.config.server.clock == "wall":
        event = replace(event, time=wall_time())
    if name not in service.waiting:
        service.waiting[name] = WaitingViews(service.engine, name)
    if lost := service.waiting[name].hold(event, client):
        service.vitals.rejections[TOO_MANY.kind] += lost
        service.inputs.on_refusal(name, TOO_MANY, lost)
    service.inputs.of(name).events += 1
    service.inputs.of(name).views += 1
    service.inputs.on_unknown(name, event.article, 1)
    if pages:
        pages.on_view(event.article)
    return None


async def keep_releasing(service: Service) -> None:
    while True:
        await asyncio.sleep(RELEASE_SECONDS)
        await release_waiting(service)


async def release_waiting(service: Service) -> None:
    for name, waiting in list(service.waiting.items()) if service.log.is_ready else ():
        admitted, turn = [], Turn()
        for event, client in waiting.release():
            with suppress(BadInput):
                admitted.append(
                    _admit(service, replace(event, article=service.engine.identify(name, event.article)), client)
                )
            if turn.is_over():
                await turn.next()
        if admitted:
            with suppress(Unavailable, BadInput):
                await service.record(admitted, 0)
                # They were counted when they began to wait.
                service.inputs.of(name).events -= len(admitted)
                service.inputs.of(name).views -= sum(type(event) is View for event in admitted)
        # A page that could not be read is tried again for as long as its views wait.
        if pages := service.pages.of(name):
            for article in waiting.by_name:
                pages.on_view(article, 0)


def _admit(service: Service, event: AnyEvent, client: bytes) -> AnyEvent:
    name, engine = event.publisher, service.engine
    if isinstance(event, Shown):
        event = replace(event, articles=tuple(engine.identify(name, each) for each in event.articles))
    articles = event.articles if isinstance(event, Shown) else [event.article] if hasattr(event, "article") else []
    unknown = next((quoted(id, 200) for id in articles if not engine.has_article(name, id)), None)
    if unknown or not service.admission.knows(name):
        raise BadInput("unknown article", f"{unknown or 'the article'} is not in the catalogue")
    cap = service.config.of(name).browser_votes * (SHOWINGS_PER_VOTE if isinstance(event, Shown) else 1)
    if not service.caps.vote(client, (f"{name}\n{type(event).__name__}\n{article}" for article in articles), cap):
        raise BadInput("over a cap", "this client has reported this article often enough for this hour")
    if isinstance(event, (View, Click)) and not engine.has_article(name, event.previous or ""):
        event = replace(event, previous=None)
    # An id that we did not sign must not make the list count as ours.
    if isinstance(event, (Click, Shown)) and not service.request_ids.read(name, event.request_id or "")[0]:
        event = replace(event, request_id=None)
    return service.admit(event)
