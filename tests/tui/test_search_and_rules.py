"""Finding an article, moving through tables, and the rules."""

from support.dashboard import KEYS, LARGE, clicks, watching
from support.kit import T0

from edgerec.client import AsyncClient
from edgerec.reports.marked import GetMarks


async def add_rule(api, **rule):
    assert (await api.call("POST", "/v1/rules?publisher=news", json=rule))[0] == 200


async def test_a_search_filters_the_page_and_finds_what_is_not_on_it(busy):
    address = "https://news.example/quay"
    await busy.send({"type": "article", "article": "z", "title": "Quiet quay", "url": address, "time": T0})
    async with watching(busy.url, busy.token) as screen:
        await screen.sees("Story a")
        await screen.press("slash", *"ory f")
        await screen.sees("▸6", "Story f")
        assert "Story a" not in screen.text
        await screen.press("escape")
        await screen.sees("▸1", "Story a")
        await screen.press("slash", *"e/q", "home", *"news.exampl", "end", *"uay", "enter")
        await screen.sees("▸Quiet quay")
        assert "Top 6" not in screen.text
        await screen.press("enter")
        await screen.sees(address)
        await screen.press("escape")
        await screen.sees("Among all articles")
        await screen.press("3", "slash", "7")
        await screen.loses("(ours)")
        await screen.sees("7", "25.00%")


async def test_the_cursor_stays_on_its_article_when_the_ranks_change(busy):
    async with watching(busy.url, busy.token) as screen:
        await screen.sees("Story a")
        await screen.press("down")
        await screen.sees("▸2", "Story b")
        await busy.send(*clicks(1, {"b": 9}))
        await screen.sees("▸1", "Story b")


async def test_a_table_fills_the_terminal_and_scrolls(api):
    await api.send(*({"article": f"item{number:02}"} for number in range(50) for _ in range(50 - number)))
    async with watching(api.url, api.token, LARGE) as screen:
        await screen.press("8")
        await screen.sees("item24")
        await screen.press(*["pagedown"] * 5)
        await screen.sees("▸item49")
        await screen.sees("-50 of 50")
        row = next(y for y, line in enumerate(screen.lines) if "item40" in line)
        await screen.pilot.click(offset=(5, row), times=2)
        await screen.sees("Article item40")


async def test_blocked_and_pinned_articles_are_marked_on_every_page(busy):
    await busy.send({"type": "article", "article": "a", "title": "Story a", "category": "courts"})
    await add_rule(busy, kind="block", category="courts")
    await add_rule(busy, kind="pin", article="c")
    await add_rule(busy, kind="pin", article="d", start="1d")
    async with watching(busy.url, busy.token, LARGE) as screen:
        for key in "12468":
            await screen.press(key)
            await screen.settles()
            await screen.sees("✗ blocked Story a")
            assert screen.text.count("Story a") == screen.text.count("blocked Story a")
        await screen.press("slash", *"story")
        await screen.sees("◆ pinned Story c")
        await screen.sees("│ Story d")


async def test_marks_are_asked_for_in_as_many_calls_as_the_ids_need(api):
    ids = [f"{number}, 100% " + "寿" * 80 for number in range(20)]
    await api.send(*({"article": id} for id in ids))
    await add_rule(api, kind="block", article=ids[-1])
    async with AsyncClient(api.url, api.token) as client:
        replies = [await client.call(call) for call in GetMarks.covering("news", [*ids, "unknown"])]
    assert len(replies) > 1 and [id for reply in replies for id in reply.blocked] == ids[-1:]


async def test_an_editor_makes_a_rule_from_a_list_and_lifts_it_on_the_rules_page(busy):
    await add_rule(busy, kind="bury", category="gossip", author="Ola")
    async with watching(busy.url, KEYS["edit"]) as screen:
        await screen.sees("Story a")
        await screen.press("r")
        await screen.sees("Block it")
        await screen.press("enter", "enter", *"legal", "enter")
        await screen.sees("▸1", "✗ blocked Story a")
        await screen.press("9")
        await screen.sees("▸block", "Story a", "until lifted", "Maja", "legal")
        await screen.sees("bury 5x", "category gossip", "Ola")
        await screen.press("l")
        await screen.sees("Lift this rule?")
        await screen.press("escape")
        assert "a" not in await busy.ask()
        await screen.press("l")
        await screen.sees("Story a: block")
        await screen.press("enter")
        await screen.sees("Maja", "lifted", "block", "Story a")
        await screen.sees("▸bury")
    assert "a" in await busy.ask()


async def test_an_article_that_is_not_known_leaves_its_page_closed(busy):
    await add_rule(busy, kind="block", article="not-yet")
    async with watching(busy.url, busy.token) as screen:
        await screen.press("9")
        await screen.sees("▸block", "not-yet")
        await screen.press("enter")
        await screen.settles()
        await screen.sees("Who did what")
