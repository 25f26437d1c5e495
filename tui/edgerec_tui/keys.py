"""The keys. A description is the bottom line's word for one, and a tooltip is the help's."""

from textual.binding import Binding

from edgerec_tui.pages import PAGES

PAGE_KEYS = dict(zip("1234567890", PAGES, strict=True))
PAGE_STEP = 10
KEYS = (
    Binding("space", "pause", "Pause", tooltip="Pause or go on"),
    Binding("full_stop", "step", key_display=".", tooltip="Play to the end of the hour"),
    Binding("plus,equals_sign", "speed(1)", key_display="+ -", tooltip="Faster, slower"),
    Binding("minus", "speed(-1)"),
    Binding("j", "jump", "Jump", tooltip="Jump to an hour"),
    Binding("escape", "go_back", "Back", key_display="esc", tooltip="Back from the article, or from the search"),
    # With priority, letters that follow at once already go to the field.
    Binding(
        "slash",
        "search",
        "Search",
        key_display="/",
        priority=True,
        tooltip="Filter the tables, and search all articles",
    ),
    Binding("enter", "open_article", "Open", key_display="⏎", tooltip="Open the chosen article's page"),
    Binding("r", "rule", "Rule", tooltip="Block, pin, boost or bury the chosen article, or lift its rules"),
    Binding("l,delete", "lift", "Lift", key_display="l", tooltip="Lift the chosen rule"),
    Binding("w", "period", "Period", tooltip="Live, today or this week"),
    Binding("p", "publisher(1)", "Publisher", tooltip="Next publisher; P for the one before"),
    Binding("P", "publisher(-1)"),
    Binding("m", "measure", "Measure", tooltip="Rank by clicks or by views"),
    Binding("left", "hour(-1)", "Hour", key_display="←→", tooltip="An earlier or a later hour"),
    Binding("right", "hour(1)"),
    Binding("n,end", "present", key_display="n", tooltip="Back to the present hour"),
    Binding("s", "scope", "Scope", tooltip="All events, or only those with a contest team"),
    Binding("up", "row(-1)", key_display="↑↓", tooltip="Choose a row; so do page up, page down and the mouse"),
    Binding("down", "row(1)"),
    Binding("pageup", f"row({-PAGE_STEP})"),
    Binding("pagedown", f"row({PAGE_STEP})"),
    Binding("o", "other_table", "Other table", tooltip="Move to the page's next table"),
    *(Binding(key, f"page({number})", priority=True) for number, key in enumerate(PAGE_KEYS)),
    Binding("tab", "next_page(1)", priority=True, tooltip="Next page; or press its number"),
    Binding("shift+tab", "next_page(-1)", priority=True),
    Binding("t", "toggle_dark", tooltip="Light or dark"),
    Binding("question_mark", "help", "Help", key_display="?"),
    Binding("q", "quit", "Quit", tooltip="Quit"),
)
