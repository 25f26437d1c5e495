"""Backups, and the removal of a publisher. Both need the API token."""

import asyncio
from contextlib import aclosing, suppress
from pathlib import Path

from aiohttp import web

from edgerec.domain.settings import Config
from edgerec.reports.storage import DeletePublisher, PostBackup, PublisherRemoved
from edgerec.server.http import Route
from edgerec.server.service import Service
from edgerec.store.backup.live import stream_backup
from edgerec.store.log import Unavailable


async def post_backup(service: Service, request: web.BaseRequest, call: PostBackup) -> web.StreamResponse:
    if service.is_backing_up:
        raise Unavailable("another backup is being made: try again when it is done")
    response = web.StreamResponse(headers={"Content-Type": "application/octet-stream", "Cache-Control": "no-store"})
    service.is_backing_up = True
    try:
        await asyncio.to_thread(service.weights.save)
        async with aclosing(stream_backup(service.log, service.engine, Path(service.config.server.data_dir))) as pieces:
            with suppress(ConnectionError):
                async for piece in pieces:
                    await response.prepare(request)
                    await response.write(piece)
    finally:
        service.is_backing_up = False
    return response


async def delete_publisher(service: Service, request: web.BaseRequest, call: DeletePublisher) -> PublisherRemoved:
    name, engine = call.id, service.engine
    # Another replica may have just heard of it.
    async with service.log.whole_state():
        removal = service.admission.admit_publisher_removal(name, service.timekeeper.now())
    receipt = PublisherRemoved(
        articles=engine.publisher(name).catalogue.columns.held.size,
        readers=len(engine.publisher(name).readers.numbers),
        removed=not call.dry_run,
        named_by=_named_by(service.config, name),
    )
    if call.dry_run:
        return receipt
    if not engine.is_removed(name):
        await service.log.record([removal], size=0, sync=True)
    if failure := await service.log.scrubbed():
        raise Unavailable(f"removed from memory, but not yet from the disk, which is tried again: {failure}")
    receipt.remains_in, receipt.is_back = service.log.out_of_reach(), name in engine.publishers
    return receipt


def _named_by(config: Config, name: str) -> list[str]:
    places = {
        f"[publishers.{name}]": name in config.publishers,
        "[[feeds]]": config.has_feed(name),
        **{f"[experiments.{label}]": each.publisher == name for label, each in config.experiments.items()},
    }
    return [place for place, names_it in places.items() if names_it]


ROUTES = (Route(PostBackup, post_backup), Route(DeletePublisher, delete_publisher))
