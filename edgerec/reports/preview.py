"""Each box as a new reader would get it now. Nothing is counted or journalled for it."""

import dataclasses
from collections.abc import Mapping
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec.structs import replace

from edgerec.analytics.contest import OTHER
from edgerec.domain.requests import Offer, Request
from edgerec.domain.steps import Steps
from edgerec.engine.publisher import Publisher
from edgerec.kernels.articles import Mask
from edgerec.recommend import Sources, fill_page
from edgerec.recommend.why import explain
from edgerec.reports.calls import Headline, PublisherCall, Reply, title_of
from edgerec.reports.rules import RuleRow, rule_row

# A box comes last, after those above it on its page. One that is on an article's page has `ON_AN_ARTICLE`.
Layout = tuple[Request, ...]
ON_AN_ARTICLE = "?"


class BoxPreview(Reply, kw_only=True):
    widget: str | None
    strategy: str
    # Otherwise the site last asked for it on a page that is no article, such as its front page.
    is_on_an_article: bool
    articles: list[Offer]
    # Of the article that the call is `about`.
    is_shown: bool | None = None
    why: str | None = None


class Preview(Reply):
    # The article on whose page the boxes are.
    page: Headline | None
    boxes: list[BoxPreview]
    # Those on the article that the call is `about`, its category or its labels.
    rules: list[RuleRow]


class GetPreview(PublisherCall[Preview], frozen=True, kw_only=True):
    """Each box as the site last asked for it, filled for a new reader of `article` or of the most read one."""

    ROUTE = "GET /v1/preview"
    article: str | None = None
    about: str | None = None
    # For the times in `why`. One that is not known here gives the publisher's.
    timezone: str | None = None

    def steps(self, publisher: Publisher, layouts: Mapping[str | None, Layout], now: int) -> Steps[Preview]:
        catalogue = publisher.catalogue
        about = self.about and catalogue.identify(self.about)
        most_read = [catalogue.ids[each] for each, _ in publisher.features.popularity.votes.top(Mask(), 2, now)]
        page = catalogue.identify(self.article) if self.article else next((id for id in most_read if id != about), None)
        preview = Preview(Headline(id=page, title=title_of(publisher, page)) if page else None, [], [])
        for layout in _every_layout(publisher, layouts):
            yield
            requests = [replace(each, article=each.article and page, is_public=True) for each in layout]
            *above, own = fill_page(publisher.sources, requests, now)
            box = BoxPreview(
                widget=layout[-1].widget,
                strategy=own.strategy,
                is_on_an_article=bool(layout[-1].article),
                articles=own.offers,
            )
            preview.boxes.append(box)
            if about:
                yield
                taken = tuple(id for answer in above for id in answer.ids)
                verdict = explain(
                    _in_zone(publisher.sources, self.timezone), about, replace(requests[-1], exclude=taken), now
                )
                preview.rules = [rule_row(rule, publisher.zone, now) for rule in verdict.rules]
                box.is_shown, box.why = verdict.is_shown, verdict.words
                if about in taken:
                    box.why = "It is not shown here, as a box higher on the page already has it."
                elif (given := layout[-1].articles) and about not in map(catalogue.identify, given):
                    box.why = "It is not shown: this list is chosen by your editors, and it is not among them."
        return preview


def _in_zone(sources: Sources, timezone: str | None) -> Sources:
    try:
        ZoneInfo(timezone or "")
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return sources
    return dataclasses.replace(sources, settings=replace(sources.settings, timezone=timezone))


def _every_layout(publisher: Publisher, layouts: Mapping[str | None, Layout]) -> list[Layout]:
    """The most asked for first. A box that has not been asked for since the server started gets the defaults."""
    asked = {name or None: score.lists for name, score in publisher.contest.widgets.items() if score.lists}
    asked.pop(OTHER, None)
    names = sorted({*asked, *layouts} or {None}, key=lambda name: (-asked.get(name, 0), name or ""))
    return [layouts.get(name) or (Request(widget=name, article=ON_AN_ARTICLE),) for name in names]
