"""The dashboard: keys change a choice, a loop fetches frames for it, and the page in view draws them."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from getpass import getuser
from typing import Any, ClassVar

from textual import work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import ModalScreen
from textual.widgets import ContentSwitcher, Footer, Static

from edgerec.client import Client
from edgerec.domain.errors import UserError
from edgerec.reports.articles import GetArticle
from edgerec.reports.rules import DeleteRule, GetWhy, PostRule, WrittenRule
from edgerec.reports.terminal import plain, printable
from edgerec_tui import status
from edgerec_tui.dialogs import Help, Jump
from edgerec_tui.frames import Choice, Frame, Listed, Player, Source, fetch_frame
from edgerec_tui.pages import ARTICLE_PAGE, PAGES
from edgerec_tui.pages.day import day_in_view
from edgerec_tui.palette import Palette
from edgerec_tui.panel import PageView
from edgerec_tui.rule_dialog import RuleDialog

POLL_SECONDS, REPLAY_POLL_SECONDS = 1.0, 0.3
SPEEDS = (1, 10, 60, 300, 600, 1800, 3600, 10_800, 36_000)
LARGE = (140, 36)
REPLAY_ACTIONS = ("pause", "step", "speed", "jump")


class Monitor(App[None]):
    TITLE = "edgerec"
    CSS_PATH = "monitor.tcss"
    ENABLE_COMMAND_PALETTE = False
    # The tooltips are the help screen's text.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "pause", "Pause", tooltip="Pause or go on"),
        Binding("full_stop", "step", "Step", show=False, key_display=".", tooltip="Play to the end of the hour"),
        Binding("plus,equals_sign", "speed(1)", "Faster", show=False, key_display="+ -", tooltip="Faster, slower"),
        Binding("minus", "speed(-1)", "Slower", show=False),
        Binding("j", "jump", "Jump", tooltip="Jump to an hour"),
        Binding("escape", "close_article", "Back", tooltip="Back from the article"),
        Binding("r", "rule", "Rule", tooltip="Block, pin, boost or bury this article, or lift its rules"),
        Binding("p", "publisher(1)", "Publisher", tooltip="Next publisher; P for the one before"),
        Binding("P", "publisher(-1)", "Publisher", show=False),
        Binding("s", "scope", "Scope", tooltip="All events, or only those with a contest team"),
        Binding("m", "measure", "Measure", tooltip="Rank by clicks or by views"),
        Binding("left", "hour(-1)", "Hour", key_display="←→", tooltip="An earlier or a later hour"),
        Binding("right", "hour(1)", "Hour", show=False),
        Binding("n,end", "present", "Now", show=False, key_display="n", tooltip="Back to the present hour"),
        Binding("up", "row(-1)", "Choose", show=False, key_display="↑↓", tooltip="Choose an article"),
        Binding("down", "row(1)", "Choose", show=False),
        Binding("enter", "open_article", "Open", tooltip="Open the chosen article's page"),
        *(Binding(str(number + 1), f"page({number})", page.name, show=False) for number, page in enumerate(PAGES)),
        Binding("tab", "next_page", "Page", show=False, priority=True, tooltip="Next page; or press its number"),
        Binding("t", "toggle_dark", "Theme", show=False, tooltip="Light or dark"),
        Binding("question_mark", "help", "Help"),
        Binding("q", "quit", "Quit", tooltip="Quit"),
    ]

    def __init__(
        self, source: Source, publisher: str | None = None, player: Player | None = None, editor: Client | None = None
    ) -> None:
        """Rules can be made only with an `editor`."""
        super().__init__()
        self.choice = Choice(publisher)
        self.frame: Frame | None = None
        self._source, self._player, self._editor = source, player, editor
        self._tab = PAGES[0]
        self._palette = Palette()
        self._is_outdated = asyncio.Event()

    def compose(self) -> ComposeResult:
        with Horizontal(id="top"):
            yield Static(id="status")
            yield Static(id="player")
        yield Static(id="pages")
        yield Static(id="banner")
        with ContentSwitcher():
            for page in (*PAGES, ARTICLE_PAGE):
                yield PageView(page, self._palette)
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self._main = self.screen
        self.theme_changed_signal.subscribe(self, lambda _: self._draw())
        self.run_worker(self._poll())
        if self._player:
            self.run_worker(self._player.run())

    def on_resize(self) -> None:
        self.set_class(self.size.width >= LARGE[0] and self.size.height >= LARGE[1], "-large")

    async def _poll(self) -> None:
        while True:
            self._is_outdated.clear()
            try:
                frame = await fetch_frame(self._source, self._player, self.choice, self._tab.extra)
            except UserError as error:
                self._show_banner(f"{error} (trying again)")
                self.choice = replace(self.choice, article=None)
            else:
                if not self._is_outdated.is_set():
                    self.frame = frame
                    self.choice = replace(self.choice, publisher=frame.name or self.choice.publisher)
                    self._draw()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._is_outdated.wait(), REPLAY_POLL_SECONDS if self._player else POLL_SECONDS)

    def _draw(self) -> None:
        # A frame can arrive while the app is quitting, when its widgets are gone.
        if not (self.is_running and (frame := self.frame)):
            return
        self._palette.use_theme(self.get_css_variables(), self.current_theme.dark)
        self._main.query_one("#status", Static).update(status.status_line(frame, self._palette))
        self._main.query_one("#pages", Static).update(status.tab_line(PAGES, self._tab))
        if self._player:
            self._main.query_one("#player", Static).update(status.player_line(self._player, frame))
        self._show_banner(status.warning(frame))
        page = ARTICLE_PAGE if frame.choice.article else self._tab
        if page.can_draw(frame):
            self._palette.follow(day_in_view(frame))
            self._main.query_one(ContentSwitcher).current = page.name.lower()
            self._main.query_one(f"#{page.name.lower()}", PageView).show(frame)

    def _show_banner(self, text: str) -> None:
        for banner in self._main.query("#banner").results(Static):
            banner.update(plain(text))
            banner.display = bool(text)

    def _choose(self, **changes: Any) -> None:
        self.choice = replace(self.choice, **changes)
        self._is_outdated.set()
        self.refresh_bindings()

    def _articles(self) -> Sequence[Listed]:
        if not (frame := self.frame):
            return []
        page = ARTICLE_PAGE if frame.choice.article else self._tab
        return page.articles(frame) if page.can_draw(frame) else []

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "next_page":
            return not isinstance(self.screen, ModalScreen)
        if action == "rule":
            return bool(self._editor and self.choice.article)
        if action in ("close_article", "hour", "present"):
            return (action == "close_article") == bool(self.choice.article)
        return self._player is not None or action not in REPLAY_ACTIONS

    def action_page(self, number: int) -> None:
        self._tab = PAGES[number]
        self._choose(article=None, row=0)

    def action_next_page(self) -> None:
        self.action_page((PAGES.index(self._tab) + 1) % len(PAGES))

    def action_publisher(self, step: int) -> None:
        if names := sorted(entry.name for entry in self.frame.publishers) if self.frame else []:
            at = names.index(self.choice.publisher) + step if self.choice.publisher in names else 0
            self._choose(publisher=names[at % len(names)], measure=None, article=None, hour=None, row=0)

    def action_scope(self) -> None:
        self._choose(scope="contest" if self.choice.scope == "all" else "all")

    def action_measure(self) -> None:
        if self.frame and self.frame.reports:
            self._choose(measure="views" if (self.choice.measure or self.frame.by) == "clicks" else "clicks")

    def action_hour(self, step: int) -> None:
        if starts := [hour.start for hour in self.frame.all_hours] if self.frame and self.frame.reports else []:
            at = max((starts.index(self.choice.hour) if self.choice.hour in starts else len(starts) - 1) + step, 0)
            self._choose(hour=starts[at] if at < len(starts) - 1 else None)

    def action_present(self) -> None:
        self._choose(hour=None)

    def action_row(self, step: int) -> None:
        self._choose(row=(self.choice.row + step) % max(len(self._articles()), 1))

    def action_open_article(self) -> None:
        for article in self._articles()[self.choice.row :][:1]:
            self._choose(article=article.id, row=0)

    def action_close_article(self) -> None:
        self._choose(article=None, row=0)

    @work
    async def action_rule(self) -> None:
        if not (self._editor and (frame := self.frame) and GetWhy in frame.reports):
            return
        article, author = frame[GetArticle], getuser()
        chosen = await self.push_screen_wait(RuleDialog(article.title or article.id))
        try:
            if chosen and chosen.kind:
                rule = WrittenRule(
                    kind=chosen.kind, article=article.id, end=chosen.end, note=chosen.note, author=author
                )
                await self._editor.call(PostRule(publisher=frame.name), rule)
            elif chosen:
                for each in (each for each in frame[GetWhy].rules if each.article == article.id):
                    await self._editor.call(DeleteRule(publisher=frame.name, id=each.id, author=author))
        except UserError as error:
            self.notify(printable(str(error)), severity="error", markup=False)
        self._choose()

    def action_help(self) -> None:
        keys = [
            (self.get_key_display(binding), binding.tooltip)
            for binding in self.BINDINGS
            if isinstance(binding, Binding) and binding.tooltip and self.check_action(binding.action.split("(")[0], ())
        ]
        self.push_screen(Help(ARTICLE_PAGE if self.choice.article else self._tab, keys))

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
        if not (player := self._player) or not self.frame or not self.frame.reports or not self.frame.hours:
            return

        def jump(start: datetime | None) -> None:
            if start:
                player.is_paused = True
                try:
                    player.jump(round((start + timedelta(hours=1)).timestamp() * 1000) - 1)
                except UserError as error:
                    self.notify(str(error), severity="error", markup=False)
                self._choose(hour=None, article=None)

        self.push_screen(Jump(datetime.fromisoformat(self.frame.all_hours[-1].start)), jump)
