"""Every route reads its parameters alike."""

import pytest
from yarl import URL


@pytest.mark.parametrize("query", ["exclude=a&exclude=b", "exclude=a,b", "category=sport&limit=2", "limit=1&tag="])
async def test_why_explains_the_request_that_recommend_answers(api, query):
    for views, (id, category) in enumerate({"d": "sport", "c": "sport", "b": "art", "a": "art"}.items(), start=1):
        await api.send(*[{"article": id, "category": category}] * views)
    query = f"publisher=news&strategy=popular&{query}"
    listed = [each["id"] for each in (await api.call("GET", f"/v1/recommend?{query}"))[1]["articles"]]
    ranks = {id: (await api.call("GET", f"/v1/why/{id}?{query}"))[1]["rank"] for id in "abcd"}
    assert 0 < len(listed) < 4
    assert [ranks[id] for id in listed] == list(range(1, len(listed) + 1))
    assert all(rank is None or rank > len(listed) for id, rank in ranks.items() if id not in listed)


async def test_a_null_publisher_is_absent(api):
    event, rule = {"type": "view", "article": "a"}, {"kind": "pin", "article": "a"}
    for path, body in (("/v1/events", event), ("/v1/rules", rule)):
        assert (await api.call("POST", f"{path}?publisher=news", json=body | {"publisher": None}))[0] == 200
    assert await api.ask() == ["a"]


@pytest.mark.parametrize(
    ("method", "address", "nearest"),
    [
        ("GET", "/v1/recommend?limt=3", "`limit`"),
        ("GET", "/v1/recommend?offset=3", "takes publisher, reader"),
        ("GET", "/v1/recommend?seed=3", "takes publisher, reader"),
        ("GET", "/v1/why/a?Reader=ann", "`reader`"),
        ("GET", "/v1/hours?scop=all", "`scope`"),
        ("GET", "/v1/publishers?x=1", "takes none"),
        ("DELETE", "/v1/readers/ann?wiat=true", "`wait`"),
    ],
)
async def test_an_unknown_parameter_is_refused_with_the_nearest(api, method, address, nearest):
    status, reply = await api.call(method, f"{address}&publisher=news")
    assert status == 400
    assert nearest in reply["error"]


@pytest.mark.parametrize("path", ["/v1/recommend", "/v1/stats", "/v1/server"])
async def test_a_parameter_that_starts_with_an_underscore_is_the_senders_own(api, path):
    assert (await api.call("GET", f"{path}?publisher=news&_=1700000000&_trace=x"))[0] == 200


async def test_a_probe_may_add_any_parameter(api):
    assert (await api.call("GET", "/healthz?probe=lb-1"))[0] == 200


async def test_a_long_address_can_be_asked_about(api):
    address = f"https://news.example/{'long-' * 150}"
    await api.send({"type": "article", "article": "a", "url": address})
    path = URL.build(path="/v1/why/").joinpath(address.replace("/", "%2F"), encoded=True)
    async with api.session.get(URL(f"{api.url}{path}?publisher=news", encoded=True), headers=api.auth) as response:
        assert (await response.json())["article"] == "a"
