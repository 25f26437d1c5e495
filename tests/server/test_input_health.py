"""Health is about now."""

import logging

from support.servers import serving, until

from edgerec.server import input_health


async def test_refused_events_are_named_in_health_and_the_log_until_they_stop(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(input_health, "CHECK_SECONDS", 0.02)
    async with serving(tmp_path) as api:
        message = {"type": "impression", "timestamp": 1404165600000, "context": {"simple": {"27": 1, "25": 2}}}
        for _ in range(5):
            await api.orp("event_notification", message)
        (problem,) = (await api.get("/healthz"))["problems"]
        assert "refused (too old)" in problem
        assert "--clock events" in problem
        assert (await api.get("/v1/server"))["alarms"][0]["share"] == 1
        await until(lambda: any(r.levelno == logging.WARNING and r.getMessage() == problem for r in caplog.records))
        await api.send(*[{"article": "a"}] * 100)
        assert (await api.get("/healthz"))["status"] == "ok"


async def test_an_alarm_ends_with_time(tmp_path, monkeypatch):
    monkeypatch.setattr(input_health, "CHECK_SECONDS", 0.02)
    monkeypatch.setattr(input_health, "PERIOD_SECONDS", 0.3)
    async with serving(tmp_path) as api:
        await api.post(*[{}] * 5)
        assert api.service.inputs.alarms()
        await until(lambda: not api.service.inputs.alarms())


async def test_views_are_unknown_only_where_and_while_descriptions_are_missing(api):
    await api.send(*[{"article": "a"}] * 10)
    assert (await api.get("/healthz"))["status"] == "ok"
    await api.send({"type": "article", "article": "b"})
    await api.send(*[{"article": "a"}] * 10)
    assert (await api.get("/healthz"))["alarms"][0]["example"] == "'a'"
    await api.send({"type": "article", "article": "a", "seen_at": "2020-01-01"}, {"article": "a"})
    assert await api.get("/healthz") == {"status": "ok", "problems": [], "unknown_views": 10}


async def test_a_rule_that_matches_nothing_says_so(api):
    await api.send({"type": "article", "article": "a", "tags": ["World", "Sport"]})
    rules = ({"kind": "block", "category": name} for name in ("sport", "Sprot"))
    made = [(await api.call("POST", "/v1/rules?publisher=news", json=rule))[1] for rule in rules]
    assert [rule.get("warning") for rule in made] == [None, "no article has the category 'Sprot' yet"]
