"""The lines above the page: where you are, and what is wrong."""

from datetime import datetime, timedelta

from rich.text import Text

from edgerec.reports.operations import PlaybackStatus, ServerReport
from edgerec.reports.terminal import plain
from edgerec_tui.frames import Frame, Player
from edgerec_tui.palette import Palette
from edgerec_tui.panel import Page

NAME_WIDTH = 18


def status_line(frame: Frame, palette: Palette) -> Text:
    if not frame.reports:
        return Text("edgerec", "bold")
    name = plain(frame.name, "bold")
    name.truncate(NAME_WIDTH, overflow="ellipsis")
    measure = "views (no clicks)" if frame.lacks_clicks and frame.by == "views" else frame.by
    hour = frame.hours[-1].start[5:16].replace("T", " ") if frame.hours else ""
    facts = (frame.choice.scope, measure, hour + (" (held)" if frame.choice.hour else ""))
    return Text.assemble((" │ ", palette.muted)).join([name, *(Text(fact) for fact in facts if fact)])


def tab_line(pages: tuple[Page, ...], current: Page) -> Text:
    names = (
        Text(f" [{number} {page.name}]", "bold") if page is current else Text(f" {number} {page.name}")
        for number, page in enumerate(pages, start=1)
    )
    return Text().join(names)


def player_line(player: Player, frame: Frame) -> Text:
    zone = datetime.fromisoformat(frame.hours[-1].start).tzinfo if frame.reports and frame.hours else None
    clock = datetime.fromtimestamp(player.now / 1000, zone).strftime("%H:%M") if zone else ""
    state = f"▶ {player.speed:,.0f}x"
    if player.has_ended or player.is_seeking or player.is_paused:
        state = "ended" if player.has_ended else "seeking" if player.is_seeking else "paused"
    return Text(f"{clock} {state}", "bold")


def warning(frame: Frame) -> str:
    """The most pressing thing that is wrong, if any."""
    server = frame.server
    if isinstance(server, ServerReport):
        if server.problems:
            return f"Storage: {server.problems[0]}"
        if server.alarms:
            return server.alarms[0].in_full()
        if broken := [feed for feed in server.feeds if feed.problem]:
            return f"The feed {broken[0].address}: {broken[0].problem}"
    if not frame.publisher:
        wanted = frame.choice.publisher
        return f"Waiting for the first event of {wanted}." if wanted else "Waiting for the first event."
    if frame.publisher.stale:
        return f"Input is stale: no reader's event for {timedelta(seconds=round(frame.publisher.silent_seconds or 0))}."
    if isinstance(server, PlaybackStatus) and (skipped := sum(server.skipped.values())):
        return f"Lines of the capture skipped: {skipped:,}. They are listed when you quit."
    return ""
