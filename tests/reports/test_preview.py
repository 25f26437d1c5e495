"""Each box as a new reader would get it."""

BOXES = [{"widget": "top", "strategy": "popular", "limit": 2}, {"widget": "more", "strategy": "popular", "limit": 3}]


async def test_boxes_are_filled_as_on_their_page_for_nobody_and_count_for_nothing(api):
    await api.send(*({"article": f"a{n}", "reader": f"r{n}-{k}"} for n in range(9) for k in range(9 - n)))
    page = {"publisher": "news", "reader": "r1-0", "article": "a8", "exclude": ["a2"], "boxes": BOXES}
    await api.call("POST", "/v1/page", json=page)
    given = {"publisher": "news", "widget": "front", "strategy": "popular", "articles": ["a7", "a0"]}
    await api.call("POST", "/v1/rank", json=given)

    preview = await api.get("/v1/preview", about="a1")
    boxes = {box["widget"]: box for box in preview["boxes"]}
    lists = {name: [offer["id"] for offer in box["articles"]] for name, box in boxes.items()}
    assert preview["page"] == {"id": "a0"}
    assert lists == {"top": ["a1", "a2"], "more": ["a3", "a4", "a5"], "front": ["a0", "a7"]}
    assert (boxes["top"]["is_on_an_article"], boxes["front"]["is_on_an_article"]) == (True, False)
    assert [boxes[name]["is_shown"] for name in ("top", "more", "front")] == [True, False, False]
    assert ("higher on the page" in boxes["more"]["why"], "by your editors" in boxes["front"]["why"]) == (True, True)
    assert (await api.get("/v1/stats"))["requests"] == 3


async def test_it_follows_a_box_that_changes_and_holds_a_bounded_number(api):
    await api.send(*({"article": f"a{n}"} for n in range(9)))
    for limit in (2, 4):
        await api.ask(widget="side", limit=limit)
        assert len((await api.get("/v1/preview"))["boxes"][0]["articles"]) == limit
    for number in range(60):
        await api.ask(widget=f"made up {number}")
    assert len(api.service.layouts.noted) == api.service.config.defaults.max_widgets


async def test_its_times_are_in_the_zone_that_is_asked_for_or_else_the_publishers(api):
    await api.send({"article": "a"}, {"article": "b"})
    await api.call(
        "POST", "/v1/rules?publisher=news", json={"kind": "block", "article": "a", "end": "2099-01-01T09:00Z"}
    )
    for timezone, hour in [("Asia/Tokyo", "18:00"), ("Nowhere/Else", "09:00"), ("../x", "09:00")]:
        assert f"until {hour}" in (await api.get("/v1/preview", about="a", timezone=timezone))["boxes"][0]["why"]
