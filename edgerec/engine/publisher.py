"""All the state of one publisher, and how each kind of event changes it.

Analytics count every event. Rankings count a reader's repeats of an article once an hour.
"""

from collections import OrderedDict, deque
from itertools import chain
from zoneinfo import ZoneInfo

from edgerec.analytics.ages import AgeTable
from edgerec.analytics.contest import Contest
from edgerec.analytics.hours import MEASURES, SCOPES, Hours, Measure, series_name
from edgerec.analytics.totals import Totals
from edgerec.config import Experiment, PublisherSettings
from edgerec.engine.catalogue import Catalogue
from edgerec.engine.experiments import Experiments
from edgerec.engine.readers import Readers
from edgerec.engine.rules import Rules
from edgerec.engine.shared_lists import SharedLists
from edgerec.events import (
    AnyEvent,
    ArticleUpdate,
    Click,
    Credit,
    Engage,
    Erasure,
    Interest,
    RuleChange,
    Served,
    ServedCounts,
    Shown,
    View,
    reader_hash,
)
from edgerec.signals.article import Article
from edgerec.signals.board import Signals
from edgerec.signals.reader import Reader
from edgerec.signals.situation import Situation, referrer_site, situation_of
from edgerec.signals.votes import vote_weight
from edgerec.state import Kept, Stateful
from edgerec.times import MINUTE

SWEEP_EVERY = MINUTE
SORTED_ON_DEMAND = 1000
ERASURES_REMEMBERED = 100_000
_SERIES = {measure: [series_name(measure, scope) for scope in SCOPES] for measure in MEASURES}


class Publisher(Stateful):
    # The time of the newest event, requests aside.
    now: Kept[int]
    # No event has yet said what time it is.
    is_provisional: Kept[bool]
    swept_at: Kept[int]
    event_ids: Kept[OrderedDict[str, None]]
    catalogue: Kept[Catalogue]
    readers: Kept[Readers]
    signals: Kept[Signals]
    totals: Kept[Totals]
    hours: Kept[Hours]
    ages: Kept[AgeTable]
    contest: Kept[Contest]
    rules: Kept[Rules]
    # How many readers have been erased, and the latest ones' hashes, for scrubbing the disk.
    erased: Kept[int]
    erasures: Kept[deque[str]]
    experiments: Kept[Experiments]

    def __init__(self, settings: PublisherSettings, experiments: dict[str, Experiment], analytics_only: bool) -> None:
        self.settings = settings
        self._analytics_only = analytics_only
        self.zone = ZoneInfo(settings.timezone)
        self.now = self.swept_at = 0
        self.is_provisional = True
        self.event_ids = OrderedDict()
        self.catalogue = Catalogue(settings)
        self.readers = Readers(settings)
        self.signals = Signals(settings, self.catalogue.articles, self.catalogue.category_of)
        self.totals = Totals()
        self.hours = Hours(self.zone, settings.analytics_for)
        self.ages = AgeTable()
        self.rules = Rules()
        self.shared_lists = SharedLists()
        self.erased, self.erasures = 0, deque(maxlen=ERASURES_REMEMBERED)
        # A hint that spares an erasure the search for its hash. It changes no outcome.
        self.about_to_erase: set[str] = set()
        self.contest = Contest(settings)
        self.experiments = Experiments(experiments, settings)

    def apply(self, event: AnyEvent) -> None:
        if event.event_id is not None and self._is_duplicate(event.event_id):
            self.totals.counts["duplicates"] += 1
            return
        match event:
            case Served():
                self._on_served(event)
            # Only these say what time it is on the site.
            case View() | Shown() | Click() | Engage() | ArticleUpdate() | Interest():
                self._on_input(event)
            case ServedCounts():
                self._on_served_counts(event)
            case Credit():
                self.contest.on_credit(event)
                if event.arm:
                    self.experiments.on_click(event.reader, event.arm)
            case RuleChange():
                self.shared_lists.clear()
                self.rules.apply(event)
            case Erasure():
                self._on_erasure(event)

    def _on_input(self, event: View | Shown | Click | Engage | ArticleUpdate | Interest) -> None:
        self.shared_lists.clear()
        if self.is_provisional and not (isinstance(event, ArticleUpdate) and event.is_provisional):
            self._start_clock(event.time)
        if event.time > self.now:
            self.now = event.time
        match event:
            case View():
                self._on_view(event)
            case Shown():
                self._on_shown(event)
            case Click():
                self._on_click(event)
            case Engage():
                self._on_engage(event)
            case ArticleUpdate():
                self._on_article(event)
            case Interest():
                self._on_interest(event)
        if len(self.catalogue.articles) > self.settings.max_articles:
            for article in self.catalogue.evict_surplus(spared=self.rules.pinned):
                self.signals.on_eviction(article)
        if self.now - self.swept_at >= SWEEP_EVERY:
            self._sweep()

    def settle(self) -> None:
        self.signals.settle()
        # A large catalogue is too much to sort at the first lookup.
        if self.catalogue.births.is_in_use or len(self.catalogue.births) > SORTED_ON_DEMAND:
            self.catalogue.births.settle()

    def evictions(self) -> dict[str, int]:
        """How many things have been forgotten to stay within a bound, by kind."""
        keys = self.signals.blend.associations.evictions
        contexts = {kind: keys.get(kind, 0) for kind in ("category", "region", "referrer", "device")}
        return {
            "article": self.catalogue.evictions,
            "reader": self.readers.evictions,
            **contexts,
            "widget": self.signals.promotion.exposure.overflow,
        }

    def _is_duplicate(self, event_id: str) -> bool:
        if event_id in self.event_ids:
            return True
        self.event_ids[event_id] = None
        while len(self.event_ids) > self.settings.max_event_ids:
            self.event_ids.popitem(last=False)
        return False

    def _start_clock(self, time: int) -> None:
        """A catalogue loaded today, ahead of an old capture, takes the date of the capture's first event."""
        self.is_provisional = False
        if time < self.now:
            self.now = self.swept_at = time
            self.catalogue.backdate(time)

    def _sweep(self) -> None:
        self.swept_at = self.now
        self.catalogue.sweep(self.now)
        self.readers.sweep(self.now)
        self.rules.sweep(self.now)

    def _on_view(self, view: View) -> None:
        time = view.time
        article = self.catalogue.see(view.article, time)
        if view.category is not None and (article.category is None or article.category_is_guessed):
            self.catalogue.categorise(article, view.category)
            self.signals.on_description(article, None, view.vector)
        elif view.vector and article.id not in self.signals.content.library.analyses:
            self.signals.on_description(article, None, view.vector)
        self._tally("views", article, view)
        if article.published_at is None:
            self.totals.counts["undated_views" if article.described_at else "unknown_views"] += 1
        if self.experiments.participants:
            self.experiments.on_view(view)
        if self._analytics_only:
            return

        reader = None if view.reader is None else self.readers.see(view.reader, time)
        before = self._situation_before(view, reader)
        weight = 1.0
        if reader:
            reader.open_page(article.id, time, view.referrer and referrer_site(view.referrer))
            if not reader.record(article.id, time, self.settings.history_length):
                return
            weight = vote_weight(reader, time, self.settings.bot_reads)
        article.views += 1
        if self._may_rank(article, time):
            self.signals.on_view(article, view.reader, before, weight)

    def _situation_before(self, view: View, reader: Reader | None) -> Situation:
        """Where the reader stood when they chose this article."""
        page = view.previous or (reader.page_before(view.time) if reader else None)
        if page == view.article:
            page = None
        category = self.catalogue.category_of(page) if page else None
        return situation_of(reader, page, view.time, category, view.device, view.region, None)

    def _on_click(self, click: Click) -> None:
        article = self.catalogue.see(click.article, click.time)
        self._tally("clicks", article, click)
        if arm := self.contest.on_click(click):
            self.experiments.on_click(click.reader, arm)
        if not self._is_first(click, "click", article):
            return
        if self._may_rank(article, click.time):
            reader = self.readers.by_id.get(click.reader or "")
            page = click.previous or (reader.page_before(click.time) if reader else None)
            category = self.catalogue.category_of(page) if page else None
            self.signals.on_click(click, situation_of(reader, page, click.time, category, click.device))
        # Its showings count at any age, so its clicks must.
        self.signals.promotion.on_click(click)

    def _on_engage(self, engage: Engage) -> None:
        article = self.catalogue.see(engage.article, engage.time)
        self.totals.add_traffic("engagements", engage.time)
        if self._is_first(engage, engage.action, article) and self._may_rank(article, engage.time):
            reader = self.readers.by_id.get(engage.reader or "")
            article.shares += engage.action == "share"
            weight: float = getattr(self.settings, f"{engage.action}_weight")
            if reader:
                weight *= vote_weight(reader, engage.time, self.settings.bot_reads)
            self.signals.on_engage(article, situation_of(reader, None, engage.time), weight)

    def _on_shown(self, shown: Shown) -> None:
        for article_id in shown.articles:
            self.catalogue.see(article_id, shown.time)
        self.totals.add_traffic("shown", shown.time)
        self.contest.on_shown(shown)
        if not self._analytics_only:
            self.signals.on_shown(shown)

    def _on_article(self, update: ArticleUpdate) -> None:
        self.totals.counts["article_updates"] += 1
        article = self.catalogue.describe(update)
        self.rules.identify(article, self.catalogue)
        self.signals.on_description(article, update.text if update.time == article.described_at else None, None)
        if article.labels and self._may_rank(article, update.time):
            self.signals.blend.activate([article.id])

    def _on_interest(self, interest: Interest) -> None:
        self.totals.counts["interests"] += 1
        if interest.reader is not None:
            self.readers.see(interest.reader, interest.time).set_interest(interest.tag.casefold(), interest.weight)

    def _on_served(self, served: Served) -> None:
        self.totals.add_answers(1, len(served.articles), served.filler)
        if served.strategy:
            self.contest.on_served(served, served.strategy)
        if served.arm:
            self.experiments.on_served(served.arm, served.request.reader, served.request.article, served.time)

    def _on_served_counts(self, counts: ServedCounts) -> None:
        self.totals.add_answers(sum(counts.strategies.values()), counts.slots, counts.filler)
        for strategy, count in counts.strategies.items():
            self.contest.count_lists(strategy, count)
        for request in counts.in_arms:
            self.experiments.on_served(*request)

    def _on_erasure(self, erasure: Erasure) -> None:
        self.erased += 1
        self.erasures.append(erasure.hash)
        holders = (self.readers, self.contest, self.signals.feedback, self.experiments)
        for reader in chain(self.about_to_erase, *(holder.reader_ids() for holder in holders)):
            if reader_hash(erasure.publisher, reader) == erasure.hash:
                self.about_to_erase.discard(reader)
                for holder in holders:
                    holder.forget(reader)
                return

    def _tally(self, measure: Measure, article: Article, event: View | Click) -> None:
        self.totals.add_traffic(measure, event.time)
        for series in _SERIES[measure][: 2 if event.team else 1]:
            self.hours.add(series, article.id, event.time)
            article.age_marks = self.ages.add(series, event.time - article.born, article.age_marks)

    def _is_first(self, event: Click | Engage, action: str, article: Article) -> bool:
        """Records a reader's action, and says whether it is their first such on this article within the hour."""
        if event.reader is None:
            return True
        reader = self.readers.see(event.reader, event.time)
        return reader.record_action(action, article.id, event.time, self.settings.history_length)

    def _may_rank(self, article: Article, time: int) -> bool:
        """A crawl of the archive must not push live articles out of the counters."""
        return time - article.born <= self.settings.max_age or article.id in self.rules.long_lived
