"""The simulated newspaper as a small web site, with live boxes, for the demo."""

from html import escape

from aiohttp import web
from msgspec.structs import replace

from edgerec.domain.events import AnyEvent, ArticleUpdate, Served
from edgerec.offline.fold import OnRefusal
from edgerec.offline.simulation.world import PUBLISHER, READ_NEXT, World
from edgerec.offline.targets import Target
from edgerec.reports.stats import StatsReport

ON_THE_FRONT_PAGE = 10
BYLINES = ("Newsroom staff", "Wire service", "Correspondents", "Night desk")
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="{server}/widget.css">
<style>
:root {{ color-scheme: light dark; }}
body {{ font: 18px/1.5 Georgia, serif; max-width: 62rem; margin: 0 auto; padding: 1rem; }}
a {{ color: inherit; text-decoration: none; }}
a:hover {{ text-decoration: underline; }}
h1 {{ line-height: 1.15; margin: 0.25em 0; }}
header {{ border-bottom: 3px double; margin-bottom: 1.5rem; padding-bottom: 0.5rem; text-align: center; }}
header > a {{ font-size: 2rem; font-weight: bold; }}
header small {{ display: block; }}
small, .edgerec {{ font-family: system-ui, sans-serif; }}
.columns {{ display: flex; flex-wrap: wrap; gap: 0 3rem; }}
main {{ flex: 2 1 30rem; }}
aside {{ flex: 1 1 16rem; }}
.front {{ list-style: none; padding: 0; }}
.front li {{ border-top: 1px solid #8884; padding: 0.6rem 0; }}
.front a {{ display: block; font-size: 1.2rem; font-weight: bold; }}
</style>
<header><a href="/">The Simulated News</a><small>Made-up stories, with live boxes</small></header>
<script src="{server}/widget.js" data-publisher="{publisher}" data-limit="0" data-article="{article}"
  data-consent="true" async></script>
<div class="columns"><main>{main}</main>
<aside><div data-edgerec data-widget="most-read" data-heading="Most read" data-strategy="most-read"></div></aside>
</div>
</html>"""
_ARTICLE = """<article><small>{topic} · {byline}</small><h1>{title}</h1>
<p>This story is simulated, but your view of it is counted. Open a few more, and the box below follows what you read.
Block or pin an article on the desk, and the boxes obey on the next page that you open.</p></article>
<div data-edgerec data-widget="{widget}"></div>"""


def site(world: World, server_url: str) -> web.Application:
    def page(title: str, main: str, article: str = "") -> web.Response:
        text = _PAGE.format(title=escape(title), main=main, article=article, server=server_url, publisher=PUBLISHER)
        return web.Response(text=text, content_type="text/html")

    async def front_page(request: web.Request) -> web.Response:
        items = "".join(
            f'<li data-id="{story.id}"><small>{story.topic}</small><a href="/{story.id}">{escape(story.title)}</a></li>'
            for story in list(world.stories.values())[: -ON_THE_FRONT_PAGE - 1 : -1]
        )
        listed = f'<ol class="front" data-edgerec data-rank data-widget="latest">{items}</ol>'
        return page("The Simulated News", f"<h1>The latest, in order for you</h1>{listed}")

    async def article_page(request: web.Request) -> web.Response:
        if not (story := world.stories.get(request.match_info["id"])):
            raise web.HTTPNotFound
        main = _ARTICLE.format(topic=story.topic, byline=_byline(story.id), title=escape(story.title), widget=READ_NEXT)
        return page(story.title, main, story.id)

    app = web.Application()
    app.add_routes([web.get("/", front_page), web.get("/{id}", article_page)])
    return app


class OnSite:
    """A target to which each article comes with its address on the site."""

    def __init__(self, target: Target, origin: str) -> None:
        self._target, self._origin = target, origin

    async def stats(self, publisher: str) -> StatsReport:
        return await self._target.stats(publisher)

    async def send(self, events: list[AnyEvent], on_refusal: OnRefusal) -> None:
        await self._target.send(list(map(self._published, events)), on_refusal)

    async def ask(self, served: Served) -> Served:
        return await self._target.ask(served)

    def _published(self, event: AnyEvent) -> AnyEvent:
        if not isinstance(event, ArticleUpdate):
            return event
        return replace(event, url=f"{self._origin}/{event.article}", author=_byline(event.article))


def _byline(article_id: str) -> str:
    return BYLINES[int(article_id) % len(BYLINES)]
