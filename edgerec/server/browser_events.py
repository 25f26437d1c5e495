"""Admits a page's events: on known articles only, and weighed by the client's address."""

import asyncio
from contextlib import suppress
from typing import cast

from msgspec.structs import replace

from edgerec.domain.clock import Turn
from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.events import AnyEvent, Click, Engage, Interest, ReaderEvent, Shown, View
from edgerec.server.service import Service
from edgerec.server.waiting_views import WaitingViews
from edgerec.store.log import Unavailable

# While readers' interests take more than this, a crowded address can add none.
INTEREST_BYTES = 32 * 2**20
TAG_LENGTH = 100
RELEASE_SECONDS, SAVE_SECONDS = 0.2, 60
TOO_MANY = BadInput(
    "too many waiting", "more new addresses are viewed than can be read: raise page_rate, or add a feed"
)


def admit_or_hold(service: Service, event: ReaderEvent, client: int) -> AnyEvent | None:
    """None if it waits for its article, which the page itself or a feed may yet describe."""
    name, pages = event.publisher, service.pages.of(event.publisher)
    if not isinstance(event, (View, Engage)) or service.engine.has_article(name, event.article):
        return _admit(service, event, client)
    if not (service.config.has_feed(name) or (pages and pages.can_read(event.article))):
        return _admit(service, event, client)
    if service.config.server.clock == "wall":
        event = replace(event, time=service.timekeeper.now())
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


async def keep_saving_weights(service: Service) -> None:
    while True:
        await asyncio.sleep(SAVE_SECONDS)
        await asyncio.to_thread(service.weights.save)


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
                await service.record(admitted, 0, is_weighed=True)
                # They were counted when they began to wait.
                service.inputs.of(name).events -= len(admitted)
                service.inputs.of(name).views -= sum(type(event) is View for event in admitted)
        # A page that could not be read is tried again for as long as its views wait.
        if pages := service.pages.of(name):
            for article in waiting.by_name:
                pages.on_view(article, 0)


def _admit(service: Service, event: ReaderEvent, client: int) -> AnyEvent:
    name, engine = event.publisher, service.engine
    # An id that we did not sign must not make the list count as ours.
    if isinstance(event, (Click, Shown)) and not service.request_ids.read(name, event.request_id or ""):
        event = replace(event, request_id=None)
    if isinstance(event, Shown):
        event = _with_known_articles(service, event)
    elif hasattr(event, "article") and not engine.has_article(name, event.article):
        raise _unknown(quoted(event.article, 200))
    if not service.admission.knows(name):
        raise _unknown("the article")
    if isinstance(event, (View, Click)) and not engine.has_article(name, event.previous or ""):
        event = replace(event, previous=None)
    readers = engine.publisher(name).readers
    is_new = bool(event.reader) and not (event.reader in readers.numbers or event.reader in readers.kept_ids)
    event = service.weights_of(name).weighed(event, client, is_new)
    if isinstance(event, Interest):
        _check_room(event, readers.interest_bytes)
    service.inputs.of(name).on_page_event(event.is_crowded)
    return service.admit(cast(AnyEvent, event))


def _with_known_articles(service: Service, shown: Shown) -> Shown:
    """A list that we ranked may hold links that are not articles, which are left out. Any other is refused for them."""
    known, unknown = list[str](), list[str]()
    for name in shown.articles:
        id = service.engine.identify(shown.publisher, name)
        (known if service.engine.has_article(shown.publisher, id) else unknown).append(id)
    if unknown and not (known and shown.request_id):
        raise _unknown(quoted(unknown[0], 200))
    return replace(shown, articles=tuple(known))


def _unknown(article: str) -> BadInput:
    return BadInput("unknown article", f"{article} is not in the catalogue")


def _check_room(interest: Interest, bytes_held: int) -> None:
    if len(interest.tag) > TAG_LENGTH:
        raise BadInput("over a limit", f"a page's `tag` may have {TAG_LENGTH} characters at most")
    if interest.weight and interest.is_crowded and bytes_held > INTEREST_BYTES:
        raise BadInput("over a limit", "there is no room for more interests from this address: send them with a key")
