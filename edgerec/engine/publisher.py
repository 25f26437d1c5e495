"""All the state of one publisher, and how each kind of event changes it.

Analytics count every event. Rankings count a reader's repeats of an article once an hour.
"""

from collections import OrderedDict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, Literal
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from edgerec.analytics.attribution import Attributor
from edgerec.analytics.contest import Contest
from edgerec.analytics.hours import MEASURES, SCOPES, Hours, Measure, series_name
from edgerec.analytics.totals import Totals
from edgerec.catalogue import Catalogue, identity
from edgerec.domain.events import (
    AnyEvent,
    ArticleUpdate,
    Click,
    Credit,
    Engage,
    Erasure,
    Interest,
    Merge,
    RuleChange,
    Served,
    ServedCounts,
    Shown,
    View,
    reader_hash,
)
from edgerec.domain.settings import Experiment, PublisherSettings
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import MINUTE, iso_in
from edgerec.experiments.assignment import Experiments
from edgerec.features import Features
from edgerec.features.engaged_time import depth_of
from edgerec.kernels.ages import AgeTable
from edgerec.kernels.context import Context
from edgerec.kernels.keys import context_key
from edgerec.kernels.views import ViewRecorder
from edgerec.readers import ACTIONS, Readers, under_kept_id
from edgerec.recommend import Sources
from edgerec.recommend.blend import Blend
from edgerec.recommend.rules import Rules

# What is asked of the state. An engine that has one purpose leaves out the other's work on each view.
Purpose = Literal["both", "lists", "reports"]
SWEEP_EVERY = MINUTE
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
    features: Kept[Features]
    blend: Kept[Blend]
    totals: Kept[Totals]
    hours: Kept[Hours]
    ages: Kept[AgeTable]
    attributor: Kept[Attributor]
    contest: Kept[Contest]
    rules: Kept[Rules]
    # How many readers have been erased, and the latest ones' hashes, for scrubbing the disk.
    erased: Kept[int]
    erasures: Kept[deque[str]]
    experiments: Kept[Experiments]

    def __init__(self, settings: PublisherSettings, experiments: dict[str, Experiment], purpose: Purpose) -> None:
        self.settings = settings
        self._ranks, self._reports = purpose != "reports", purpose != "lists"
        self.zone = ZoneInfo(settings.timezone)
        self.now = self.swept_at = 0
        self.is_provisional = True
        self.event_ids = OrderedDict()
        self.catalogue = Catalogue(settings)
        self.readers = Readers(settings, self.catalogue.columns)
        self.features = Features(settings, self.catalogue)
        self.blend = Blend(settings, self.catalogue, self.readers, self.features)
        self.totals = Totals()
        self.hours = Hours(self.zone, settings.analytics_for)
        self.ages = AgeTable(self.catalogue.columns)
        self.rules = Rules(self.catalogue.columns)
        self.erased, self.erasures = 0, deque(maxlen=ERASURES_REMEMBERED)
        self._being_erased: list[str] = []
        self.attributor = Attributor(settings)
        self.contest = Contest(self.attributor, settings)
        self.experiments = Experiments(experiments, settings)
        # All that hold readers' ids.
        self._holders = (self.readers, self.attributor, self.features.feedback, self.experiments)
        self._views = ViewRecorder(
            self.readers.columns, self.features.popularity, settings.max_age, self.rules.long_lived
        )
        self.sources = Sources(
            settings,
            self.catalogue,
            self.readers,
            self.features,
            self.blend,
            self.rules,
            self.experiments,
            iso_in(self.zone),
        )

    def apply(self, event: AnyEvent) -> None:
        if event.event_id is not None and self._is_duplicate(event.event_id):
            self.totals.counts["duplicates"] += 1
            return
        if self.readers.kept_ids:
            event = under_kept_id(event, self.readers.kept_ids)
        handler = _INPUTS.get(type(event))
        if handler is None:
            _OTHERS[type(event)](self, event)
            return
        if self.is_provisional and not (isinstance(event, ArticleUpdate) and event.is_provisional):
            self._start_clock(event.time)
        if event.time > self.now:
            self.now = event.time
        handler(self, event)
        catalogue = self.catalogue
        if catalogue.names.changed:
            self.rules.follow(catalogue.names.changed, catalogue.identify)
            catalogue.names.changed.clear()
        if catalogue.redated:
            self.features.content.redate(catalogue.redated)
            catalogue.redated.clear()
        if catalogue.columns.held.size > self.settings.max_articles or catalogue.eviction.is_over_bytes:
            for article in catalogue.evict_surplus(spared=self.rules.pinned):
                self.features.content.forget(article)
        if self.now - self.swept_at >= SWEEP_EVERY:
            self._sweep()

    @property
    def traffic(self) -> int:
        """How many events its readers have caused."""
        return sum(self.totals.counts[name] for name in ("views", "clicks", "shown", "engagements"))

    @property
    def is_described(self) -> bool:
        """Whether anything describes its articles. Some sites send only views."""
        return self.totals.counts["article_updates"] > 0

    @contextmanager
    def expecting_erasure(self, reader: str) -> Iterator[bool]:
        """Spares their erasure the search for its hash, and changes no outcome. Yields whether they are in memory."""
        self._being_erased.append(reader)
        try:
            yield self.readers.ids_of(reader)[0] in self.readers
        finally:
            self._being_erased.remove(reader)

    def has_erased(self, publisher: str, reader: str, since: int) -> bool:
        """Whether this reader was erased after the count of erasures stood at `since`."""
        return self.erased > since and reader_hash(publisher, reader) in islice(
            reversed(self.erasures), self.erased - since
        )

    def merge_articles(self, old: int, new: int) -> None:
        """Two rows turn out to be one article. Rules follow by its names."""
        self.hours.merge(self.catalogue.ids[old], self.catalogue.ids[new])
        self.features.merge(old, new)
        self.readers.columns.merge_articles(old, new)
        self.catalogue.merge(old, new)

    def evictions(self) -> dict[str, int]:
        """How many things have been forgotten to stay within a bound, by kind."""
        tables = self.features.covisitation.tables
        contexts = {kind: tables[kind].evictions for kind in ("category", "region", "referrer", "device")}
        return {
            "article": self.catalogue.evictions,
            "reader": self.readers.evictions,
            **contexts,
            "widget": self.features.position_bias.exposure.overflow,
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
        time, catalogue, readers, features = view.time, self.catalogue, self.readers, self.features
        article = catalogue.see(view.article, time)
        known = catalogue.descriptions[article]
        if view.category is not None and (known.category is None or known.category_is_guessed):
            catalogue.categorise(article, view.category)
            features.content.analyse(article, None, view.vector)
        elif view.vector and catalogue.ids[article] not in features.content.library.analyses:
            features.content.analyse(article, None, view.vector)
        if self._reports:
            self._tally("views", article, view)
            if not catalogue.columns.dated(article) and "seen_at" not in known.stated_flags:
                self.totals.counts["undated_views" if known.described_at else "unknown_views"] += 1
        if not self._ranks:
            return

        reader = readers.see(view.reader, time, view.is_crowded)
        before = self._context_before(reader, article, view, view.region)
        visit = readers.visit(reader) if view.reader in self.experiments.participants else None
        referrer = readers.site_key(view.referrer) if reader else 0
        vote = self._views.record(article, before, referrer, view.vote_weight > 0)
        if visit:
            self.experiments.on_view(readers.ids[reader], visit, readers.visit(reader))
        if vote:
            if features.feedback.awaited and features.feedback.claim_view(view.reader, catalogue.ids[article], time):
                self.blend.on_caused_view(article, before, vote)
            else:
                self.blend.on_view(article, before, vote)

    def _context_before(self, reader: int, article: int, event: View | Click, region: str | None) -> Context:
        """Where the reader stood before the event. A view of `article` does not go on from that same page."""
        context = Context(self.readers.columns, reader, event.time, context_key(event.device), context_key(region))
        previous, previous_key = self.catalogue.resolve(event.previous) if event.previous else (0, 0)
        context.on_way_to(article, previous, previous_key)
        return context

    def _on_click(self, click: Click) -> None:
        features = self.features
        article = self.catalogue.see(click.article, click.time)
        if click.article != self.catalogue.ids[article]:
            click = replace(click, article=self.catalogue.ids[article])
        self._tally("clicks", article, click)
        ours = self.attributor.on_click(click)
        self.contest.on_click(click, ours)
        if ours and ours.arm and click.vote_weight:
            self.experiments.on_click(ours.arm, click, ours.shown_clicks)
        reader = self.readers.see(click.reader, click.time, click.is_crowded)
        if not (self._is_first(reader, "click", article, click.time) and click.vote_weight):
            return
        if self._views.may_rank(article, click.time):
            features.popularity.on_click(article, click.time)
            if self.attributor.is_marked_ours(click) and (shown := features.feedback.on_click(click)):
                articles = list(map(self.catalogue.find, shown.articles))
                context = self._context_before(reader, 0, click, None)
                self.blend.on_our_click(article, context, articles, features.position_bias.position_rates(shown))
        # Its showings count at any age, so its clicks must.
        features.position_bias.on_click(click)

    def _on_engage(self, engage: Engage) -> None:
        time, catalogue, popularity = engage.time, self.catalogue, self.features.popularity
        article, reader = catalogue.see(engage.article, time), self.readers.see(engage.reader, time, engage.is_crowded)
        self.totals.add_traffic("engagements", time)
        is_vote = engage.action != "dwell"
        # A view that was sent before the reader's consent is in no history yet.
        if not self._is_first(reader, engage.action if is_vote else "view", article, time) and is_vote:
            return
        weight = engage.vote_weight * self.readers.columns.vote_weight(reader, time)
        if not (weight and self._views.may_rank(article, time)):
            return
        if engage.seconds:
            popularity.depths.add(article, time, depth_of(engage.seconds, catalogue.descriptions[article]))
            popularity.timed_reads.add(article, time, is_vote)
        if engage.action == "share":
            catalogue.edit(article, shares=catalogue.descriptions[article].shares + 1)
        if vote := weight * self.settings.action_weight(engage.action):
            context = Context(self.readers.columns, reader, time, 0, 0)
            context.on_page(0, 0, 0, 0)
            popularity.on_vote(article, time, vote)
            self.blend.on_engage(article, context, vote)

    def _on_shown(self, shown: Shown) -> None:
        articles = [self.catalogue.see(id, shown.time) for id in shown.articles]
        if self.catalogue.names.aliases:
            shown = replace(shown, articles=tuple([self.catalogue.ids[article] for article in articles]))
        self.totals.add_traffic("shown", shown.time)
        ours = self.attributor.on_shown(shown)
        self.contest.on_shown(shown, ours)
        if ours and ours.arm and shown.vote_weight:
            self.experiments.on_shown(ours.arm, shown.reader, ours.shown_clicks)
        if self._ranks and shown.vote_weight:
            self.features.position_bias.on_shown(shown)
            if self.attributor.is_marked_ours(shown):
                self.features.feedback.on_shown(shown)
            # Articles that nobody has read yet become candidates too.
            for article in articles:
                self.features.covisitation.active.activate(article)

    def _on_article(self, update: ArticleUpdate) -> None:
        catalogue, counts = self.catalogue, self.totals.counts
        found = identity.matches(catalogue, update)
        described = [each for each in found if catalogue.descriptions[each].described_at]
        counts["article_updates"] += 1
        counts["articles_added"] += not described
        counts["articles_merged"] += any(each != catalogue.find(update.article) for each in described)
        article = catalogue.see_id(identity.surviving_id(catalogue, update, found), update.time)
        for other in found:
            if other != article:
                self.merge_articles(other, article)
        self.features.content.analyse(article, catalogue.describe(article, update).text, None)
        if self.catalogue.descriptions[article].labels and self._views.may_rank(article, update.time):
            self.features.covisitation.active.activate(article)

    def _on_interest(self, interest: Interest) -> None:
        self.totals.counts["interests"] += 1
        if reader := self.readers.see(interest.reader, interest.time, interest.is_crowded):
            self.readers.set_interest(reader, interest.tag.casefold(), interest.weight)

    def _on_merge(self, merge: Merge) -> None:
        self.totals.counts["merges"] += 1
        alias = self.readers.ids_of(merge.alias)[0]
        if self.readers.see(merge.reader, merge.time, merge.is_crowded) and alias not in ("", merge.reader):
            for holder in self._holders:
                holder.merge_readers(alias, merge.reader)

    def _on_served(self, served: Served) -> None:
        self.totals.add_answers(1, len(served.articles), served.filler)
        if served.strategy:
            self.contest.count_lists(served.strategy, 1)
            self.contest.widget(served.request.widget).lists += 1
            self.attributor.on_served(served, served.strategy)
        if served.arm:
            self._on_served_in_arm(served.arm, served.request.reader, served.time)

    def _on_served_counts(self, counts: ServedCounts) -> None:
        self.totals.add_answers(sum(counts.strategies.values()), counts.slots, counts.filler)
        for strategy, count in counts.strategies.items():
            self.contest.count_lists(strategy, count)
        for widget, count in counts.widgets.items():
            self.contest.widget(widget).lists += count
        for arm, reader, _, time in counts.in_arms:
            self._on_served_in_arm(arm, self.readers.kept_ids.get(reader, reader), time)

    def _on_served_in_arm(self, arm: str, reader: str | None, time: int) -> None:
        self.experiments.on_served(arm, reader, self.readers.is_in_visit(reader, time))

    def _on_credit(self, credit: Credit) -> None:
        self.contest.on_credit(credit)
        if credit.arm:
            self.experiments.on_click(credit.arm, credit, credit.was_shown)

    def _on_rule_change(self, change: RuleChange) -> None:
        if change.rule and change.rule.article:
            change = replace(change, rule=replace(change.rule, article=self.catalogue.identify(change.rule.article)))
        self.rules.apply(change)

    def _on_erasure(self, erasure: Erasure) -> None:
        self.erased += 1
        self.erasures.append(erasure.hash)
        for reader in chain(self._being_erased, *(holder.reader_ids() for holder in self._holders)):
            if reader_hash(erasure.publisher, reader) == erasure.hash:
                kept, *_ = ids = self.readers.ids_of(reader)
                self.erased += len(ids) - 1
                self.erasures += [reader_hash(erasure.publisher, id) for id in ids if id != reader]
                for holder in self._holders:
                    holder.forget(kept)
                return

    def _tally(self, measure: Measure, article: int, event: View | Click) -> None:
        time, (overall, contest) = event.time, _SERIES[measure]
        self.totals.add_traffic(measure, time)
        for series in (overall, contest) if event.team else (overall,):
            # The table's own string, which every hour then shares.
            self.hours.add(series, self.catalogue.ids[article], time)
            self.ages.add(series, article, time)

    def _is_first(self, reader: int, action: str, article: int, time: int) -> bool:
        """Records a reader's action, and says whether it is their first such on this article within the hour."""
        return not reader or self.readers.columns.record(reader, ACTIONS.index(action), article, time)


_Handlers = dict[type[AnyEvent], Callable[[Publisher, Any], None]]
# Only these say what time it is on the site.
_INPUTS: _Handlers = {
    View: Publisher._on_view,
    Shown: Publisher._on_shown,
    Click: Publisher._on_click,
    Engage: Publisher._on_engage,
    ArticleUpdate: Publisher._on_article,
    Interest: Publisher._on_interest,
    Merge: Publisher._on_merge,
}
_OTHERS: _Handlers = {
    Served: Publisher._on_served,
    ServedCounts: Publisher._on_served_counts,
    Credit: Publisher._on_credit,
    RuleChange: Publisher._on_rule_change,
    Erasure: Publisher._on_erasure,
}
