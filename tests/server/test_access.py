"""Every route with every kind of key, and the surface that needs none."""

import secrets

import pytest
from support.servers import serving

from edgerec.server.app import ROUTES

ORIGIN = "http://127.0.0.1:9"
NAMES = ("news", "rival")
KEYS = {f"{name}-{right}": f"{name}-{right}-0123456789abcdef" for name in NAMES for right in ("read", "write", "edit")}
PUBLISHERS = {
    name: {f"{right}_key": KEYS[f"{name}-{right}"] for right in ("read", "write")}
    | {"editor_keys": {"night desk": KEYS[f"{name}-edit"]}}
    for name in NAMES
}
OPENED_BY = {
    **dict.fromkeys(("POST /v1/events", "DELETE /v1/readers/{id}", "GET /v1/readers/{id}"), ("write",)),
    **dict.fromkeys(("POST /v1/rules", "DELETE /v1/rules/{id}"), ("write", "edit")),
    **dict.fromkeys(("GET /v1/recommend", "POST /v1/recommend", "POST /v1/rank", "GET /v1/strategies"), ("read",)),
    **dict.fromkeys(("GET /v1/me", "GET /v1/publishers"), ("read", "write", "edit")),
    # Its body decides which.
    "POST /v1/page": ("read", "write"),
}
OPERATORS = {"/v1/server", "/metrics", "/openapi.json", "/v1/backup", "/v1/publishers/{id}"}


async def test_every_route_with_no_key_a_wrong_key_and_another_publishers_key(tmp_path):
    async with serving(tmp_path, publishers=PUBLISHERS) as api:
        keys = {"none": None, "wrong": "wröng", "orp": api.service.tokens.orp, **KEYS}
        for route in ROUTES:
            path, admitted = (
                route.call.path().format(orp_token=api.token, id=1, name="main.js") + "?publisher=news",
                set(),
            )
            for name, key in keys.items():
                headers = {"Origin": ORIGIN} | ({"Authorization": f"Bearer {key}"} if key else {})
                if (await api.call(route.call.method(), path, headers))[0] not in (401, 403):
                    admitted.add(name)
            if route.call.path() in ("/healthz", "/readyz", "/desk", "/desk/", "/desk/{name}"):
                assert admitted == set(keys)
            elif route.call.path() in OPERATORS or not route.call.path().startswith("/v1"):
                assert admitted == set(), route
            else:
                rights = OPENED_BY.get(route.call.ROUTE, ("read", "edit"))
                assert admitted == {f"news-{right}" for right in rights}, route


async def test_an_editor_signs_each_change_and_learns_nothing_about_a_reader_or_a_rival(tmp_path):
    async with serving(tmp_path, publishers=PUBLISHERS) as api:
        await api.send({"article": "a", "reader": "ann"}, {"article": "b", "publisher": "rival"})
        auth, rule = {"Authorization": f"Bearer {KEYS['news-edit']}"}, {"kind": "block", "article": "a", "author": "x"}
        me = (await api.call("GET", "/v1/me", auth))[1]
        assert (me["publisher"], me["name"], me["right"]) == ("news", "night desk", "edit")
        assert [row["name"] for row in (await api.call("GET", "/v1/publishers", auth))[1]["publishers"]] == ["news"]
        made = (await api.call("POST", "/v1/rules?publisher=news", auth, json=rule))[1]
        await api.call("DELETE", f"/v1/rules/{made['id']}?publisher=news&author=x", auth)
        assert [change["author"] for change in (await api.get("/v1/rules"))["history"]] == ["night desk"] * 2
        assert (await api.call("GET", "/v1/why/a?publisher=news&reader=ann", auth))[0] == 403


async def test_a_write_key_cannot_name_another_publisher_in_the_body(tmp_path):
    async with serving(tmp_path, publishers=PUBLISHERS) as api:
        auth, view = {"Authorization": f"Bearer {KEYS['rival-write']}"}, {"type": "view", "article": "a"}
        assert (await api.call("POST", "/v1/events", auth, json=view | {"publisher": "news"}))[0] == 403
        rule = {"kind": "block", "article": "a", "publisher": "news"}
        assert (await api.call("POST", "/v1/rules?publisher=rival", auth, json=rule))[0] == 400
        assert (await api.call("POST", "/v1/events", auth, json=view))[0] == 200
        assert list(api.service.engine.publishers) == ["rival"]


@pytest.fixture
async def page(tmp_path):
    async with serving(
        tmp_path, defaults={"origins": [ORIGIN], "read_pages": False}, publishers={"closed": {"origins": []}}
    ) as api:
        await api.send(
            *(
                {"type": "article", "article": id, "title": id, "url": f"https://127.0.0.1:9/{id}?utm_source=rss"}
                for id in "ab"
            )
        )

        async def page(route, body, publisher="news", **headers):
            headers = {"Origin": ORIGIN, **{name.replace("_", "-"): value for name, value in headers.items()}}
            return await api.call("POST", f"/page/{route}?publisher={publisher}", headers, json=body)

        page.api, page.news = api, api.service.engine.publishers["news"]
        yield page


def view(article="a", **fields):
    return {"type": "view", "article": article, **fields}


async def test_only_listed_origins_are_answered(page):
    assert (await page("recommend", {}))[0] == 200
    assert page.api.headers["Access-Control-Allow-Origin"] == ORIGIN
    assert (await page("recommend", {}, Origin="http://127.0.0.1:9.evil"))[0] == 403
    assert (await page("recommend", {}, publisher="closed"))[0] == 403


async def test_a_page_can_read_an_error(page):
    assert (await page("recommend", {}, publisher="news&cb=1"))[0] == 400
    assert page.api.headers["Access-Control-Allow-Origin"] == ORIGIN


async def test_a_page_creates_nothing_and_sets_nothing_but_its_readers_own_doings(page):
    for publisher, event in (("new", view()), ("news", view("new")), ("news", {"type": "article", "article": "a"})):
        assert (await page("events", event, publisher))[1]["accepted"] == 0
    forged = view(f"{ORIGIN}/b/", time=1, category="spam", team=7, publisher="other", previous="new", device="x")
    assert (await page("events", forged))[1]["accepted"] == 1
    assert (list(page.api.service.engine.publishers), list(page.news.catalogue)) == (["news"], ["a", "b"])
    assert (page.news.catalogue.get("b").category, len(page.news.totals.periods)) == (None, 1)
    assert not (await page.api.get("/v1/hours", by="views", scope="contest"))["hours"][-1]["total"]
    assert (await page.api.get("/healthz"))["unknown_views"] == 2


async def test_a_pages_reports_of_one_read_count_as_one(page):
    dwell = {"type": "engage", "action": "dwell", "article": "a", "seconds": 10}
    await page("events", [view(), dwell, dwell | {"continued": True}])
    assert (await page.api.get("/v1/audience"))["engaged_seconds"] == 20


async def test_a_list_for_a_page_explains_nothing(page):
    _, reply = await page("recommend", {"article": "a", "explain": True})
    assert [set(article) for article in reply["articles"]] == [{"id", "title", "url", "image", "reason"}]
    await page.api.send({"type": "article", "article": "b", "title": ""})
    assert (await page("recommend", {"article": "a"}))[1]["articles"] == []
    assert (await page("recommend", {"limit": 21}))[0] == 400


@pytest.mark.parametrize("reader", ["ann", "a" * 40, "someone.with.a.long.name@news.example", 2**80])
async def test_a_reader_id_must_be_long_and_random(page, reader):
    assert (await page("recommend", {"reader": reader}))[0] == 400
    assert (await page("events", view(reader=reader)))[1]["accepted"] == 0


async def test_privacy_control_and_crawlers(page):
    await page("events", view(reader=secrets.token_hex(16)), Sec_GPC="1")
    await page("events", view(), User_Agent="Mozilla/5.0 (compatible; Googlebot/2.1)")
    await page("events", view(), User_Agent="Mozilla/5.0 (Linux; Android 10; CUBOT X30)")
    assert (len(page.news.readers.numbers), page.news.totals.counts["views"]) == (0, 2)
    assert page.api.service.vitals.rejections["crawler"] == 1
