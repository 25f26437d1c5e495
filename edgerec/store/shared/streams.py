"""Finds or creates the log's stream and the snapshots' bucket, within what the NATS account allows."""

import logging
import re
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress

from nats.js import JetStreamContext, api
from nats.js import errors as jetstream

from edgerec.domain.errors import UserError
from edgerec.domain.settings import Config
from edgerec.domain.times import MINUTE, SECOND

log = logging.getLogger(__name__)

DUPLICATE_WINDOW = 2 * MINUTE
COPIES = 3
SMALLEST_BYTES = 2**20
_NOT_CLUSTERED, _MAX_BYTES_REQUIRED = 10074, 10113
_is_too_large = re.compile("insufficient (storage|resources)|exceeds account limit").search
_is_secret = re.compile("[0-9a-f]{32}").fullmatch


def secret_of(stream: api.StreamConfig) -> str | None:
    """A stream that edgerec created has a random description. An operator's has none to rely on."""
    return stream.description if _is_secret(stream.description or "") else None


def bucket_stream(name: str) -> str:
    return f"OBJ_{name}"


def subjects_of(stream: api.StreamConfig) -> tuple[str, str]:
    """The subject for events, which the stream stores, and the one for news, which it must not."""
    patterns = stream.subjects or []

    def is_stored(subject: str) -> bool:
        wild = (re.escape(each).replace(r"\*", "[^.]+").replace(">", ".+") for each in patterns)
        return any(re.fullmatch(each, subject) for each in wild)

    events, news = f"{stream.name}.events", f"{stream.name}.news"
    return (
        events if is_stored(events) else re.sub("[*>]", "events", patterns[0]),
        f"{stream.name}-news" if is_stored(news) else news,
    )


def out_of_reach(*streams: api.StreamConfig) -> str | None:
    """Where the broker keeps removed messages that no client can read or overwrite."""
    places = []
    if any((each.num_replicas or 1) > 1 for each in streams):
        # See `compactInterval` in nats-server's jetstream_cluster.go.
        places.append("the NATS cluster's Raft logs, which each running node compacts within about three minutes")
    if any(each.deny_delete for each in streams):
        places.append("a file of a NATS stream that denies deleting, until the file's later messages expire")
    return "; and ".join(places) or None


async def set_up(context: JetStreamContext, config: Config) -> api.StreamConfig:
    """Returns the log's stream."""
    name = config.log.name
    try:
        stream = (await context.stream_info(name)).config
    except jetstream.NotFoundError:
        try:
            stream = await _add_log(context, config, COPIES)
        except jetstream.APIError as error:
            if error.err_code != _NOT_CLUSTERED:
                raise
            stream = await _add_log(context, config, 1)
    if stream.retention != api.RetentionPolicy.LIMITS or stream.no_ack or not stream.subjects:
        raise UserError(f"the stream {name} must have a subject, acknowledgements, and the retention policy `limits`")
    if stream.max_age and secret_of(stream):
        # Release 0.1.0 let the broker expire messages, whether or not a snapshot held them.
        with suppress(jetstream.BadRequestError, TimeoutError):
            stream = (await context.update_stream(stream, max_age=0)).config
    try:
        if (await context.stream_info(bucket_stream(name))).config.max_age:
            raise UserError(f"the bucket {name} must have no TTL: its snapshots may be all that holds the state")
    except jetstream.NotFoundError:
        await _add_bucket(context, config, stream.num_replicas or 1)
    return stream


async def _add_log(context: JetStreamContext, config: Config, copies: int) -> api.StreamConfig:
    """It has no `max_age`: replicas remove old messages themselves, once snapshots hold them."""
    name, wanted = config.log.name, config.storage.journal_bytes

    async def add(size: int) -> None:
        await context.add_stream(
            name=name,
            description=secrets.token_hex(16),
            subjects=[f"{name}.events"],
            num_replicas=copies,
            storage=api.StorageType.FILE,
            max_bytes=size,
            duplicate_window=DUPLICATE_WINDOW / SECOND,
        )

    # Most of a small account is left for the snapshots.
    size = await _fit(add, min([wanted, *await _caps(context, copies, share=0.25)]))
    if size < wanted:
        log.warning("NATS has no room for journal_bytes, so the stream %s keeps %d bytes", name, size)
    return (await context.stream_info(name)).config


async def _add_bucket(context: JetStreamContext, config: Config, copies: int) -> None:
    async def add(size: int) -> None:
        bucket = api.ObjectStoreConfig(replicas=copies, storage=api.StorageType.FILE, max_bytes=size)
        await context.create_object_store(config.log.name, bucket)

    try:
        await add(-1)
    except jetstream.APIError as error:
        if error.err_code != _MAX_BYTES_REQUIRED:
            raise
        # journal_bytes may be set low, and says nothing of how large the state is.
        wanted = max(config.storage.journal_bytes, Config().storage.journal_bytes)
        await _fit(add, min([wanted, *await _caps(context, copies, share=0.5)]))


async def _caps(context: JetStreamContext, copies: int, share: float) -> list[int]:
    """The account's limits on the size of a stream that may take this share of its storage."""
    account = await context.account_info()
    tier = (account.tiers or {}).get(f"R{copies}")
    # Without tiers, every copy counts against the account.
    limits, share = (tier.limits, share) if tier else (account.limits, share / copies)
    return [cap for cap in (limits.storage_max_stream_bytes, int(limits.max_storage * share)) if cap > 0]


async def _fit(add: Callable[[int], Awaitable[None]], size: int) -> int:
    """Halves the size until JetStream can reserve it. A server's own limit is not told to its clients."""
    while True:
        try:
            await add(size)
            return size
        except jetstream.APIError as error:
            if size <= SMALLEST_BYTES or not _is_too_large(error.description or ""):
                raise
            size //= 2
