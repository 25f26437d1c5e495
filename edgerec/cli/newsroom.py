"""The newsroom's controls: `edgerec rule`, `why`, `export` and `erase`."""

import getpass
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer
from rich import box
from rich.console import Console
from rich.table import Table
from typer import Argument, Option

from edgerec.cli import options
from edgerec.cli.progress import messages
from edgerec.client import Client, Refused
from edgerec.domain.errors import UserError, quoted
from edgerec.domain.events import AnyEvent, Merge
from edgerec.domain.requests import Request
from edgerec.domain.rules import BOOST_FACTOR, BURY_FACTOR, RuleKind
from edgerec.domain.settings import Config
from edgerec.reports.calls import Call, R
from edgerec.reports.operations import GetPublishers
from edgerec.reports.readers import DeleteReader, GetReader
from edgerec.reports.rules import DeleteRule, GetRules, GetWhy, PostRule, WrittenRule
from edgerec.reports.stats import GetStats
from edgerec.reports.terminal import plain, printable

rule = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Block, pin, boost and bury articles.")
Article = Annotated[str, Argument(metavar="ARTICLE")]
AnyArticle = Annotated[str | None, Argument(metavar="[ARTICLE]")]
Category = Annotated[str | None, Option(help="A whole category, instead of an article.")]
Tag = Annotated[str | None, Option(help="All with this tag, instead of an article.")]
Reader = Annotated[str, Argument(metavar="READER")]


@dataclass(frozen=True)
class Newsroom:
    """One publisher on a running server."""

    client: Client
    publisher: str
    data_dir: Path
    as_json: bool

    def call(self, call: Call[R], body: object = None) -> R:
        return self.client.call(call, body)

    def say(self, reply: object, *lines: str) -> None:
        print(msgspec.json.encode(reply).decode() if self.as_json else "\n".join(map(printable, lines)))


def _connect(
    publisher: Annotated[
        str | None, Option(metavar="NAME", envvar="EDGEREC_PUBLISHER", help="[default: the server's only one]")
    ] = None,
    to: options.ServerUrl = None,
    config: options.ConfigFile = None,
    data_dir: options.DataDir = None,
    token_file: options.TokenFile = None,
    as_json: options.AsJson = False,
) -> Newsroom:
    settings = options.configured(config, data_dir=data_dir)
    client = Client(*options.server(settings, to, token_file, data_dir), timeout=options.LONG_TIMEOUT_SECONDS)
    return Newsroom(client, publisher or _only_publisher(client, settings), Path(settings.server.data_dir), as_json)


def _only_publisher(client: Client, config: Config) -> str:
    names = [row.name for row in client.call(GetPublishers()).publishers] or list(config.publishers)
    if len(names) != 1:
        raise UserError(f"give --publisher; the server has {', '.join(names[:10]) or 'none yet'}")
    return names[0]


def _terms(
    widget: Annotated[str | None, Option(help="Only in this widget.")] = None,
    start: Annotated[str | None, Option(metavar="TIME", help="ISO 8601 or 18:00, in the publisher's zone.")] = None,
    end: Annotated[str | None, Option(metavar="TIME", help="The same, or a span from now such as 6h.")] = None,
    author: Annotated[str | None, Option(help="[default: your user name]")] = None,
    note: Annotated[str | None, Option(help="Why, for the history.")] = None,
) -> dict[str, object]:
    return {"widget": widget, "start": start, "end": end, "author": author or getpass.getuser(), "note": note}


def _add(newsroom: Newsroom, terms: dict[str, Any], kind: RuleKind, **fields: Any) -> None:
    made = newsroom.call(PostRule(publisher=newsroom.publisher), WrittenRule(kind=kind, **terms, **fields))
    newsroom.say(
        made, f"Added rule {made.id}: {made.in_a_line()}", *([f"warning: {made.warning}"] if made.warning else [])
    )


with_newsroom = options.supplied(newsroom=_connect)
with_terms = options.supplied(newsroom=_connect, terms=_terms)
Terms = dict[str, object]


@rule.command()
@with_terms
def block(
    newsroom: Newsroom, terms: Terms, article: AnyArticle = None, category: Category = None, tag: Tag = None
) -> None:
    """Keep articles out of every list. A block beats a pin."""
    _add(newsroom, terms, "block", article=article, category=category, tag=tag)


@rule.command()
@with_terms
def pin(newsroom: Newsroom, terms: Terms, article: Article, slot: int = 1) -> None:
    """Put an article in a slot, whatever its age or rank."""
    _add(newsroom, terms, "pin", article=article, slot=slot)


@rule.command()
@with_terms
def boost(
    newsroom: Newsroom,
    terms: Terms,
    article: AnyArticle = None,
    category: Category = None,
    tag: Tag = None,
    factor: float = BOOST_FACTOR,
) -> None:
    """Divide articles' ranks by a factor."""
    _add(newsroom, terms, "boost", article=article, category=category, tag=tag, factor=factor)


@rule.command()
@with_terms
def bury(
    newsroom: Newsroom,
    terms: Terms,
    article: AnyArticle = None,
    category: Category = None,
    tag: Tag = None,
    factor: float = BURY_FACTOR,
) -> None:
    """Multiply articles' ranks by a factor."""
    _add(newsroom, terms, "bury", article=article, category=category, tag=tag, factor=factor)


@rule.command("shelf-life")
@with_terms
def shelf_life(
    newsroom: Newsroom,
    terms: Terms,
    given: Annotated[list[str], Argument(metavar="[ARTICLE] SPAN")],
    category: Category = None,
    tag: Tag = None,
) -> None:
    """Offer articles up to an age, such as 6h or 90d. It replaces the usual limits."""
    if len(given) > 2:
        raise UserError("give at most an article and a span")
    article = given[0] if len(given) == 2 else None
    _add(newsroom, terms, "shelf-life", article=article, category=category, tag=tag, life=given[-1])


@rule.command("widget")
@with_terms
def widget_limits(
    newsroom: Newsroom,
    terms: Terms,
    category: Annotated[list[str] | None, Option(help="Only these; may be repeated.")] = None,
    not_category: Annotated[list[str] | None, Option(help="Never these; may be repeated.")] = None,
    max_premium: Annotated[int | None, Option(help="At most this many premium articles.")] = None,
    min_count: Annotated[int | None, Option(help="Reach this many with articles past fresh_for.")] = None,
    min_views: Annotated[int | None, Option(help="Only articles with this many views.")] = None,
) -> None:
    """Limit what the lists of --widget, or of all widgets, may hold."""
    counts = {"max_premium": max_premium, "min_count": min_count, "min_views": min_views}
    _add(newsroom, terms, "widget", categories=category or None, not_categories=not_category or None, **counts)


@rule.command()
@with_newsroom
def remove(newsroom: Newsroom, rule_id: Annotated[str, Argument(metavar="ID")]) -> None:
    """Lift a rule."""
    removal = newsroom.call(DeleteRule(publisher=newsroom.publisher, id=rule_id, author=getpass.getuser()))
    newsroom.say(removal, f"Removed {rule_id}")


@rule.command("list")
@with_newsroom
def list_rules(newsroom: Newsroom, history: Annotated[bool, Option("--history", help="Every change.")] = False) -> None:
    """Show the rules."""
    reply = newsroom.call(GetRules(publisher=newsroom.publisher))
    rows: list[tuple[str, str | None, WrittenRule]]
    if history:
        rows = [(f"{change.action} {change.time[:16]}", change.author, change.rule) for change in reply.history]
    else:
        rows = [("in force" if each.in_force else "not now", each.author, each) for each in reply.rules]
    if newsroom.as_json or not rows:
        newsroom.say(reply, "There are no rules.")
        return
    table = Table("Id", "State", "Author", "Rule", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for state, author, each in rows:
        table.add_row(plain(each.id or ""), state, plain(author or ""), plain(each.in_a_line()))
    Console().print(table)


@with_newsroom
def why(
    newsroom: Newsroom,
    article: Article,
    reader: Annotated[str | None, Option(help="For this reader.")] = None,
    page: Annotated[str | None, Option(metavar="ARTICLE", help="On this open article.")] = None,
    widget: Annotated[str | None, Option(help="In this widget.")] = None,
    device: Annotated[str | None, Option(help="On this device.")] = None,
    strategy: Annotated[str | None, Option(help="By this strategy. [default: the publisher's]")] = None,
    limit: Annotated[int, Option(help="In a list of this length.")] = Request().limit,
) -> None:
    """Say why an article is or is not shown."""
    request = Request(reader=reader, article=page, widget=widget, device=device, strategy=strategy, limit=limit)
    reply = newsroom.call(GetWhy(publisher=newsroom.publisher, id=article, request=request))
    detail = [f"Detail: {reply.detail}"] if reply.detail else []
    newsroom.say(reply, reply.why, *detail, *(f"Rule {each.id}: {each.in_a_line()}" for each in reply.rules))


@with_newsroom
def export(newsroom: Newsroom, reader: Reader) -> None:
    """Print all that is held on a reader, as JSON. The journal is read too, if the data folder is at hand."""
    if not (stats := newsroom.call(GetStats(publisher=newsroom.publisher))).last_event:
        raise UserError(f"the publisher {quoted(newsroom.publisher)} has had no events: check --publisher")
    try:
        memory = newsroom.call(GetReader(publisher=newsroom.publisher, id=reader))
    except Refused as refusal:
        if refusal.status != 404:
            raise
        memory = None
    events, journal = None, newsroom.data_dir / "journal"
    if _has_segments(journal):
        ids = {reader, memory.id, *memory.aliases} if memory else {reader}
        events = _events_of(newsroom, ids, stats.merges > 0)
    else:
        messages.print("warning: the journal was not read; run this beside the server, with its --data-dir")
    print(msgspec.json.format(msgspec.json.encode({"memory": memory, "journal": events})).decode())


def _has_segments(journal: Path) -> bool:
    if not journal.is_dir():
        return False
    from edgerec.store.segments import list_segments

    return bool(list_segments(journal))


def _events_of(newsroom: Newsroom, ids: set[str], has_merges: bool) -> list[AnyEvent]:
    from edgerec.readers import linked_ids, reader_of

    if has_merges:
        ids = linked_ids(ids, (event for event in _journalled(newsroom) if isinstance(event, Merge)))
    return [event for event in _journalled(newsroom) if reader_of(event) in ids]


def _journalled(newsroom: Newsroom) -> Iterator[AnyEvent]:
    from edgerec.formats.capture import Capture, ReadOptions

    events = Capture([newsroom.data_dir], ReadOptions(window=1))
    return (event for event in events if event.publisher == newsroom.publisher)


@with_newsroom
def erase(
    newsroom: Newsroom, reader: Reader, wait: Annotated[bool, Option(help="Until they are off the disk too.")] = True
) -> None:
    """Erase a reader from memory, the journal and the snapshots."""
    reply = newsroom.call(DeleteReader(publisher=newsroom.publisher, id=reader, wait=wait))
    known = "" if reply.was_in_memory else " (Memory held no such reader.)"
    but = f", except for {reply.remains_in}" if reply.remains_in else ""
    newsroom.say(reply, f"Erased from memory{' and from the disk' if wait else '; the disk follows'}{but}.{known}")
