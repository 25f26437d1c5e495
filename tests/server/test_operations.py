import pytest
from prometheus_client.parser import text_string_to_metric_families
from support.servers import until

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


async def test_the_server_reports_its_recent_rates(api):
    await api.send(*[{"article": "a"}] * 5)
    assert (await api.get("/v1/server"))["p99_ms"] is None
    await api.ask()
    server = await api.get("/v1/server")
    assert server["events_per_second"] == pytest.approx(5 * server["requests_per_second"])
    assert server["p99_ms"] > 0


async def test_the_last_seconds_are_kept_one_by_one(api, monkeypatch):
    monkeypatch.setattr(vitals, "SAMPLE_SECONDS", 0.02)
    await api.send({"article": "a"})
    await api.ask()
    samples = api.service.vitals.history
    await until(lambda: len(samples) > 2 and any(each.requests for each in samples))
    history = (await api.get("/v1/server", seconds=300))["history"]
    assert [second["p99_ms"] is not None for second in history].count(True) == 1
    assert any(second["events"] for second in history) and any(second["cpu"] for second in history)
    assert all(second["memory_bytes"] > 2**24 for second in history)
    assert len((await api.get("/v1/server", seconds=2))["history"]) == 2
    assert "history" not in await api.get("/v1/server")
