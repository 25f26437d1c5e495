"""Answers a request from one publisher's state, and changes nothing that a later answer depends on."""

from msgspec.structs import replace

from edgerec.engine.eligibility import Eligibility
from edgerec.engine.publisher import Publisher
from edgerec.engine.selection import Selection
from edgerec.events import Answer, Request
from edgerec.strategies import find_strategy
from edgerec.strategies.base import Context


def answer(publisher: Publisher, request: Request, now: int) -> Answer:
    strategy = find_strategy(request.strategy or publisher.settings.strategy)
    if strategy.is_impersonal and (request.strategy or not publisher.experiments.running):
        reader = publisher.readers.by_id.get(request.reader) if request.reader else None
        if shared := publisher.shared_lists.answer(
            strategy.name, request, reader, now, lambda long: select(publisher, long, now)
        ):
            return shared
    return select(publisher, request, now).answer()


def select(publisher: Publisher, request: Request, now: int) -> Selection:
    catalogue, signals, experiments = publisher.catalogue, publisher.signals, publisher.experiments
    if request.tag:
        request = replace(request, tag=request.tag.casefold())
    reader = publisher.readers.by_id.get(request.reader) if request.reader else None
    assigned = experiments.assign(request, reader, now) if experiments.running else None
    arm, settings = assigned or (None, publisher.settings)
    strategy = find_strategy(request.strategy or settings.strategy)
    category = (catalogue.category_of(request.article) if request.article else None) or request.category
    rules = publisher.rules.in_force(request.widget, now)
    eligibility = Eligibility(request, now, reader, category, settings, rules, catalogue, signals)
    context = Context(
        request,
        now,
        eligibility.fresh_since,
        category,
        reader,
        signals,
        settings,
        catalogue.articles,
        catalogue.births,
        eligibility.ruled_out,
        eligibility.allows,
        {},
    )
    return Selection(context, eligibility, strategy, arm)
