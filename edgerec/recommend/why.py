"""Says in an editor's words why an article is or is not in one reader's list, by making that list."""

from collections import defaultdict
from typing import NamedTuple
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from edgerec.catalogue import Article
from edgerec.domain.requests import Offer, Request
from edgerec.domain.rules import Rule
from edgerec.domain.times import Span
from edgerec.domain.wording import counted, duration, listed, moment, ordinal
from edgerec.kernels.eligibility import Exclusion
from edgerec.kernels.keys import key_of, label_key, section_key
from edgerec.recommend import prepare
from edgerec.recommend.blend.explanations import Explanations
from edgerec.recommend.feature_phrases import FEATURE_PHRASES
from edgerec.recommend.lookup import Lookup, Sources
from edgerec.recommend.reranking import Reranking

LOOKED_DOWN_TO = 100
WEAKEST_SIGNALS = 2
# In log-odds. A smaller gap is not worth telling of.
LEAST_GAP = 0.05


class Verdict(Struct):
    article: str
    is_shown: bool
    rank: int | None
    strategy: str
    words: str
    # The ids, settings and scores behind the words.
    detail: str | None
    # Those on the article, its category or its labels.
    rules: list[Rule]


class _Cause(NamedTuple):
    words: str
    detail: str | None = None
    rank: int | None = None


_UNKNOWN = _Cause("no such article is known for this site", "check its id and the publisher")


def explain(sources: Sources, article_id: str, request: Request, now: int) -> Verdict:
    reranking, article = prepare(sources, request, now), sources.catalogue.get(article_id)
    # Before the list is made, which changes the mask.
    exclusion = Exclusion(reranking.lookup.eligibility.exclusion(article.number if article else 0))
    answer = reranking.answer()
    ids = [offer.id for offer in answer.offers]
    if is_shown := article_id in ids:
        slot = ids.index(article_id)
        cause = _Cause(_reason(answer.offers[slot]), rank=slot + 1)
        words = f"It is shown in slot {cause.rank}: {cause.words}."
    else:
        cause = _cause(reranking, article, exclusion) if article else _UNKNOWN
        words = f"It is not shown: {cause.words}."
    targets = {key_of(article_id)}
    if article:
        targets |= {section_key(article.category), *map(section_key, article.other_sections)}
        targets |= set(map(label_key, article.labels))
        if (factor := reranking.lookup.rules.index.factor(article.number)) != 1:
            words += f" An editor has {'boosted' if factor > 1 else 'buried'} it {max(factor, 1 / factor):g}-fold."
    return Verdict(article_id, is_shown, cause.rank, answer.strategy, words, cause.detail, sources.rules.on(targets))


def _reason(offer: Offer) -> str:
    return f"it fills a spare slot ({offer.reason.removeprefix('filler: ')})" if offer.filler else offer.reason


def _cause(reranking: Reranking, article: Article, exclusion: Exclusion) -> _Cause:
    lookup, limit = reranking.lookup, reranking.lookup.request.limit
    for slot, pins in lookup.rules.pins.items():
        own = [pin.rule for pin in pins if pin.rule.article == article.id]
        if own and lookup.eligibility.allows_pin(article.number):
            because = f"the box has only {limit}" if slot > limit else "another article was pinned there later"
            return _Cause(f"it is pinned to slot {slot}, but {because}", f"rule {own[0].id}")
    if exclusion and (exclusion != Exclusion.OTHER_LANGUAGE or lookup.eligibility.language):
        return _excluded(exclusion, article, lookup)
    if article.premium and lookup.eligibility.needs_free:
        return _excluded(Exclusion.PREMIUM, article, lookup)
    return _outranked(reranking, article)


def _outranked(reranking: Reranking, article: Article) -> _Cause:
    """A longer list shows how far down it comes."""
    lookup, limit = reranking.lookup, reranking.lookup.request.limit
    longer = replace(lookup.request, limit=max(limit, LOOKED_DOWN_TO), explain=False)
    deeper = prepare(lookup.sources, longer, lookup.now)
    # Only two of its articles are compared, so the list itself carries no signals.
    explanations = deeper.lookup.explanations = Explanations()
    offers, story_of = deeper.answer().offers, lookup.sources.features.content.story_of
    ranks = {offer.id: rank for rank, offer in enumerate(offers, start=1)}
    is_a_repeat = any(pick.article == article.number for pick in (*reranking.slate.repeats, *deeper.slate.repeats))
    rivals = [offer for offer in offers if offer.id != article.id and story_of(offer.id) == story_of(article.id)]
    if is_a_repeat and rivals:
        rival = f"“{rivals[0].title}”" if rivals[0].title else "another article"
        return _Cause(f"{rival} is on the same story and ranks higher", f"article {rivals[0].id}")
    if not (rank := ranks.get(article.id)):
        ahead = counted(len(ranks), "other article")
        return _Cause(f"nothing keeps it out, but it ranks below {ahead}. It has {counted(article.views, 'view')}")
    if article.number == reranking.displaced:
        return _Cause("it would be in the last slot, which this time tries out a new article", "explore", rank)
    offer, last_shown = offers[rank - 1], offers[min(limit, len(ranks)) - 1]
    place = f"it comes {ordinal(rank)}, and the box has {counted(limit, 'slot')}"
    if offer.filler:
        return _Cause(f"{place}. Too little speaks for it yet, so it would only fill a spare slot", "filler", rank)
    detail = f"score {offer.score:.3g} against {last_shown.score:.3g} in the last slot"
    own, theirs = (explanations.signals(lookup.sources.catalogue.find(each.id)) for each in (offer, last_shown))
    if not (handicaps := _handicaps(own, theirs)):
        return _Cause(place, detail, rank)
    features = ", ".join(feature for features in handicaps.values() for feature in features)
    return _Cause(f"{place}. What holds it back most is {listed(list(handicaps))}", f"{detail}; {features}", rank)


def _handicaps(own: dict[str, float], theirs: dict[str, float]) -> dict[str, list[str]]:
    """The phrases by which it is furthest behind, each with its features."""
    gaps, features = defaultdict[str, float](float), defaultdict[str, list[str]](list)
    for feature in sorted(own.keys() | theirs.keys()):
        phrase, gap = FEATURE_PHRASES[feature], own.get(feature, 0) - theirs.get(feature, 0)
        gaps[phrase] += gap
        if gap < 0:
            features[phrase].append(feature)
    weakest = sorted(gaps, key=gaps.__getitem__)[:WEAKEST_SIGNALS]
    return {phrase: features[phrase] for phrase in weakest if gaps[phrase] < -LEAST_GAP}


def _excluded(exclusion: Exclusion, article: Article, lookup: Lookup) -> _Cause:
    settings, rules = lookup.settings, lookup.rules
    if exclusion == Exclusion.BLOCKED:
        return _blocked(rules.blocks[rules.index.blocking_key(article.number)].rule, lookup)
    age, life = f"it is {duration(lookup.now - article.publish_time)} old", rules.index.shelf_life(article.number)
    section = f"its section ({article.category})" if article.category else "its section"
    return {
        Exclusion.UNKNOWN: _UNKNOWN,
        Exclusion.UNRECOMMENDABLE: _Cause("the site has marked it as not to be recommended", "recommendable = false"),
        Exclusion.GONE: _Cause("its page is gone from the site, or is no article"),
        Exclusion.EXPIRED: _Cause(f"it expired at {_when(article.expires_at or 0, lookup)}", "expires_at"),
        Exclusion.EMBARGOED: _Cause(f"it is embargoed until {_when(article.publish_time, lookup)}", "published_at"),
        Exclusion.NOT_NUMERIC: _Cause("the contest takes only articles whose id is a number", "ORP"),
        Exclusion.NOT_DRAWABLE: _Cause("it lacks a title or a web address, which the box needs"),
        Exclusion.OPEN_PAGE: _Cause("it is the open page"),
        Exclusion.EXCLUDED: _Cause("the page has asked to leave it out", "exclude"),
        Exclusion.FILTERED: _Cause("the box asks for another language, author or side of the paywall"),
        Exclusion.READ: _Cause("this reader has read it"),
        Exclusion.MUTED: _Cause("this reader has muted one of its topics"),
        Exclusion.WRONG_SECTION: _Cause(f"this box does not take {section} or its topics"),
        Exclusion.PAST_SHELF_LIFE: _Cause(
            f"{age}, and an editor has set its shelf life to {duration(life)}", f"shelf-life {Span(max(life, 0))}"
        ),
        Exclusion.TOO_OLD: _Cause(
            f"{age}, and nothing older than {duration(settings.max_age)} is shown", f"max_age = {settings.max_age}"
        ),
        Exclusion.STALE: _Cause(
            f"{age}. After {duration(settings.fresh_for)} an article stays only while readers still go on to it",
            f"fresh_for = {settings.fresh_for}",
        ),
        Exclusion.TOO_FEW_VIEWS: _Cause(
            f"it has {counted(article.views, 'view')}, and this box asks for {rules.index.min_views:,}", "min_views"
        ),
        Exclusion.OTHER_LANGUAGE: _Cause("it is not in the open page's language"),
        Exclusion.PREMIUM: _Cause("the box already has as many premium articles as it may", "max_premium"),
    }[exclusion]


def _blocked(rule: Rule, lookup: Lookup) -> _Cause:
    what = f"the section “{rule.category}”" if rule.category else f"the topic “{rule.tag}”" if rule.tag else "it"
    where = " in this box" if rule.widget else ""
    end = f"until {_when(rule.end, lookup)}" if rule.end else "until further notice"
    note = f" ({rule.note})" if rule.note else ""
    return _Cause(f"{rule.author or 'an editor'} has blocked {what}{where} {end}{note}", f"rule {rule.id}")


def _when(time: int, lookup: Lookup) -> str:
    return moment(time, lookup.now, ZoneInfo(lookup.sources.settings.timezone))
