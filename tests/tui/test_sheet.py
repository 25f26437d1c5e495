"""Every page at any size, drawn with no terminal."""

from dataclasses import replace

import pytest
from textual.theme import BUILTIN_THEMES

from edgerec.client import AsyncClient
from edgerec.reports.marked import MarksReport
from edgerec_tui.cursor import Cursor
from edgerec_tui.frames import Choice
from edgerec_tui.pages import ARTICLE_PAGE, PAGES
from edgerec_tui.pages.search import narrowed
from edgerec_tui.palette import Palette
from edgerec_tui.panel import needs_of, panels_of
from edgerec_tui.poller import Poller
from edgerec_tui.sheet import Sheet


@pytest.mark.parametrize("is_large", [False, True])
async def test_each_page_fills_its_room_exactly_and_explains_itself(busy, is_large):
    palette, marks = Palette(), MarksReport(["a"], ["b"])
    palette.use_theme(BUILTIN_THEMES["textual-dark"].to_color_system().generate(), is_dark=True)
    sizes = [(140, 33), (311, 90)] if is_large else [(24, 3), (41, 9), (80, 19), (80, 21), (300, 20)]
    async with AsyncClient(busy.url, busy.token) as client:
        poller = Poller(client, None)
        for page in (*PAGES, ARTICLE_PAGE):
            choice = Choice("news", article="a" if page is ARTICLE_PAGE else None)
            for query in ("", "story"):

                def rows_of(frame, page=page, query=query):
                    rows = page.layout(frame, is_large)
                    return narrowed(rows) if query else rows

                frame = await poller.frame(replace(choice, query=query), lambda totals: needs_of(rows_of(totals)))
                assert any(each.explains for each in panels_of(rows_of(frame)))
                for width, height in sizes:
                    lines = Sheet(frame, palette, marks, Cursor(), query).draw(rows_of(frame), width, height)
                    assert [line.cell_len for line in lines] == [width] * height, (page.name, query)
