"""The dashboard: keys change a choice, a loop fetches frames for it, and the page in view draws them."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, ClassVar, get_args

from textual import events, work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import ModalScreen
from textual.widgets import Input, Label, Static

from edgerec.client import AsyncClient, Refused
from edgerec.domain.errors import UserError
from edgerec.reports.articles import GetArticle
from edgerec.reports.audience import GetAudience, Period
from edgerec.reports.hours import GetHours
from edgerec.reports.marked import MarksReport
from edgerec.reports.terminal import plain, printable
from edgerec_tui import editing, status
from edgerec_tui.cursor import Cursor
from edgerec_tui.dialogs import Help, Jump
from edgerec_tui.frames import Choice, Frame, Player, Source
from edgerec_tui.keys import KEYS
from edgerec_tui.pages import ARTICLE_PAGE, PAGES
from edgerec_tui.pages.day import day_in_view
from edgerec_tui.pages.search import narrowed
from edgerec_tui.palette import Palette
from edgerec_tui.panel import MARKS_EXPLAINED, Row, needs_of, panels_of
from edgerec_tui.poller import Poller
from edgerec_tui.sheet import Sheet
from edgerec_tui.tables import Target
from edgerec_tui.view import Lines

POLL_SECONDS, REPLAY_POLL_SECONDS = 1.0, 0.3
SPEEDS = (1, 10, 60, 300, 600, 1800, 3600, 10_800, 36_000)
LARGE = (140, 36)
REPLAY_ACTIONS = ("pause", "step", "speed", "jump")
LONGEST_QUERY = 500
Edit = Callable[[App[None], AsyncClient, Frame, Target], Awaitable[str]]


class Monitor(App[None]):
    TITLE = "edgerec"
    CSS_PATH = "monitor.tcss"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    BINDINGS: ClassVar[list[BindingType]] = list(KEYS)

    def __init__(
        self,
        source: Source,
        publisher: str | None = None,
        player: Player | None = None,
        editor: AsyncClient | None = None,
        links: Mapping[str, str] | None = None,
    ) -> None:
        """Rules can be made only with an `editor`. `links` are addresses, by name, to keep in view."""
        super().__init__()
        self.choice = Choice(publisher)
        self.frame: Frame | None = None
        self._poller, self._player, self._editor = Poller(source, player), player, editor
        self._tab, self._palette, self._cursor = PAGES[0], Palette(), Cursor()
        # The articles on the page, and which of them have a mark.
        self._named, self._marks = set[str](), MarksReport([], [])
        self._links, self._failure = links or {}, ""
        self._is_outdated = asyncio.Event()

    def compose(self) -> ComposeResult:
        self._lines = {name: Lines(name) for name in ("status", "pages", "page", "keys")}
        self._banner = Static(id="banner")
        self._field = Input(placeholder="words, an id or an address", max_length=LONGEST_QUERY, compact=True)
        self._field.can_focus = False
        yield from (self._lines["status"], self._lines["pages"], self._banner, self._lines["page"])
        if self._links:
            yield Static(status.link_line(self._links), id="links")
        yield self._lines["keys"]
        yield Horizontal(Label("/"), self._field, Label("⏎ keeps, esc clears", classes="hint"), id="search")

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, lambda _: self._draw())
        self.run_worker(self._poll())
        if self._player:
            self.run_worker(self._player.run())

    def on_lines_resized(self) -> None:
        self._draw()
        if self.frame and not self.frame.has(*needs_of(self._rows(self.frame))):
            self._is_outdated.set()

    async def _poll(self) -> None:
        while True:
            self._is_outdated.clear()
            try:
                await self._fetch()
            except UserError as error:
                self._poller.forget()
                if self.choice.article and (self._player or isinstance(error, Refused)):
                    self._tell(str(error), is_error=True)
                    self._choose(article=None)
                else:
                    self._failure = f"{error} (trying again)"
                    self._draw()
            with suppress(TimeoutError):
                async with asyncio.timeout(REPLAY_POLL_SECONDS if self._player else POLL_SECONDS):
                    await self._is_outdated.wait()

    async def _fetch(self) -> None:
        frame = await self._poller.frame(self.choice, lambda totals: needs_of(self._rows(totals)))
        if self._is_outdated.is_set():
            return
        self.frame, self._failure = frame, ""
        self.choice = replace(self.choice, publisher=frame.name or self.choice.publisher)
        self._draw()
        if (marks := await self._poller.marks(frame.name, sorted(self._named))) != self._marks:
            self._marks = marks
            self._draw()

    def _rows(self, frame: Frame) -> list[Row]:
        if not frame.reports:
            return []
        width, height = self._lines["page"].screen.size
        is_large = width >= LARGE[0] and height >= LARGE[1]
        if frame.choice.article:
            return ARTICLE_PAGE.layout(frame, is_large)
        rows = self._tab.layout(frame, is_large)
        return narrowed(rows) if frame.choice.query else rows

    def _draw(self) -> None:
        # A frame can arrive while the app is quitting, when its widgets are gone.
        if not (self.is_running and self._lines["page"].is_attached):
            return
        frame, palette, (width, height) = self.frame, self._palette, self._lines["page"].size
        palette.use_theme(self.get_css_variables(), self.current_theme.dark)
        query = "" if not frame or frame.choice.article else frame.choice.query
        if frame:
            if frame.has(GetHours):
                palette.follow(day_in_view(frame))
            sheet = Sheet(frame, palette, self._marks, self._cursor, query)
            self._lines["page"].show(sheet.draw(self._rows(frame), width, height))
            self._named = sheet.named
        keys = {key.key_display or key.key: key.description for key in self._keys() if key.description}
        self._lines["status"].show([status.status_line(frame, self._player, query, palette, width)])
        self._lines["pages"].show([status.tab_line(self._tab, palette, width)])
        self._lines["keys"].show([status.key_line(keys, palette, width)])
        warning = self._failure or (status.warning(frame) if frame else "")
        if warning or self._banner.display:
            self._banner.update(plain(warning))
            self._banner.display = bool(warning)

    def _choose(self, **changes: Any) -> None:
        self.choice = replace(self.choice, **changes)
        self._is_outdated.set()
        if frame := self.frame:
            # Leaving an article, and filtering, need no answer from the server.
            frame = frame if self.choice.article else frame.without_article()
            self.frame = replace(frame, choice=replace(frame.choice, query=self.choice.query))
        self._draw()

    def _tell(self, text: str, is_error: bool = False) -> None:
        self.notify(printable(text), severity="error" if is_error else "information", markup=False)

    def _target(self) -> Target:
        """What `r` acts on."""
        if self.frame and self.frame.choice.article:
            return Target(self.frame[GetArticle].id, self.frame[GetArticle].title)
        return self._cursor.target

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("next_page", "page", "search"):
            # Their keys have priority, so they would be taken from a dialog or a field.
            return not isinstance(self.screen, ModalScreen) and (action == "next_page" or not self._field.can_focus)
        if action in ("rule", "lift"):
            may_edit = self._editor and self.frame and self.frame.me and self.frame.me.right != "read"
            return bool(may_edit and (self._target().article if action == "rule" else self._cursor.target.rule))
        return self._player is not None or action not in REPLAY_ACTIONS

    def _keys(self) -> list[Binding]:
        """Those that would change something on the screen."""
        frame = self.frame
        has_hours = bool(frame and frame.has(GetHours))
        is_of_use = {
            "go_back": self.choice.article or self.choice.query,
            "search": True,
            "next_page": True,
            "open_article": self._cursor.target.article,
            "other_table": len(self._cursor.stops) > 1,
            "period": frame and frame.has(GetAudience) and not has_hours,
            "publisher": frame and len(frame.publishers) > 1,
            "scope": frame and has_hours and (frame.has_contest or self.choice.scope == "contest"),
            "measure": has_hours or self.choice.article,
            **dict.fromkeys(("hour", "present"), has_hours and not self.choice.article),
        }
        actions = ((key, key.action.partition("(")[0]) for key in KEYS)
        return [key for key, action in actions if is_of_use.get(action, self.check_action(action, ()))]

    def action_page(self, number: int) -> None:
        self._tab = PAGES[number]
        self._set_typing(False)
        self._choose(article=None, query="")

    def action_next_page(self, step: int) -> None:
        self.action_page((PAGES.index(self._tab) + step) % len(PAGES))

    def action_publisher(self, step: int) -> None:
        if names := sorted(entry.name for entry in self.frame.publishers) if self.frame else []:
            at = names.index(self.choice.publisher) + step if self.choice.publisher in names else 0
            self._cursor = Cursor()
            self._choose(publisher=names[at % len(names)], measure=None, article=None, hour=None)

    def action_scope(self) -> None:
        self._choose(scope="contest" if self.choice.scope == "all" else "all")

    def action_measure(self) -> None:
        if self.frame and self.frame.reports:
            self._choose(measure="views" if (self.choice.measure or self.frame.by) == "clicks" else "clicks")

    def action_period(self) -> None:
        periods = get_args(Period)
        self._choose(period=periods[(periods.index(self.choice.period) + 1) % len(periods)])

    def action_hour(self, step: int) -> None:
        if starts := [hour.start for hour in self.frame.all_hours] if self.frame and not self.choice.article else []:
            at = max((starts.index(self.choice.hour) if self.choice.hour in starts else len(starts) - 1) + step, 0)
            self._choose(hour=starts[at] if at < len(starts) - 1 else None)

    def action_present(self) -> None:
        self._choose(hour=None)

    def action_row(self, step: int) -> None:
        self._cursor.move(step, leaves=abs(step) == 1)
        self._draw()

    def action_other_table(self) -> None:
        self._cursor.to_next_panel()
        self._draw()

    def on_click(self, click: events.Click) -> None:
        meta, stops = click.style.meta, list(self._cursor.stops)
        if "page" in meta:
            self.action_page(meta["page"])
        elif meta.get("stop", len(stops)) < len(stops):
            self._cursor.put(stops[meta["stop"]], meta["row"])
            self._draw()
            if click.chain > 1:
                self.action_open_article()

    def on_lines_scrolled(self, scrolled: Lines.Scrolled) -> None:
        self._cursor.move(scrolled.step, leaves=False)
        self._draw()

    def action_open_article(self) -> None:
        if article := self._cursor.target.article:
            self._set_typing(False)
            self._choose(article=article)

    def action_go_back(self) -> None:
        self._set_typing(False)
        self._choose(article=None, query=self.choice.query if self.choice.article else "")

    def action_search(self) -> None:
        self._field.value = self.choice.query
        self._set_typing(True)
        self._choose(article=None)

    def _set_typing(self, is_typing: bool) -> None:
        self._field.can_focus = is_typing
        self.set_class(is_typing, "-typing")
        self._field.screen.set_focus(self._field if is_typing else None)

    def on_input_changed(self, changed: Input.Changed) -> None:
        if changed.input is self._field and self._field.can_focus and changed.value.strip() != self.choice.query:
            self._cursor = Cursor()
            self._choose(query=changed.value.strip())

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        if submitted.input is self._field:
            self._set_typing(False)

    def action_rule(self) -> None:
        self._edit(editing.change_rules, self._target())

    def action_lift(self) -> None:
        self._edit(editing.lift_rule, self._cursor.target)

    @work
    async def _edit(self, edit: Edit, target: Target) -> None:
        try:
            if self._editor and self.frame and (done := await edit(self, self._editor, self.frame, target)):
                self._tell(done)
        except UserError as error:
            self._tell(str(error), is_error=True)
        self._poller.forget()
        self._choose()

    def action_help(self) -> None:
        panels = panels_of(self._rows(self.frame)) if self.frame else []
        figures = {name: meaning for each in panels for name, meaning in each.explains.items()}
        keys = {key.key_display or key.key: key.tooltip for key in self._keys() if key.tooltip}
        page = ARTICLE_PAGE if self.choice.article else self._tab
        marks = MARKS_EXPLAINED if self._named else {}
        self.push_screen(Help(page.name, figures | marks, keys, f"bold {self._palette.accent}"))

    def action_pause(self) -> None:
        if self._player:
            self._player.is_paused = not self._player.is_paused
            self._choose()

    def action_step(self) -> None:
        if self._player:
            self._player.step()
            self._choose(hour=None)

    def action_speed(self, step: int) -> None:
        if player := self._player:
            beyond = [speed for speed in SPEEDS[::step] if (speed - player.speed) * step > 0]
            player.speed = beyond[0] if beyond else player.speed
            self._choose()

    def action_jump(self) -> None:
        if not ((player := self._player) and self.frame and (now := status.replay_time(player, self.frame))):
            return

        def jump(start: datetime | None) -> None:
            if start:
                player.is_paused = True
                try:
                    player.jump(round((start + timedelta(hours=1)).timestamp() * 1000) - 1)
                except UserError as error:
                    self._tell(str(error), is_error=True)
                self._choose(hour=None, article=None)

        self.push_screen(Jump(now), jump)
