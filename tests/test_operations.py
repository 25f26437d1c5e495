import re

import jsonschema
import openapi_spec_validator
import pytest
from prometheus_client.parser import text_string_to_metric_families

from edgerec.clock import wall_time
from edgerec.server import vitals
from edgerec.times import MINUTE


async def metrics(api):
    families = text_string_to_metric_families(await api.get("/metrics"))
    return {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}


async def test_metrics_count_what_happened(api):
    await api.post({"article": "a"}, {"type": "article", "article": "b"}, {"article": None})
    await api.ask()
    await api.service.recorder.catch_up()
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
    assert await api.get("/healthz") == {"status": "ok", "problems": []}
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


async def test_the_openapi_description_is_valid_and_true_to_the_routes(api):
    description = await api.get("/openapi.json")
    openapi_spec_validator.validate(description)
    bodies = {"/v1/events": [{"type": "view", "publisher": "news", "article": 1, "reader": 1, "time": wall_time()}]}
    examples = {"publisher": "news", "orp_token": api.service.tokens.orp, "id": "1", "article": "1"}
    for path, operations in description["paths"].items():
        for method, operation in operations.items():
            if body := bodies.get(path) if method == "post" else None:
                jsonschema.validate(body, operation["requestBody"]["content"]["application/json"]["schema"])
            required = [
                entry["name"] for entry in operation["parameters"] if entry["required"] and entry["in"] == "query"
            ]
            url = re.sub(r"{(\w+)}", lambda name: examples[name[1]], path)
            status, reply = await api.call(method, url, params={name: examples[name] for name in required}, json=body)
            assert status == 200, (path, reply)
            schema = operation["responses"]["200"]["content"].get("application/json", {}).get("schema", {})
            jsonschema.validate(reply, schema)
            if required:
                assert (await api.call(method, url))[0] == 400
            assert ((await api.call(method, url, headers={}))[0] == 401) == bool(operation["security"])


async def test_the_server_reports_its_recent_rates(api):
    await api.send(*[{"article": "a"}] * 5)
    assert (await api.get("/v1/server"))["p99_ms"] is None
    await api.ask()
    server = await api.get("/v1/server")
    assert server["events_per_second"] == pytest.approx(5 * server["requests_per_second"])
    assert server["p99_ms"] > 0
