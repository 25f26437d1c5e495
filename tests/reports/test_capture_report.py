import re

import pytest
from axe_playwright_python.async_playwright import Axe
from support.browser import chromium
from support.kit import T0, Site

from edgerec.domain.times import HOUR
from edgerec.reports.capture import analyse
from edgerec.reports.capture.page import render_page

TITLES = [
    "東京都心で記録的な大雨、地下鉄の複数路線が運転を見合わせ帰宅困難者が駅周辺にあふれる事態に",
    "Правительство обсуждает масштабную реформу здравоохранения после протестов врачей",
    "دانش\N{ZERO WIDTH NON-JOINER}آموزان به مدرسه بازگشتند",
    "https://news.example/" + "unbroken" * 12,
    "<img src=x onerror=alert(1)> & other <b>markup</b>",
    *(f"Story {number}" for number in range(4)),
]
_OFF_SCREEN = """[...document.querySelectorAll('body *')]
    .filter((each) => each.getBoundingClientRect().right > innerWidth).map((each) => each.outerHTML.slice(0, 80))"""


def page_of(site, by=None):
    return render_page([analyse("news", site.state, by, None)], [])


def words_of(site, by=None):
    return re.sub(r"<style>.*</style>|<[^>]*>", "", page_of(site, by), flags=re.S)


def busy(hours, **click):
    site = Site()
    for number, title in enumerate(TITLES):
        site.publish(str(number), title=title)
    for hour in range(hours):
        site.now = T0 + hour * HOUR
        for rank in range(len(TITLES)):
            article = str((rank + hour // 3) % len(TITLES))
            site.view(article, times=10 - rank)
            site.click(article, times=10 - rank, **click)
        site.show("0", "1", **click)
    return site


@pytest.mark.parametrize(("views", "clicks", "by"), [(608, 1, "views"), (608, 20, "clicks"), (0, 1, "clicks")])
def test_views_lead_where_clicks_are_few(site, views, clicks, by):
    site.view("a", times=views)
    site.click("a", times=clicks)
    assert f"of all {by}." in words_of(site)


def test_a_handful_of_clicks_is_no_finding(site):
    site.view("a", times=608)
    site.serve(reader="ann")
    site.click("a", reader="ann")
    assert "1 click from 1 request, too few to judge by" in words_of(site)
    assert "much of what follows is chance" in words_of(site, "clicks")


@pytest.mark.parametrize("team", [None, "9"])
def test_contest_terms_come_only_with_contest_traffic(team):
    site = busy(3, team=team)
    site.serve(reader="ann")
    assert bool(re.search("contest|team", words_of(site), re.I)) == bool(team)


def test_a_publisher_with_nothing_to_rank_has_a_page(site):
    site.publish("a")
    assert "0 views and 0 clicks of 1 article." in words_of(site)
    site.view("a")
    assert "no clicks to rank articles by" in words_of(site, "clicks")


async def test_the_page_fits_a_phone_shows_headlines_whole_and_passes_axe():
    html = page_of(busy(30, team="9"))
    async with chromium() as browser:
        for width in (390, 1280):
            page = await browser.new_page(viewport={"width": width, "height": 800})
            await page.set_content(html)
            await page.locator("summary").first.click()
            assert await page.evaluate("document.documentElement.scrollWidth") == width
            assert await page.evaluate(_OFF_SCREEN) == []
            for titles in (".timeline .title", ".panel bdi"):
                assert {*await page.locator(titles).all_inner_texts()} >= {*TITLES[:5]}
            assert (await Axe().run(page)).response["violations"] == []
