"""Gathers all that memory holds on a reader."""

from datetime import tzinfo
from heapq import nlargest

from msgspec.structs import asdict

from edgerec.analytics.attribution import ServedList
from edgerec.domain.errors import NotFound
from edgerec.domain.events import Engage, Shown, View
from edgerec.domain.times import iso
from edgerec.engine.publisher import Publisher
from edgerec.experiments.assignment import Participation
from edgerec.features.feedback import AwaitedView
from edgerec.kernels.articles import NEVER
from edgerec.readers import ACTIONS, ReaderRow
from edgerec.readers.portrait import learned_weights, portrait_of
from edgerec.reports.readers import ArmSums, HistoryRow, ImpressionRow, ListRow, ReaderReport

SUGGESTIONS = 8
PORTRAIT_LISTED = 50


def export_reader(publisher: Publisher, reader: str, now: int) -> ReaderReport:
    catalogue, readers, zone = publisher.catalogue, publisher.readers, publisher.zone
    kept, *aliases = readers.ids_of(reader)
    if not (held := list(publisher.registry.held_on(kept))):
        raise NotFound("memory holds nothing on this reader")
    known, columns, depth = readers.numbers.get(kept, 0), readers.columns, publisher.settings.history_length
    histories = {
        action: [HistoryRow(catalogue.ids[id], iso(time, zone)) for id, time in columns.history(known, place, NEVER)]
        for place, action in enumerate(ACTIONS)
    }
    interests, active_at = readers.interests.get(known, {}), columns.active_at[known]
    portrait = portrait_of(readers, known, catalogue, now, depth)
    learned = learned_weights(readers, known, catalogue, now, depth)
    undeclared = (label for label in learned if label not in interests)
    report = ReaderReport(
        id=kept,
        aliases=aliases,
        last_active=iso(active_at, zone) if active_at else None,
        views=histories.pop("view"),
        actions={action: history for action, history in histories.items() if history},
        impressions=[
            ImpressionRow(catalogue.ids[article], iso(time, zone), round(count, 2))
            for article, count, time in readers.impressions.of(known)
        ],
        referrer=readers.sites.get(columns.referrers[known]),
        earlier_referrer=readers.sites.get(columns.earlier_referrers[known]),
        lists_served=[],
        lists_shown=[],
        awaited=[],
        experiment_arms=[],
        experiment_sums=[],
        interests=interests,
        portrait={tag: portrait[tag] for tag in nlargest(PORTRAIT_LISTED, portrait, key=portrait.__getitem__)},
        suggested_interests=nlargest(SUGGESTIONS, undeclared, key=learned.__getitem__),
    )
    for each in held:
        _add(report, each, zone)
    return report


def _add(report: ReaderReport, held: object, zone: tzinfo) -> None:
    match held:
        case ServedList():
            row = ListRow(iso(held.time, zone), held.articles, held.widget, held.strategy, held.clicked)
            report.lists_served.append(row)
        case Shown():
            report.lists_shown.append(ListRow(iso(held.time, zone), held.articles, held.widget, held.strategy))
        case AwaitedView() | View() | Engage():
            report.awaited.append(HistoryRow(held.article, iso(held.time, zone)))
        case Participation():
            report.experiment_arms += [held.arm] * (held.arm not in report.experiment_arms)
            report.experiment_sums.append(ArmSums(held.arm, asdict(held.sums)))
        case ReaderRow():
            pass
        case _:
            raise TypeError(f"an export has no place for {type(held).__name__}")
