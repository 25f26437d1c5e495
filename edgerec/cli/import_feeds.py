"""`edgerec import`."""

import asyncio
import gzip
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal
from zoneinfo import ZoneInfo

from typer import Argument, Option

from edgerec.cli import options
from edgerec.cli.locations import only_publisher
from edgerec.cli.progress import messages
from edgerec.client import AsyncClient, Refused
from edgerec.domain.errors import BadInput, UserError
from edgerec.domain.settings import Config, FeedIds
from edgerec.reports.stats import StatsReport
from edgerec.reports.terminal import plain

if TYPE_CHECKING:
    from edgerec.formats.feeds import Feed
    from edgerec.offline.targets import Target

# The sitemap protocol's own limit.
MAX_BYTES = 50 * 2**20
BATCH = 200
EXAMPLES = 5


def import_feeds(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="RSS, Atom, JSON Feed or sitemaps; may be .gz.")],
    named: Annotated[
        str | None, Option("--publisher", metavar="NAME", help="Whose they are. [default: the config's only one]")
    ] = None,
    to: options.ServerUrl = None,
    into: Annotated[Path | None, Option(metavar="DATA_DIR", help="A stopped server's folder, instead.")] = None,
    id_from: Annotated[Literal["id", "url"] | None, Option(help="What an article's id is taken from.")] = None,
    id_pattern: Annotated[str | None, Option(metavar="REGEX", help="Its first group is the id.")] = None,
    config: options.ConfigFile = None,
    data_dir: options.DataDir = None,
    token_file: options.TokenFile = None,
) -> None:
    """Load articles from feed files. Ids are mapped as for the publisher's feed in the config, unless told."""
    from edgerec.cli.replaying import open_target

    if to and into:
        raise UserError("choose one of --to and --into")
    settings = options.configured(config, data_dir=data_dir)
    if not (publisher := named or only_publisher(settings)):
        raise UserError("give --publisher: whose articles are these?")
    usual = next((feed for feed in settings.feeds if feed.publisher == publisher), FeedIds())
    try:
        ids = FeedIds(
            id_from=id_from or usual.id_from, id_pattern=usual.id_pattern if id_pattern is None else id_pattern
        )
    except ValueError as error:
        raise UserError(str(error)) from None
    # All are read first, so that a bad file stops the import before it has begun.
    events = [event for path in files for event in reversed(_read(path, publisher, ids, settings).events)]
    refusals: list[BadInput] = []

    async def send(client: AsyncClient | None) -> str:
        async with open_target(settings, client, into) as target:
            before = await _counts(target, publisher)
            for start in range(0, len(events), BATCH):
                await target.send(events[start : start + BATCH], lambda _, error: refusals.append(error))
            after = await _counts(target, publisher)
        taken = len(events) - len(refusals)
        if not (before and after):
            return f"Imported {taken:,} articles"
        added, merged = after.articles_added - before.articles_added, after.articles_merged - before.articles_merged
        updated = max(taken - added - merged, 0)
        return f"Imported {taken:,} articles: {added:,} added, {updated:,} updated, {merged:,} merged"

    print(asyncio.run(send(None if into else AsyncClient(*options.server(settings, to, token_file, data_dir)))))
    if refusals:
        raise UserError(f"{len(refusals):,} were refused; the first: {refusals[0]}")


async def _counts(target: "Target", publisher: str) -> StatsReport | None:
    """A key that may only write cannot ask."""
    with suppress(Refused):
        return await target.stats(publisher)
    return None


def _read(path: Path, publisher: str, ids: FeedIds, config: Config) -> "Feed":
    from edgerec.formats.feeds import parse_feed

    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise UserError(f"{path} is over the limit of {MAX_BYTES // 2**20} MiB: split it")
        feed = parse_feed(data, publisher, ids, config.limits, zone=ZoneInfo(config.of(publisher).timezone))
    except (OSError, EOFError, zlib.error, BadInput) as error:
        raise UserError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    if not feed.events:
        raise UserError(f"{path} has no usable entry" + (f": {feed.problems[0][1]}" if feed.problems else ""))
    for faults, words in ((feed.problems, "skipped {:,} entries"), (feed.bad_fields, "left out {:,} fields")):
        if faults:
            messages.print(plain(f"{path}: {words.format(len(faults))}", "yellow"))
        for number, fault in faults[:EXAMPLES]:
            messages.print(plain(f"  entry {number}: {fault}"))
    return feed
