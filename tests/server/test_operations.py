import jsonschema
import openapi_spec_validator
import pytest
from prometheus_client.parser import text_string_to_metric_families
from support.servers import serving

from edgerec.domain.clock import wall_time
from edgerec.domain.times import MINUTE
from edgerec.server import vitals


async def metrics(api):
    families = text_string_to_metric_families(await api.get("/metrics"))
    return {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}


async def test_metrics_count_what_happened(api):
    await api.post({"article": "a"}, {"type": "article", "article": "b"}, {"article": None})
    await api.ask()
    await api.service.log.catch_up()
    values = await metrics(api)
    assert values["edgerec_events_total", "news", "view"] == 1
    assert values["edgerec_rejected_total", "missing field"] == 1
    assert values["edgerec_filler_share", "news"] == 0.5
    assert values["edgerec_http_duration_seconds_count", "GET /v1/recommend"] == 1
    assert values["edgerec_evictions_total", "reader", "news"] == 0
    assert {("edgerec_loop_lag_seconds",), ("edgerec_journal_lag_seconds",)} <= values.keys()


async def test_labels_are_bounded_and_stay_text(api):
    await api.send(*({"article": "a", "publisher": f'p{number}"\n\\'} for number in range(200)))
    views = {key[1]: value for key, value in (await metrics(api)).items() if key[-1] == "view"}
    assert (len(views), views['p0"\n\\'], views["(other)"]) == (51, 1, 150)


async def test_dead_input_is_reported_while_answers_go_on(api, monkeypatch):
    await api.send({"article": "a"})
    assert await api.get("/healthz") == {"status": "ok", "problems": [], "unknown_views": 1}
    monkeypatch.setattr(vitals, "wall_time", lambda: wall_time() + 15 * MINUTE)
    await api.send({"type": "article", "article": "from a feed"})
    assert "a" in await api.ask()
    assert (await api.get("/healthz"))["stale"] == ["news"]
    status, health = await api.call("GET", "/healthz", headers={})
    assert (status, "stale" in health["problems"][0], "news" in api.text) == (200, True, False)
    values = await metrics(api)
    assert values["edgerec_input_stale", "news"] == 1
    assert values["edgerec_seconds_since_last_event", "news"] >= 900
    await api.send({"article": "a"})
    assert not (await api.get("/v1/publishers"))["publishers"][0]["stale"]


async def test_the_openapi_description_is_valid_and_true_to_the_routes(tmp_path):
    async with serving(tmp_path, defaults={"origins": ["https://news.example"]}) as api:
        description = await api.get("/openapi.json")
        openapi_spec_validator.validate(description)
        view = {"type": "view", "publisher": "news", "article": 1, "reader": 1, "time": wall_time()}
        bodies = {"/v1/events": [view], "/v1/rules": {"kind": "pin", "article": 1}, "/page/recommend": {}}
        bodies["/page/events"] = {"type": "view", "article": 1}
        page = {"Origin": "https://news.example"}
        for path, method, operation in [(p, *each) for p, all in description["paths"].items() for each in all.items()]:
            body = bodies.get(path) if method == "post" else None
            if described := operation.get("requestBody", {}).get("content", {}).get("application/json"):
                jsonschema.validate(body, described["schema"])
            rule = next(iter(api.service.engine.publisher("news").rules.by_id), "")
            url = path.format(orp_token=api.service.tokens.orp, id=rule if "rules" in path else 1)
            required = {each["name"] for each in operation["parameters"] if each["required"] and each["in"] == "query"}
            if required:
                assert (await api.call(method, url, api.auth | page))[0] == 400
            assert ((await api.call(method, url, page))[0] == 401) == bool(operation["security"])
            status, reply = await api.call(
                method, url, api.auth | page, params=dict.fromkeys(required, "news"), json=body
            )
            assert status == 200, (path, reply)
            jsonschema.validate(
                reply, operation["responses"]["200"]["content"].get("application/json", {}).get("schema", {})
            )


async def test_the_server_reports_its_recent_rates(api):
    await api.send(*[{"article": "a"}] * 5)
    assert (await api.get("/v1/server"))["p99_ms"] is None
    await api.ask()
    server = await api.get("/v1/server")
    assert server["events_per_second"] == pytest.approx(5 * server["requests_per_second"])
    assert server["p99_ms"] > 0
