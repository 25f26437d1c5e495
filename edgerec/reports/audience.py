"""The audience: who is reading now, for how long, where they came from and whether they go on."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from edgerec.analytics.audience import LIVE_MINUTES, WEEK_DAYS
from edgerec.analytics.tally import leaders
from edgerec.catalogue.article import names_in
from edgerec.domain.errors import NotFound, quoted
from edgerec.domain.steps import Steps
from edgerec.domain.times import MINUTE, SECOND
from edgerec.engine.publisher import Publisher
from edgerec.kernels.audience_counts import NO_REFERRER, OWN_PAGE, Counts
from edgerec.kernels.audience_sums import SUMS, Sums
from edgerec.readers import DIRECT, INTERNAL, OTHER, site_name
from edgerec.reports.calls import MOST_ROWS, ArticleName, Count, Reply, SteppedCall
from edgerec.reports.marks import marks_of
from edgerec.reports.search import named_by

Period = Literal["live", "today", "week"]
RECENT_MINUTES = 10
# A rising article's views a minute have grown this much, and by so many standard deviations.
LEAST_GROWTH, LEAST_DEVIATIONS = 1.5, 3
# Where no `origins` are set, the site's own hosts are those of its most viewed articles.
HOSTS_FROM = 20
# In one step: rows that a kernel or NumPy takes, readers, and articles that Python takes.
_ROWS, _READERS, _ARTICLES = 4096, 16384, 512
_PLAIN_SITES = {NO_REFERRER: DIRECT, OWN_PAGE: INTERNAL}
_SUM = np.dtype([(name, np.int64) for name in SUMS])
Rows = NDArray[Any]


class AudienceArticle(Reply, kw_only=True):
    id: str
    title: str | None
    url: str | None
    section: str | None
    readers_now: int
    views: int
    engaged_seconds: float | None
    recirculation: float | None
    blocked: bool
    pinned: bool


class RisingArticle(AudienceArticle, kw_only=True):
    growth: Annotated[float, Meta(description="Views a minute in the last 10 minutes, over those in the 20 before.")]


class NamedViews(Reply):
    name: str
    views: int


class AudienceReport(Reply, kw_only=True):
    period: Period
    readers_now: Annotated[int, Meta(description="Readers who were active in the last 5 minutes.")]
    views: int
    engaged_seconds: Annotated[float | None, Meta(description="The mean of the reads that were timed.")]
    recirculation: Annotated[float | None, Meta(description="The share of views that another article followed.")]
    views_by_minute: Annotated[list[int], Meta(description="The last 30 minutes, oldest first.")]
    articles: list[AudienceArticle]
    rising: list[RisingArticle]
    sections: list[NamedViews]
    authors: list[NamedViews]
    referrers: list[NamedViews]


A = TypeVar("A", bound=AudienceArticle)


class GetAudience(SteppedCall[AudienceReport], frozen=True, kw_only=True):
    """Readers now, views, engaged time and recirculation, for the site or for one article."""

    ROUTE = "GET /v1/audience"
    period: Period = "today"
    limit: Count = 20
    article: ArticleName | None = None

    def steps(self, publisher: Publisher, now: int) -> Steps[AudienceReport]:
        catalogue, limit = publisher.catalogue, min(self.limit, MOST_ROWS)
        only = named_by(catalogue, self.article) if self.article else 0
        if self.article and not only:
            raise NotFound(f"there is no article {quoted(self.article)}")
        sums = Sums(catalogue.columns, catalogue.columns.keys[only])
        by_minute = yield from _add_up(sums, publisher, self.period, now)
        rows = np.frombuffer(sums.cells, _SUM, sums.size)
        total = yield from _total(rows)
        order = ("readers", "views") if self.period == "live" else ("views", "readers")
        listed = yield from _leading(rows[1:], order, limit)
        if only and not len(listed):
            listed = np.zeros(1, _SUM)
            listed["article"] = only
        rising = yield from _rising(rows[1:], limit)
        sections, authors = yield from _by_section_and_author(publisher, rows[1:])
        own_sites = _own_sites(publisher, (yield from _leading(rows[1:], ("views", "readers"), HOSTS_FROM)))
        referrers = yield from _by_referrer(publisher, sums.sites, own_sites)
        return AudienceReport(
            period=self.period,
            **_figures(total),
            views_by_minute=by_minute,
            articles=(yield from _articles(AudienceArticle, publisher, listed, now)),
            rising=(yield from _articles(RisingArticle, publisher, rising, now)),
            sections=(yield from _most_viewed(sections, limit)),
            authors=(yield from _most_viewed(authors, limit)),
            referrers=(yield from _most_viewed(referrers, limit)),
        )


def _runs(first: int, end: int, length: int) -> Iterator[tuple[int, int]]:
    return ((start, min(start + length, end)) for start in range(first, end, length))


def _add_up(sums: Sums, publisher: Publisher, period: Period, now: int) -> Steps[list[int]]:
    """Returns the views of each live minute."""
    audience, readers, none = publisher.audience, publisher.readers, Counts()
    minutes = [audience.minutes.counts.get(now // MINUTE - age, none) for age in range(LIVE_MINUTES)]
    days = [audience.days.counts.get(audience.day_of(now) - age, none) for age in range(WEEK_DAYS)]
    for counts in {"live": minutes, "today": days[:1], "week": days}[period]:
        for run in _runs(1, counts.size, _ROWS):
            sums.add_counts(counts, *run)
            yield
    by_minute = [0] * LIVE_MINUTES
    for age, counts in enumerate(minutes):
        for run in _runs(1, counts.size, _ROWS):
            by_minute[-1 - age] += sums.add_minute(counts, *run, age < RECENT_MINUTES)
            yield
    for run in _runs(1, len(readers.ids), _READERS):
        sums.add_readers(readers.columns, *run, now)
        yield
    for run in _runs(0, audience.anonymous.size, _ROWS):
        sums.add_anonymous(audience.anonymous, *run, now)
        yield
    return by_minute


def _total(rows: Rows) -> Steps[Rows]:
    """Also caps each row's onward views: one view may lead to several tabs, or be from before the period."""
    total = np.zeros((), _SUM)
    for first, end in _runs(0, len(rows), _ROWS):
        run = rows[first:end]
        run["onward"] = np.minimum(run["onward"], run["traced"])
        for name in SUMS:
            total[name] += run[name].sum()
        yield
    return total


def _leading(rows: Rows, order: tuple[str, str], limit: int) -> Steps[Rows]:
    """The rows with most of the first sum, then of the second. Equal ones go by the article's number."""
    (major, minor), best = order, rows[:0]
    for first, end in _runs(0, len(rows), _ROWS):
        run = rows[first:end]
        least = np.sort(np.concatenate([best[major], run[major]]))[-limit:][0]
        best = np.concatenate([best, run[(run[major] >= least) & (run[major] + run[minor] > 0)]])
        best = best[np.lexsort((best["article"], -best[minor], -best[major]))[:limit]]
        yield
    return best


def _growth(rows: Rows) -> Any:
    return rows["recent"] / np.maximum(rows["earlier"], 1) * (LIVE_MINUTES - RECENT_MINUTES) / RECENT_MINUTES


def _deviations(rows: Rows) -> Any:
    """The binomial z-score of the recent minutes' share of the views, against a steady rate."""
    views, share = np.maximum(rows["recent"] + rows["earlier"], 1), RECENT_MINUTES / LIVE_MINUTES
    return (rows["recent"] - views * share) / np.sqrt(views * share * (1 - share))


def _rising(rows: Rows, limit: int) -> Steps[Rows]:
    best = rows[:0]
    for first, end in _runs(0, len(rows), _ROWS):
        run = rows[first:end]
        best = np.concatenate([best, run[(_growth(run) >= LEAST_GROWTH) & (_deviations(run) >= LEAST_DEVIATIONS)]])
        best = best[np.lexsort((best["article"], -_deviations(best)))[:limit]]
        yield
    return best


def _by_section_and_author(publisher: Publisher, rows: Rows) -> Steps[tuple[dict[str, int], dict[str, int]]]:
    """By what the catalogue says now, so a description counts for the views that came before it."""
    descriptions, sections, by_lines = publisher.catalogue.descriptions, dict[str, int](), dict[str, int]()
    for first, end in _runs(0, len(rows), _ARTICLES):
        for article, views in zip(rows["article"][first:end].tolist(), rows["views"][first:end].tolist(), strict=True):
            known = descriptions[article]
            if section := known.category:
                sections[section] = sections.get(section, 0) + views
            if by_line := known.author:
                by_lines[by_line] = by_lines.get(by_line, 0) + views
        yield
    authors = dict[str, int]()
    for by_line, views in by_lines.items():
        for author in set(map(str.strip, names_in(by_line))) - {""}:
            authors[author] = authors.get(author, 0) + views
        yield
    return sections, authors


def _by_referrer(publisher: Publisher, by_key: dict[int, int], own_sites: set[str]) -> Steps[dict[str, int]]:
    by_name = dict[str, int]()
    for key, views in by_key.items():
        name = _PLAIN_SITES.get(key) or publisher.audience.sites.get(key)
        if name is None:
            host = publisher.readers.sites.get(key)
            name = OTHER if host is None else site_name(host)
        name = INTERNAL if name in own_sites else name
        by_name[name] = by_name.get(name, 0) + views
        yield
    return by_name


def _own_sites(publisher: Publisher, most_viewed: Rows) -> set[str]:
    catalogue = publisher.catalogue
    addresses: Iterable[str] = [origin for origin in publisher.settings.origins if "//" in origin] or (
        catalogue.descriptions[article].url or catalogue.ids[article] for article in most_viewed["article"].tolist()
    )
    return {site_name(address) for address in addresses if "//" in address}


def _figures(row: Rows) -> dict[str, Any]:
    sums = dict(zip(SUMS, row.item(), strict=True))
    return {
        "readers_now": sums["readers"],
        "views": sums["views"],
        "engaged_seconds": round(sums["milliseconds"] / SECOND / sums["reads"], 1) if sums["reads"] else None,
        "recirculation": round(sums["onward"] / sums["traced"], 4) if sums["traced"] else None,
    }


def _articles(kind: type[A], publisher: Publisher, rows: Rows, now: int) -> Steps[list[A]]:
    catalogue, listed = publisher.catalogue, []
    for row in rows:
        # It may have been merged or evicted between two steps.
        if catalogue.columns.held.has(article := int(row["article"])):
            known, fields = catalogue.descriptions[article], _figures(row) | marks_of(publisher, article, now)._asdict()
            if kind is RisingArticle:
                fields["growth"] = round(float(_growth(row)), 2)
            listed.append(
                kind(
                    id=catalogue.ids[article],
                    title=known.title or None,
                    url=known.url,
                    section=known.category,
                    **fields,
                )
            )
        yield
    return listed


def _most_viewed(by_name: dict[str, int], limit: int) -> Steps[list[NamedViews]]:
    best, items = list[tuple[str, int]](), iter(by_name.items())
    while run := dict(islice(items, _ARTICLES)):
        best = leaders(dict(best) | run, limit)
        yield
    return [NamedViews(name, views) for name, views in best if views]
