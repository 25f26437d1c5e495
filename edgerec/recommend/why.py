"""Says in words why an article is or is not in one reader's list, by making that list."""

from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from edgerec.catalogue import Article
from edgerec.domain.requests import Offer, Request
from edgerec.domain.rules import Rule
from edgerec.domain.times import HOUR, Span, iso
from edgerec.kernels.eligibility import Exclusion
from edgerec.kernels.keys import key_of, label_key, section_key
from edgerec.recommend import prepare
from edgerec.recommend.lookup import Lookup, Sources
from edgerec.recommend.reranking import Reranking

LOOKED_DOWN_TO = 100
WEAKEST_SIGNALS = 3
_UNKNOWN = "the catalogue has no such article; check its id and the publisher"


class Verdict(Struct):
    article: str
    is_shown: bool
    rank: int | None
    strategy: str
    words: str
    # Those on the article, its category or its labels.
    rules: list[Rule]


def explain(sources: Sources, article_id: str, request: Request, now: int) -> Verdict:
    reranking, article = prepare(sources, request, now), sources.catalogue.get(article_id)
    # Before the list is made, which changes the mask.
    exclusion = Exclusion(reranking.lookup.eligibility.exclusion(article.number if article else 0))
    answer = reranking.answer()
    ids = [offer.id for offer in answer.offers]
    if article_id in ids:
        rank: int | None = ids.index(article_id) + 1
        words = f"It is shown in slot {rank}: {answer.offers[ids.index(article_id)].reason}."
    else:
        rank, cause = _cause(reranking, article, exclusion) if article else (None, _UNKNOWN)
        words = f"It is not shown: {cause}."
    targets = {key_of(article_id)}
    if article:
        targets |= {section_key(article.category), *map(section_key, article.other_sections)}
        targets |= set(map(label_key, article.labels))
        if (factor := reranking.lookup.rules.index.factor(article.number)) != 1:
            words += f" A rule {'boosts' if factor > 1 else 'buries'} it {max(factor, 1 / factor):g} times."
    return Verdict(article_id, article_id in ids, rank, answer.strategy, words, sources.rules.on(targets))


def _cause(reranking: Reranking, article: Article, exclusion: Exclusion) -> tuple[int | None, str]:
    lookup, limit = reranking.lookup, reranking.lookup.request.limit
    for slot, pins in lookup.rules.pins.items():
        if any(pin.rule.article == article.id for pin in pins) and lookup.eligibility.allows_pin(article.number):
            because = f"there are {limit} slots" if slot > limit else "a later pin has taken that"
            return None, f"it is pinned to slot {slot}, but {because}"
    if exclusion and (exclusion != Exclusion.OTHER_LANGUAGE or lookup.eligibility.language):
        return None, _in_words(exclusion, article, lookup)
    if article.premium and lookup.eligibility.needs_free:
        return None, _in_words(Exclusion.PREMIUM, article, lookup)

    # A longer list shows how far down it comes.
    deeper = prepare(
        lookup.sources, replace(lookup.request, limit=max(limit, LOOKED_DOWN_TO), explain=True), lookup.now
    )
    answer, story_of = deeper.answer(), lookup.sources.features.content.story_of
    ranks = {offer.id: rank for rank, offer in enumerate(answer.offers, start=1)}
    is_a_repeat = any(pick.article == article.number for pick in (*reranking.slate.repeats, *deeper.slate.repeats))
    rivals = [id for id in ranks if id != article.id and story_of(id) == story_of(article.id)]
    if is_a_repeat and rivals:
        return None, f"article {rivals[0]} ranks higher and is on the same story"
    if article.id not in ranks:
        return (
            None,
            f"it may be, but {answer.strategy} puts it below {len(ranks)} others; it has {article.views:,} views",
        )
    rank = ranks[article.id]
    if article.number == reranking.displaced:
        return rank, "it would be in the last slot, which this time tries out a new article"
    handicap = _handicap(answer.offers[rank - 1], answer.offers[min(limit, len(ranks)) - 1])
    return rank, f"{answer.strategy} ranks it {rank} and there are {limit} slots{handicap}"


def _handicap(offer: Offer, last_shown: Offer) -> str:
    if offer.filler:
        return "; it would only be filler, as the strategy has no evidence for it"
    own, theirs = offer.signals or {}, last_shown.signals or {}
    gaps = sorted((own.get(name, 0) - theirs.get(name, 0), name) for name in own.keys() | theirs.keys())
    behind = [name.replace("mixture", "recent readers") for gap, name in gaps[:WEAKEST_SIGNALS] if gap < -0.05]
    scores = f"; its score is {offer.score:.3g} against {last_shown.score:.3g} in the last slot"
    return scores + (f", held back most by {', '.join(behind)}" if behind else "")


def _in_words(exclusion: Exclusion, article: Article, lookup: Lookup) -> str:
    settings, rules, zone = lookup.settings, lookup.rules, ZoneInfo(lookup.settings.timezone)
    if exclusion == Exclusion.BLOCKED:
        rule = rules.blocks[rules.index.blocking_key(article.number)].rule
        author, end = f" by {rule.author}" if rule.author else "", f" until {iso(rule.end, zone)}" if rule.end else ""
        return f"rule {rule.id}{author} blocks it{end}" + (f" ({rule.note})" if rule.note else "")
    age = f"it is {(lookup.now - article.publish_time) / HOUR:,.0f} hours old"
    category, life = article.category or "none", Span(max(rules.index.shelf_life(article.number), 0))
    return {
        Exclusion.UNKNOWN: _UNKNOWN,
        Exclusion.UNRECOMMENDABLE: "it is marked as not recommendable",
        Exclusion.GONE: "its page is gone from the site, or is no article",
        Exclusion.EXPIRED: f"it expired at {iso(article.expires_at or 0, zone)}",
        Exclusion.EMBARGOED: f"it is embargoed until {iso(article.publish_time, zone)}",
        Exclusion.NOT_NUMERIC: "its id is not a number, which ORP needs",
        Exclusion.NOT_DRAWABLE: "it lacks a title or a web address, which the widget needs",
        Exclusion.OPEN_PAGE: "it is the open page",
        Exclusion.EXCLUDED: "the request excludes it",
        Exclusion.FILTERED: "the request asks for another language, author or side of the paywall",
        Exclusion.READ: "this reader has read it",
        Exclusion.MUTED: "this reader has muted one of its labels",
        Exclusion.WRONG_SECTION: f"its category ({category}) or tags are not those that this list may hold",
        Exclusion.PAST_SHELF_LIFE: f"{age}, past its shelf life of {life}",
        Exclusion.TOO_OLD: f"{age}, past max_age ({settings.max_age})",
        Exclusion.STALE: f"{age}, past fresh_for ({settings.fresh_for}), and readers are no longer going on to it",
        Exclusion.TOO_FEW_VIEWS: f"it has {article.views:,} views, and this widget asks for {rules.index.min_views:,}",
        Exclusion.OTHER_LANGUAGE: "it is not in the open page's language",
        Exclusion.PREMIUM: "the list has as many premium articles as this widget allows",
    }[exclusion]
