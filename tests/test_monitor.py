from edgerec.client import Client
from edgerec_tui.app import Monitor


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def test_traffic_without_clicks_shows_views_and_a_dash(api):
    await api.send({"type": "article", "article": "a", "title": "[red]Flood"}, {"article": "a"})
    async with Client(api.url, api.token) as client, Monitor(client).run_test() as pilot:
        await pilot.pause()
        text = screen_text(pilot.app)
    assert "showing views" in text
    assert "CTR \N{EN DASH}" in text
    assert "[red]Flood" in text
