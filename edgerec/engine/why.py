"""Says in words why an article is or is not in one reader's list, by making that list."""

from msgspec import to_builtins
from msgspec.structs import replace

from edgerec.analytics.patterns import Report
from edgerec.engine.eligibility import Objection
from edgerec.engine.lookup import select
from edgerec.engine.publisher import Publisher
from edgerec.engine.rules import labels_of, target_label
from edgerec.engine.selection import Selection
from edgerec.events import Offer, Request, Rule
from edgerec.signals.article import Article
from edgerec.times import HOUR, Span, iso

LOOKED_DOWN_TO = 100
WEAKEST_SIGNALS = 3


def rule_as_json(rule: Rule, publisher: Publisher, now: int) -> Report:
    times = {name: iso(time, publisher.zone) for name in ("start", "end") if (time := getattr(rule, name))}
    life = {"life": str(Span(rule.life))} if rule.life else {}
    return {**to_builtins(rule), **times, **life, "in_force": rule.is_in_force(now)}


def rules(publisher: Publisher, now: int) -> Report:
    return {
        "rules": [rule_as_json(rule, publisher, now) for rule in publisher.rules.by_id.values()],
        "history": [
            {
                "time": iso(entry.time, publisher.zone),
                "action": entry.action,
                "author": entry.author,
                "rule": {
                    key: value for key, value in rule_as_json(entry.rule, publisher, now).items() if key != "in_force"
                },
            }
            for entry in publisher.rules.history
        ],
    }


def why(publisher: Publisher, article_id: str, request: Request, now: int) -> Report:
    article_id, selection = publisher.catalogue.identify(article_id), select(publisher, request, now)
    answer, article = selection.answer(), publisher.catalogue.articles.get(article_id)
    ids = [offer.id for offer in answer.offers]
    labels = labels_of(article) if article else ()
    own_rules = [
        rule for rule in publisher.rules.by_id.values() if rule.article == article_id or target_label(rule) in labels
    ]
    if article_id in ids:
        rank: int | None = ids.index(article_id) + 1
        words = f"It is shown in slot {rank}: {answer.offers[ids.index(article_id)].reason}."
    else:
        rank, cause = _cause(publisher, selection, article_id, request, now)
        words = f"It is not shown: {cause}."
    factor = selection.eligibility.rules.factor(article) if article else 1
    if factor != 1:
        words += f" A rule {'boosts' if factor > 1 else 'buries'} it {max(factor, 1 / factor):g} times."
    return {
        "article": article_id,
        "shown": article_id in ids,
        "rank": rank,
        "strategy": answer.strategy,
        "why": words,
        "rules": [rule_as_json(rule, publisher, now) for rule in own_rules],
    }


def _cause(
    publisher: Publisher, selection: Selection, article_id: str, request: Request, now: int
) -> tuple[int | None, str]:
    article, reader = publisher.catalogue.articles.get(article_id), selection.context.reader
    if article is None:
        return None, "the catalogue has no such article; check its id and the publisher"
    if objection := selection.eligibility.objection(article_id, is_pinned=True):
        return None, _in_words(objection, article, publisher, selection)
    if article_id == request.article:
        return None, "it is the open page"
    if article_id in request.exclude:
        return None, "the request excludes it"
    for slot, pins in selection.eligibility.rules.pins.items():
        if any(pin.article == article_id for pin in pins):
            because = f"there are {request.limit} slots" if slot > request.limit else "a later pin has taken that"
            return None, f"it is pinned to slot {slot}, but {because}"
    if reader and article_id in reader.known_articles():
        return None, "this reader has read it"
    if objection := selection.eligibility.objection(article_id):
        return None, _in_words(objection, article, publisher, selection)
    if article_id in selection.over_the_cap:
        return None, "the list has as many premium articles as this widget allows"

    # A longer list shows how far down it comes.
    deeper = select(publisher, replace(request, limit=LOOKED_DOWN_TO, explain=True), now)
    answer, content = deeper.answer(), publisher.signals.content
    ranks = {offer.id: rank for rank, offer in enumerate(answer.offers, start=1)}
    if any(pick[0] == article_id for pick in (*selection.repeats, *deeper.repeats)):
        ahead = next(id for id in ranks if content.story_of(id) == content.story_of(article_id))
        return None, f"article {ahead} ranks higher and is on the same story"
    if article_id not in ranks:
        return (
            None,
            f"it may be, but {answer.strategy} puts it below {len(ranks)} others; it has {article.views:,} views",
        )
    if article_id == selection.displaced:
        return ranks[article_id], "it would be in the last slot, which this time tries out a new article"
    offer = answer.offers[ranks[article_id] - 1]
    cause = f"{answer.strategy} ranks it {ranks[article_id]} and there are {request.limit} slots"
    return ranks[article_id], cause + _handicap(offer, answer.offers[min(request.limit, len(ranks)) - 1])


def _handicap(offer: Offer, last_shown: Offer) -> str:
    if offer.reason.startswith("filler"):
        return "; it would only be filler, as the strategy has no evidence for it"
    own, theirs = offer.signals or {}, last_shown.signals or {}
    gaps = sorted((own.get(name, 0) - theirs.get(name, 0), name) for name in own.keys() | theirs.keys())
    behind = [name.replace("mixture", "recent readers") for gap, name in gaps[:WEAKEST_SIGNALS] if gap < -0.05]
    scores = f"; its score is {offer.score:.3g} against {last_shown.score:.3g} in the last slot"
    return scores + (f", held back most by {', '.join(behind)}" if behind else "")


def _in_words(objection: Objection, article: Article, publisher: Publisher, selection: Selection) -> str:
    settings, in_force, zone = selection.context.settings, selection.eligibility.rules, publisher.zone
    age = f"it is {(selection.context.now - article.born) / HOUR:,.0f} hours old"
    if objection == "blocked" and (rule := in_force.block_on(article)):
        details = (rule.author and f" by {rule.author}", rule.end and f" until {iso(rule.end, zone)}")
        return f"rule {rule.id}{details[0] or ''} blocks it{details[1] or ''}" + (
            f" ({rule.note})" if rule.note else ""
        )
    return {
        "unrecommendable": "it is marked as not recommendable",
        "expired": f"it expired at {iso(article.expires_at or 0, zone)}",
        "embargoed": f"it is embargoed until {iso(article.born, zone)}",
        "past its shelf life": f"{age}, past its shelf life of {Span(in_force.lives.get(article.id, 0))}",
        "too old": f"{age}, past max_age ({settings.max_age})",
        "stale": f"{age}, past fresh_for ({settings.fresh_for}), and readers are no longer going on to it",
        "wrong section": f"its category ({article.category or 'none'}) or tags are not those that this list may hold",
        "too few views": f"it has {article.views:,} views, and this widget asks for {in_force.min_views:,}",
    }.get(objection, objection)
