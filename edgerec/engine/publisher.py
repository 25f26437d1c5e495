"""All the state of one publisher, and how each kind of event changes it.

Analytics count every event. Rankings count a reader's repeats of an article once an hour.
"""

import dataclasses
from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, Literal
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from edgerec.analytics.attribution import Attributor
from edgerec.analytics.audience import Audience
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
    Tick,
    View,
)
from edgerec.domain.settings import Config
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import MINUTE, iso_in
from edgerec.engine.first_sights import FirstSights
from edgerec.engine.leaps import Leaps
from edgerec.experiments.assignment import Experiments
from edgerec.features import Features
from edgerec.features.engaged_time import depth_of
from edgerec.kernels.ages import AgeTable
from edgerec.kernels.context import Context
from edgerec.kernels.keys import context_key
from edgerec.kernels.views import ViewRecorder
from edgerec.readers import (
    ACTIONS,
    Holder,
    Readers,
    Registry,
    anonymous,
    event_key,
    ids_in,
    under_kept_id,
)
from edgerec.recommend import Sources
from edgerec.recommend.blend import Blend
from edgerec.recommend.rules import Rules

# What is asked of the state. An engine that has one purpose leaves out the other's work on each view.
Purpose = Literal["both", "lists", "reports"]
SWEEP_EVERY = MINUTE
_SERIES = {measure: [series_name(measure, scope) for scope in SCOPES] for measure in MEASURES}


class Publisher(Stateful):
    MOVED: ClassVar = {"erased": "registry", "erasures": "registry"}
    # The time of the newest event, requests aside; and of the newest that is no tick either.
    now: Kept[int]
    last_event: Kept[int]
    leaps: Kept[Leaps]
    # No event has yet said what time it is.
    is_provisional: Kept[bool]
    swept_at: Kept[int]
    is_expiring: Kept[bool]
    # As their `event_key`.
    event_ids: Kept[OrderedDict[str, None]]
    catalogue: Kept[Catalogue]
    readers: Kept[Readers]
    features: Kept[Features]
    blend: Kept[Blend]
    totals: Kept[Totals]
    hours: Kept[Hours]
    audience: Kept[Audience]
    ages: Kept[AgeTable]
    attributor: Kept[Attributor]
    contest: Kept[Contest]
    rules: Kept[Rules]
    experiments: Kept[Experiments]
    registry: Kept[Registry]
    first_sights: Kept[FirstSights]

    def __init__(self, name: str, config: Config, purpose: Purpose, holders: list[Holder]) -> None:
        """`holders` are those of its readers' ids outside the engine."""
        settings = self.settings = config.of(name)
        self.blank: Callable[[], Publisher] = partial(Publisher, name, config, purpose, [])
        self._name, self._purpose = name, purpose
        self._ranks, self._reports = purpose != "reports", purpose != "lists"
        self.zone = ZoneInfo(settings.timezone)
        self.now = self.last_event = self.swept_at = 0
        self.leaps = Leaps()
        self.is_provisional, self.is_expiring = True, False
        self.event_ids = OrderedDict()
        self.catalogue = Catalogue(settings)
        self.readers = Readers(settings, self.catalogue.columns)
        self.features = Features(settings, self.catalogue)
        self.blend = Blend(settings, self.catalogue, self.readers, self.features)
        self.totals = Totals()
        self.hours = Hours(self.zone, settings.analytics_for, self.leaps.settled)
        self.audience = Audience(self.zone, settings.analytics_for)
        self.ages = AgeTable(self.catalogue.columns)
        self.rules = Rules(self.catalogue.columns)
        self.attributor = Attributor(settings)
        self.contest = Contest(self.attributor, settings)
        self.experiments = Experiments(config.experiments_of(name), settings)
        self.registry = Registry(
            name, self.readers, (self.attributor, self.features.feedback), self.experiments, holders
        )
        self.first_sights = FirstSights(self.catalogue, settings.max_age)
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

    def reconfigure(self, config: Config) -> None:
        """It may differ only in what domain/reloading.py allows."""
        settings = self.settings = config.of(self._name)
        self.blank = partial(Publisher, self._name, config, self._purpose, [])
        self.sources = dataclasses.replace(self.sources, settings=settings)
        self.experiments.configure(config.experiments_of(self._name), settings)
        for table in self.features.covisitation.tables.values():
            table.track_support(bool(settings.origins))

    def restored(self) -> None:
        if self.now and not self.last_event:
            # The snapshot is from before these were kept.
            self.last_event = self.now
            self.event_ids = OrderedDict.fromkeys(map(event_key, self.event_ids))
            self.experiments.date_all(self.now)
        self.audience.recover_if_lacking(self.hours, lambda id: self.catalogue.columns.keys[self.catalogue.find(id)])

    def apply(self, event: AnyEvent) -> None:
        if event.event_id is not None and self._is_duplicate(event.event_id):
            self.totals.counts["duplicates"] += 1
            self._without_erased(event, 0)
            return
        if event.time < self.registry.last_erasure:
            event = self._without_erased(event, event.time + 1)
        if self.readers.kept_ids:
            event = under_kept_id(event, self.readers.kept_ids)
        handler = _INPUTS.get(type(event))
        if handler is None:
            _OTHERS[type(event)](self, event)
            return
        if self.is_provisional and not (isinstance(event, ArticleUpdate) and event.is_provisional):
            self._start_clock(event.time)
        if event.time > self.last_event:
            self.last_event = event.time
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

    @property
    def settled_time(self) -> int:
        return self.leaps.settled(self.now)

    def merge_articles(self, old: int, new: int) -> None:
        """Two rows turn out to be one article. Rules follow by its names."""
        self.hours.merge(self.catalogue.ids[old], self.catalogue.ids[new])
        self.audience.merge(self.catalogue.columns.keys[old], self.catalogue.columns.keys[new])
        self.features.merge(old, new)
        self.readers.merge_articles(old, new)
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
        if (key := event_key(event_id)) in self.event_ids:
            return True
        self.event_ids[key] = None
        while len(self.event_ids) > self.settings.max_event_ids:
            self.event_ids.popitem(last=False)
        return False

    def _without_erased(self, event: AnyEvent, time: int) -> AnyEvent:
        """For one that was on its way to the journal while its reader was erased."""
        return anonymous(event) if self.registry.scrub_if_erased(ids_in(event), time) else event

    def _start_clock(self, time: int) -> None:
        """A catalogue loaded today, ahead of an old capture, takes the date of the capture's first event."""
        self.is_provisional = False
        if time < self.now:
            self.now = self.last_event = self.swept_at = time
            self.catalogue.backdate(time)

    def _sweep(self) -> None:
        settled = self.settled_time
        self.catalogue.sweep(self.now, settled)
        self.rules.sweep(settled)
        self.audience.expire(settled)
        self.is_expiring = self.registry.expire(self.now, settled)
        # With more readers to expire, the next event goes on. The other holders differ after a crash, so have no say.
        if not self.readers.is_expiring:
            self.swept_at = self.now

    def _on_view(self, view: View) -> None:
        time, catalogue, readers, features = view.time, self.catalogue, self.readers, self.features
        article = self.first_sights.see(view.article, time, self.now)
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
        if self.blend.clicks.learns_at_views and view.reader and view.vote_weight:
            self._learn_ahead_of_click(view.reader, article, before)
        visit = readers.visit(reader) if view.reader in self.experiments.participants else None
        referrer = (readers if reader else self.audience).site_key(view.referrer) if view.referrer else 0
        if self._reports:
            self.audience.on_view(article, before, referrer, view.previous is not None)
        vote = self._views.record(article, before, referrer, view.vote_weight > 0)
        if visit:
            self.experiments.on_view(readers.ids[reader], visit, readers.visit(reader))
        if vote and view.is_repeat:
            self.blend.on_repeat(article, Context(readers.columns, 0, time, 0, 0), vote)
        elif vote:
            if features.feedback.awaited and features.feedback.claim_view(view.reader, catalogue.ids[article], time):
                self.blend.on_caused_view(article, before, vote)
            else:
                self.blend.on_view(article, before, vote)

    def _learn_ahead_of_click(self, reader: str, article: int, before: Context) -> None:
        if listed := self.features.feedback.latest_with(reader, self.catalogue.ids[article]):
            self.blend.on_view_ahead_of_click(article, before, listed)

    def _context_before(self, reader: int, article: int, event: View | Click, region: str | None) -> Context:
        """Where the reader stood before the event. A view of `article` does not go on from that same page."""
        context = Context(self.readers.columns, reader, event.time, context_key(event.device), context_key(region))
        previous, previous_key = self.catalogue.resolve(event.previous) if event.previous else (0, 0)
        context.on_way_to(article, previous, previous_key)
        return context

    def _on_click(self, click: Click) -> None:
        features = self.features
        article = self.first_sights.see(click.article, click.time, self.now)
        if click.article != self.catalogue.ids[article]:
            click = replace(click, article=self.catalogue.ids[article])
        self._tally("clicks", article, click)
        ours = self.attributor.on_click(click)
        self.contest.on_click(click, ours)
        if ours and ours.arm and click.vote_weight:
            self.experiments.on_click(ours.arm, click, ours.shown_clicks)
        reader = self.readers.see(click.reader, click.time, click.is_crowded)
        is_vote = self._is_first(reader, "click", article, click.time) and click.vote_weight > 0
        may_rank = is_vote and self._views.may_rank(article, click.time)
        is_ours = may_rank and self.attributor.is_marked_ours(click)
        if may_rank:
            features.popularity.on_click(article, click.time)
        if is_ours:
            features.feedback.on_our_click(click)
        # A repeat teaches too, or the model would never see that a reader goes back to an article.
        clicked = features.feedback.on_click(click, article, self.catalogue.find) if click.vote_weight else None
        if clicked:
            self.blend.on_click(article, self._context_before(reader, 0, click, None), clicked, is_ours)
        # Its showings count at any age, so its clicks must. One past the end of a showing has none to be set against.
        if is_vote and (clicked or not features.feedback.has_showing_for(click)):
            features.position_bias.on_click(clicked.placed(click) if clicked else click)

    def _on_engage(self, engage: Engage) -> None:
        time, catalogue, popularity = engage.time, self.catalogue, self.features.popularity
        article = self.first_sights.see(engage.article, time, self.now)
        reader = self.readers.see(engage.reader, time, engage.is_crowded)
        self.totals.add_traffic("engagements", time)
        if self._reports:
            self._count_engagement(engage, reader, article)
        is_vote = engage.action != "dwell"
        # A view that was sent before the reader's consent is in no history yet.
        if not self._is_first(reader, engage.action if is_vote else "view", article, time) and is_vote:
            return
        weight = self.readers.columns.vote_weight(reader, time)
        if not (weight and self._views.may_rank(article, time)):
            return
        if engage.seconds and engage.is_timed:
            popularity.depths.add(article, time, depth_of(engage.seconds, catalogue.descriptions[article]))
            popularity.timed_reads.add(article, time, is_vote)
        if engage.action == "share" and engage.vote_weight:
            catalogue.edit(article, shares=catalogue.descriptions[article].shares + 1)
        if vote := weight * engage.vote_weight * self.settings.action_weight(engage.action):
            context = Context(self.readers.columns, reader, time, 0, 0)
            context.on_page(0, 0, 0, 0)
            context.is_repeat = engage.is_repeat
            popularity.on_vote(article, time, vote)
            self.blend.on_engage(article, context, vote)

    def _count_engagement(self, engage: Engage, reader: int, article: int) -> None:
        key = self.catalogue.columns.keys[article]
        if not reader:
            self.audience.on_anonymous_action(key, engage.time)
        if engage.seconds and engage.is_timed:
            is_new_read = self.readers.is_first_timing(reader, article) and not engage.continued
            self.audience.on_timed(key, engage.time, engage.seconds, is_new_read)

    def _on_shown(self, shown: Shown) -> None:
        articles = self.first_sights.see_all(shown.articles, shown.time, self.now)
        if len(set(articles)) < len(articles):
            articles = list(dict.fromkeys(articles))
        if self.catalogue.names.aliases or len(articles) < len(shown.articles):
            shown = replace(shown, articles=tuple([self.catalogue.ids[article] for article in articles]))
        self.totals.add_traffic("shown", shown.time)
        ours = self.attributor.on_shown(shown)
        self.contest.on_shown(shown, ours)
        if ours and ours.arm and shown.vote_weight:
            self.experiments.on_shown(ours.arm, shown.reader, ours.shown_clicks)
        if self._ranks and shown.vote_weight:
            self.features.position_bias.on_shown(shown, articles)
            before = self.blend.on_shown(shown, articles, self.readers.see(shown.reader, shown.time, shown.is_crowded))
            self.features.feedback.on_shown(shown, before, self.attributor.is_marked_ours(shown))
            # Articles that nobody has read yet become candidates too.
            self.features.covisitation.active.activate_all(articles)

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
        if self.readers.see(merge.reader, merge.time, merge.is_crowded):
            self.registry.merge(merge.alias, merge.reader)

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
            # Its replica may not have heard of the erasure yet.
            if reader and time <= self.registry.last_erasure and self.registry.scrub_if_erased([reader], time):
                reader = None
            self._on_served_in_arm(arm, self.readers.kept_ids.get(reader or "", reader), time)

    def _on_served_in_arm(self, arm: str, reader: str | None, time: int) -> None:
        self.experiments.on_served(arm, reader, self.readers.is_in_visit(reader, time), time)

    def _on_credit(self, credit: Credit) -> None:
        self.contest.on_credit(credit)
        if credit.arm:
            self.experiments.on_click(credit.arm, credit, credit.was_shown)

    def _on_rule_change(self, change: RuleChange) -> None:
        if change.rule and change.rule.article:
            change = replace(change, rule=replace(change.rule, article=self.catalogue.identify(change.rule.article)))
        self.rules.apply(change)

    def _on_erasure(self, erasure: Erasure) -> None:
        self.registry.erase(erasure)

    def _on_tick(self, tick: Tick) -> None:
        self.now, self.is_provisional = max(self.now, tick.time), False
        self._sweep()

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
    Tick: Publisher._on_tick,
}
TELLS_THE_TIME = frozenset((*_INPUTS, Tick))
