"""The widget reorders a list that is on the page, in real Chromium."""

import asyncio

import pytest
import pytest_asyncio
from support.browser import ARTICLES, Visit, snippet
from support.servers import until

pytestmark = pytest.mark.asyncio(loop_scope="module")

LOADER = Visit.tag('data-limit="0" data-article=""')
VISIBLE = """[...document.querySelector('[data-rank]').children]
    .filter((item) => item.checkVisibility({ visibilityProperty: true })).map((item) => item.title)"""


@pytest_asyncio.fixture(loop_scope="module")
async def visit(visit):
    """The most popular are a3, a2 and a1, in that order."""
    await visit.api.send(*({"article": f"a{n}", "reader": f"r{n}-{k}"} for n in (1, 2, 3) for k in range(4 * n)))
    return visit


def item(name, attributes=""):
    return f'<li title="{name}" {attributes}><a href="/{name}">{name}</a></li>'


def front(*items, strategy="popular"):
    children = "".join(each if each.startswith("<") else item(each) for each in items)
    return f'<ul data-edgerec data-rank data-widget="front" data-strategy="{strategy}">{children}</ul>'


def ranked(visit):
    return [(body, reply) for path, body, reply in visit.sent if path == "/page/rank"]


def names(visit, event):
    return [name.removeprefix(f"{visit.origin}/") for name in event["articles"]]


async def block(visit, article):
    await visit.api.call("POST", "/v1/rules?publisher=news", json={"kind": "block", "article": article})


async def shown(visit, count=1):
    await visit.counted(shown=count)
    return await visit.page.evaluate(VISIBLE)


async def held(visit):
    """Opens the page, and gives its request for an order, which waits."""
    routes = asyncio.Queue()
    await visit.page.route("**/page/rank*", lambda route: routes.put_nowait(route))
    await visit.open("", links=0)
    return await asyncio.wait_for(routes.get(), 15)


async def test_items_move_around_an_advert_and_the_showing_and_a_click_have_the_request_id(visit):
    await block(visit, "a4")
    visit.files["advert"] = ("text/html", "<script>parent.loads = (parent.loads || 0) + 1</script>")
    advert = '<li title="advert"><iframe src="/advert" height="20"></iframe></li>'
    teaser = '<li title="a2"><a href="/a2">Picture</a> <a href="/a2#top">Headline</a> <a href="/ann">Byline</a></li>'
    items = ("a4", advert, item("moved", 'data-id="a1"'), item("sponsor", 'data-id=""'), teaser, "a3")
    listen = "document.querySelector('[title=a2]').onclick = (event) => { event.preventDefault(); clicks++ }"
    style = "<style>li { display: flex }</style>"
    visit.body = f"{style}{front(*items)}<script>var clicks = 0; {listen}</script>{LOADER}"
    await visit.open("", links=0)
    assert await shown(visit) == ["a3", "advert", "a2", "sponsor", "moved"]
    await visit.page.get_by_text("Byline").click()
    assert await visit.page.evaluate("requests.length") == 2
    await visit.page.get_by_text("Headline").click()
    await visit.page.get_by_text("Picture").click()
    await visit.counted(shown=1, clicks=1)
    assert await visit.page.evaluate("[clicks, loads]") == [3, 1]
    ((_, reply),), (showing,), (click,) = ranked(visit), visit.events("shown"), visit.events("click")
    assert (names(visit, showing), click["position"]) == (["a3", "a2", "a1"], 2)
    assert showing["request_id"] == click["request_id"] == reply["request_id"]
    widgets = (await visit.api.get("/v1/widgets"))["widgets"]
    assert [(each["widget"], each["clicks"]) for each in widgets] == [("front", 1)]


async def test_the_manuals_list_is_no_view_and_is_named_by_links_and_ids(visit):
    visit.body = snippet("widget.md", "data-rank").replace("https://recs.example.com", visit.recs)
    await visit.open("", links=0)
    await until(lambda: ranked(visit))
    assert (names(visit, ranked(visit)[0][0]), visit.asked) == (["harbour", "cup"], [])


async def test_other_boxes_leave_out_its_articles_and_the_view_and_reader_are_the_pages(visit):
    visit.body = visit.tag('data-limit="20" data-consent="true"') + front("a1", item("x", 'data-id="a2"'), "a3")
    assert not {"a0", "a1", "a2", "a3"} & set(await visit.open(links=ARTICLES - 4))
    await until(lambda: ranked(visit))
    body = ranked(visit)[0][0]
    assert (visit.views, body["article"], body["reader"]) == (["a0"], f"{visit.origin}/a0", visit.asked[0]["reader"])


@pytest.mark.parametrize("use", ["hover", "focus"])
async def test_a_list_in_use_does_not_move_and_is_reported_as_it_stands(visit, use):
    await block(visit, "a4")
    visit.body = LOADER + front("a4", "a1", "a2", "a3")
    route, link = await held(visit), visit.page.get_by_text("a1")
    await getattr(link, use)()
    before = await link.bounding_box()
    await route.continue_()
    assert await shown(visit) == names(visit, visit.events("shown")[0]) == ["a1", "a2", "a3"]
    assert await link.bounding_box() == before


async def test_items_that_the_page_replaces_meanwhile_do_not_come_back_and_the_new_ones_are_ordered(visit):
    visit.body = LOADER + front("a5", "a6")
    route = await held(visit)
    await visit.page.route("**/page/rank*", lambda route: route.continue_())
    await visit.page.locator("ul").evaluate("(list, html) => { list.innerHTML = html }", item("a1") + item("a3"))
    await route.continue_()
    assert await shown(visit) == ["a3", "a1"]


@pytest.mark.parametrize("away", ["**/page/*", "**/widget.rank.js"])
async def test_with_the_server_away_the_list_is_as_it_was_and_nothing_is_retried(visit, away):
    refused = []
    await visit.page.route(away, lambda route: refused.append(route) or route.abort())
    visit.body = LOADER + front("a1", "a3")
    await visit.stop_clock()
    await visit.open("", links=0)
    await visit.wait(0.1)
    await until(lambda: refused)
    await visit.wait(5)
    assert await visit.page.locator("ul").inner_html() == (item("a1") + item("a3")).replace(" >", ">")
    assert (len(refused), visit.sent) == (1, [])


async def test_other_boxes_are_filled_without_the_second_script_and_other_pages_do_not_ask_for_it(visit):
    refused = []
    await visit.page.route("**/widget.rank.js", lambda route: refused.append(route) or route.abort())
    await visit.open()
    assert refused == []
    visit.body += front("a1")
    await visit.open()
    assert len(refused) == 1


async def test_a_bad_value_is_explained_and_leaves_the_list(visit):
    visit.body = LOADER + front("a1", "a3", strategy="nonsense")
    await visit.open("", links=0)
    await until(lambda: visit.warnings)
    assert ("nonsense" in visit.warnings[0], await visit.page.evaluate(VISIBLE)) == (True, ["a1", "a3"])


@pytest.mark.parametrize(
    ("given", "reported"),
    [
        (["a1", "a", "a1x", "x" * 300, "a3", "a7"], ["a3", "a1", "a7"]),
        (["a1", *"uvw", "a7", "x", "a8", "y"], ["a1", "a7", "a8"]),
    ],
)
async def test_unknown_articles_stay_in_the_list_and_are_left_out_of_the_showing(visit, given, reported):
    visit.body = LOADER + front(*given)
    route = await held(visit)
    reply = await (response := await route.fetch()).json()
    order = [f"{visit.origin}/{name}" for name in sorted(given, key=lambda name: name != "a3")]
    await route.fulfill(response=response, json=reply | {"articles": order})
    assert sorted(await shown(visit)) == sorted(given)
    hours = visit.news.features.position_bias.exposure.hours.values()
    assert [id.rpartition("/")[2] for hour in hours for id in hour.entry_of] == reported

    # The click is set against the showing, though links that are no articles stand before it on the page.
    await visit.page.evaluate("addEventListener('click', (event) => event.preventDefault())")
    await visit.page.get_by_text("a7").click()
    await visit.counted(clicks=1)
    assert [shown for hour in hours for shown, clicks in zip(hour.shown, hour.clicks, strict=True) if clicks] == [1]


@pytest.mark.parametrize(("length", "asked", "reported"), [(5, 500, 200), (197, 250, 60)])
async def test_a_long_list_stays_within_the_servers_limits(visit, length, asked, reported):
    ids = [f"n{n}".ljust(length, "x") for n in range(520)]
    await visit.api.send(*({"type": "article", "article": id, "title": id} for id in ids))
    visit.body = visit.tag('data-article=""') + front(*(item(f"n{n}", f'data-id="{id}"') for n, id in enumerate(ids)))
    await visit.open("")
    assert (await shown(visit, 2))[asked:] == [f"n{n}" for n in range(asked, 520)]
    (showing,) = (each for each in visit.events("shown") if each["widget"] == "front")
    assert (len(ranked(visit)[0][0]["articles"]), len(showing["articles"])) == (asked, reported)

    # A click past the end of the showing counts for the box, but has no showing to be set against for a trend.
    await visit.page.evaluate("addEventListener('click', (event) => event.preventDefault())")
    for count, place in enumerate((reported + 5, reported - 5), start=1):
        await visit.page.locator("ul a").nth(place).click()
        await visit.counted(clicks=count)
    hours = visit.news.features.position_bias.exposure.hours.values()
    clicked = [id for hour in hours for id, clicks in zip(hour.articles, hour.clicks, strict=True) if clicks]
    assert clicked == [showing["articles"][-5]]
    widgets = (await visit.api.get("/v1/widgets"))["widgets"]
    assert {each["widget"]: each["clicks"] for each in widgets}["front"] == 2


@pytest.mark.parametrize("attributes", ["", 'type="module"', 'nonce="n"'])
async def test_it_runs_under_the_manuals_policy_or_a_nonce(visit, attributes):
    await block(visit, "a2")
    policy = snippet("recipes.md", "default-src").split(": ")[1].strip().replace("https://recs.example.com", visit.recs)
    if "nonce" in attributes:
        policy = f"default-src 'none'; script-src 'nonce-n'; connect-src {visit.recs}"
    visit.headers = {
        "Content-Security-Policy": f"{policy}; require-trusted-types-for 'script'",
        "Cross-Origin-Embedder-Policy": "require-corp",
    }
    visit.body = visit.tag(f'{attributes} data-article=""').replace('limit="3"', 'limit="0"') + front("a1", "a2", "a3")
    await visit.open("", links=0)
    assert await shown(visit) == ["a3", "a1"]
