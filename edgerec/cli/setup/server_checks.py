"""Asks the running server how it is doing, and adds what to do. The judging is the server's own."""

from collections.abc import Iterator
from dataclasses import dataclass

from edgerec import __version__
from edgerec.cli.setup.findings import RELOAD, Check, Finding
from edgerec.client import AsyncClient
from edgerec.domain.settings import Config
from edgerec.reports.operations import (
    FeedStatus,
    GetHealth,
    GetPublishers,
    GetServer,
    HealthReport,
    PublisherRow,
    ServerReport,
)
from edgerec.server import input_health, timekeeper
from edgerec.server.fetching import without_secrets
from edgerec.server.pages.inspection import NOT_AN_ARTICLE

SET_CLOCK = "Turn on time synchronisation: timedatectl set-ntp true"
LET_THROUGH = "Check that this machine reaches the site, and let the agent edgerec through its bot filter."
_LIST_ORIGIN = f"Add the pages' origin to origins, and {RELOAD}."
_ADD_TAGS = "Put the tag on articles only, and give them JSON-LD or Open Graph tags, or add a feed."
# The first whose words are in the server's message holds.
_ADVICE: tuple[tuple[str, Check, str], ...] = (
    (input_health.CROWDED, "proxy", "Have the proxy send X-Forwarded-For, as examples/nginx.conf does."),
    (input_health.OFF_ORIGIN, "origins", _LIST_ORIGIN),
    ("(wrong origin)", "origins", _LIST_ORIGIN),
    (input_health.UNMATCHED, "feeds", "Set the feed's id_from or id_pattern to give the ids that the traffic has."),
    (NOT_AN_ARTICLE, "pages", _ADD_TAGS),
    ("the site answers", "pages", LET_THROUGH),
    ("page readings fail", "pages", LET_THROUGH),
    ("(unknown article)", "views", "A page may report only known articles: turn on read_pages, or add a feed."),
    ("(too old)", "views", "Check the sender's clock. To play an old capture, serve with --clock events."),
    ("(in the future)", "views", "Check the sender's clock, and that its times name their zone."),
    ("events are refused", "views", "Mend the sender: the example says what is wrong."),
    (timekeeper.BEHIND, "clock", SET_CLOCK),
    (timekeeper.REFUTED, "clock", SET_CLOCK),
    ("refused the config", "config", f"Mend the file, and {RELOAD}."),
    ("need a restart", "config", "Restart the server: systemctl restart edgerec"),
    ("overloaded", "server", "Find the sender in /metrics, or add a replica."),
    ("", "server", "Check the disk, or the shared log if this is a replica. The server's log has the details."),
)


@dataclass(frozen=True)
class ServerState:
    url: str
    report: ServerReport
    health: HealthReport
    publishers: list[PublisherRow]


async def ask_server(client: AsyncClient) -> ServerState:
    async with client:
        report, health = await client.call(GetServer()), await client.call(GetHealth())
        return ServerState(client.url, report, health, (await client.call(GetPublishers())).publishers)


def check_server(state: ServerState, config: Config) -> Iterator[Finding]:
    report = state.report
    yield Finding("server", "ok", f"edgerec {report.version} answers at {state.url}")
    if report.version != __version__:
        yield Finding("server", "warning", f"This command is {__version__}.", "Restart the server after an upgrade.")
    if report.clock == "events":
        advice = 'That is for old captures. For a live site set clock = "wall".'
        yield Finding("clock", "warning", "The server takes its time from the events.", advice)
    for cause, text in (*((each, each) for each in report.problems), *((a.cause, a.in_full()) for a in report.alarms)):
        check, advice = next((check, advice) for words, check, advice in _ADVICE if words in cause)
        yield Finding(check, "problem", text, advice)
    if any(each.origins for each in config.every_publisher()):
        yield Finding("proxy", "ok", "no sign that readers share one address")
    yield from map(feed_finding, report.feeds)
    polled = {(feed.publisher, feed.address) for feed in report.feeds}
    for feed in config.feeds:
        if (feed.publisher, address := without_secrets(feed.url)) not in polled:
            yield Finding("feeds", "problem", f"The server does not poll {address}.", f"To take it up, {RELOAD}.")
    yield from _check_views(state, config)


def feed_finding(feed: FeedStatus) -> Finding:
    if feed.problem:
        advice = "Mend the feed, or its url in the config. A redirect is not followed: give the address it leads to."
        return Finding("feeds", "problem", f"{feed.address}: {feed.problem}", advice)
    if not feed.last_read:
        return Finding("feeds", "warning", f"{feed.address} has not been read yet.", "Ask again in a moment.")
    return Finding("feeds", "ok", f"{feed.address}: {feed.entries:,} articles")


def _check_views(state: ServerState, config: Config) -> Iterator[Finding]:
    rows = {name: PublisherRow(name, 0) for name in config.log.publishers or config.publishers}
    rows |= {row.name: row for row in state.publishers}
    for name, row in rows.items():
        if not row.views:
            advice = f'Put the tag, with data-publisher="{name}", in the article template, and open an article.'
            yield Finding("views", "warning", f"{name} has had none yet.", advice)
        elif row.stale:
            text = f"{name} has had no reader's event for {(row.silent_seconds or 0) / 60:,.0f} minutes."
            yield Finding("views", "problem", text, "Check the tag and the proxy. On a quiet site, raise stale_after.")
        else:
            yield Finding("views", "ok", f"{name}: {row.views:,} so far")
    if refused := state.report.rejected.get("wrong origin"):
        text = f"Requests refused since the start for their origin or publisher: {refused:,}."
        advice = f"If they are your pages', check the tag's data-publisher, or add their origin and {RELOAD}."
        yield Finding("origins", "warning", text, advice)
    if undated := state.health.undated_views:
        text = f"Recent views of articles with no date, which may pass for new: {undated:,}."
        yield Finding("pages", "warning", text, "Give the pages a datePublished, or `edgerec import` your sitemaps.")
