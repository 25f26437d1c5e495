"""The lines around the page: where you are, what is wrong, and which keys apply."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from rich.style import Style
from rich.text import Text

from edgerec.reports.audience import GetAudience
from edgerec.reports.hours import GetHours
from edgerec.reports.operations import PlaybackStatus, ServerReport
from edgerec.reports.stats import GetStats
from edgerec.reports.terminal import plain
from edgerec_tui.frames import Frame, Player
from edgerec_tui.keys import PAGE_KEYS
from edgerec_tui.palette import Palette
from edgerec_tui.panel import Page, day_and_time

NAME_WIDTH = 18
# The last keys of the bottom line, help and quit, stay however narrow it is.
_ALWAYS_LISTED = 2


def status_line(frame: Frame | None, player: Player | None, query: str, palette: Palette, width: int) -> Text:
    if not (frame and frame.reports):
        return Text(" edgerec", "bold")
    name = plain(frame.name, "bold")
    name.truncate(max(NAME_WIDTH, width // 5), overflow="ellipsis")
    parts = [name, *map(Text, _choices(frame)), *([plain(f"/{query}", f"bold {palette.accent}")] if query else [])]
    right = Text(_player_state(player, frame), "bold") if player else plain(_holder(frame), palette.muted)
    left = Text.assemble(" ", Text.assemble((" │ ", palette.muted)).join(parts))
    left.truncate(max(width - right.cell_len - 2, NAME_WIDTH), overflow="ellipsis", pad=True)
    return Text.assemble(left, " ", right)


def _choices(frame: Frame) -> list[str]:
    choice, facts = frame.choice, list[str]()
    if frame.has(GetHours):
        if frame.has_contest or choice.scope == "contest":
            facts.append("contest only" if choice.scope == "contest" else "all traffic")
        few = "few" if frame[GetStats].clicks else "no"
        facts.append(f"views ({few} clicks)" if frame.by == "views" and not choice.measure else frame.by)
        facts += [day_and_time(hour.start) + (" (held)" if choice.hour else "") for hour in frame.hours[-1:]]
    elif frame.has(GetAudience):
        facts.append(choice.period)
    return facts


def _holder(frame: Frame) -> str:
    if not frame.me or frame.me.right == "token":
        return ""
    return f"{frame.me.name}, editor" if frame.me.name else f"{frame.me.right} key"


def replay_time(player: Player, frame: Frame) -> datetime | None:
    """In the publisher's time zone."""
    last = frame[GetStats].last_event if frame.reports else None
    return datetime.fromtimestamp(player.now / 1000, datetime.fromisoformat(last).tzinfo) if last else None


def _player_state(player: Player, frame: Frame) -> str:
    clock = f"{now:%H:%M}" if (now := replay_time(player, frame)) else ""
    state = f"▶ {player.speed:,.0f}x"
    if player.has_ended or player.is_seeking or player.is_paused:
        state = "ended" if player.has_ended else "seeking" if player.is_seeking else "paused"
    return f"{clock} {state}"


def tab_line(current: Page, palette: Palette, width: int) -> Text:
    is_narrow = width < sum(len(page.name) + 4 for page in PAGE_KEYS.values())
    line = Text(" " * is_narrow)
    for number, (key, page) in enumerate(PAGE_KEYS.items()):
        digit, name = (key, page.short_name or page.name) if is_narrow else (f" {key} ", f"{page.name} ")
        tab = Text(digit + name, "bold reverse") if page is current else Text.assemble((digit, palette.accent), name)
        tab.stylize(Style.from_meta({"page": number}))
        line.append_text(tab).append(" " * is_narrow)
    return line


def key_line(keys: Mapping[str, str], palette: Palette, width: int) -> Text:
    parts = [Text.assemble(" ", (key, f"bold {palette.accent}"), f" {word} ") for key, word in keys.items()]
    while len(parts) > _ALWAYS_LISTED and sum(part.cell_len for part in parts) > width:
        del parts[-_ALWAYS_LISTED - 1]
    return Text().join(parts)


def link_line(links: Mapping[str, str]) -> Text:
    # A space that does not break keeps each name with its address.
    named = ((f"{name} ".replace(" ", "\N{NO-BREAK SPACE}"), address) for name, address in links.items())
    return Text("  ").join(Text.assemble((name, "bold"), (address, Style(link=address))) for name, address in named)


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
        wanted = (frame.me and frame.me.publisher) or frame.choice.publisher
        return f"Waiting for the first event of {wanted}." if wanted else "Waiting for the first event."
    if frame.publisher.stale:
        return f"Input is stale: no reader's event for {timedelta(seconds=round(frame.publisher.silent_seconds or 0))}."
    if isinstance(server, PlaybackStatus) and (skipped := sum(server.skipped.values())):
        return f"Lines of the capture skipped: {skipped:,}. They are listed when you quit."
    return ""
