"""Finding rules, and what a new one is said to clash with."""


async def add(api, **rule):
    return (await api.call("POST", "/v1/rules?publisher=news", json=rule))[1]


async def test_rules_are_found_by_article_section_editor_or_note_however_old(api):
    await api.send({"type": "article", "article": "a", "url": "https://news.example/a"})
    await add(api, kind="block", article="a", author="Ada", id="known")
    await add(api, kind="block", article="https://news.example/soon", id="unknown")
    await add(api, kind="bury", category="Sport", note="Court order", id="section")
    await add(api, kind="bury", article="newest")
    queries = {"http://www.news.example/a/": "known", "https://news.example/soon?utm_source=x": "unknown"}
    for query, id in (queries | {"sport": "section", "court": "section", "ada": "known"}).items():
        found = await api.get("/v1/rules", q=query, last=1)
        assert ([rule["id"] for rule in found["rules"]], found["count"], len(found["history"])) == ([id], 1, 1)


async def test_a_pin_is_said_to_be_blocked_or_to_take_anothers_slot(api):
    await api.send(*({"type": "article", "article": id, "title": id.upper()} for id in "abc"))
    await add(api, kind="block", article="c")
    assert "warning" not in await add(api, kind="pin", article="a")
    assert "warning" not in await add(api, kind="boost", article="b")
    assert (await add(api, kind="pin", article="b"))["warning"] == "it takes the slot of “A”"
    assert "is blocked" in (await add(api, kind="pin", article="c", slot=2))["warning"]
