"""Opens a publisher's state as format 1 saved it.

Format 1 named articles by id everywhere, and kept blend's counts in arrays of one width. Every part of it must be
taken out here and given a place: one that is left over stops the load.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from math import exp2
from typing import Any
from zlib import crc32

import msgspec
import numpy as np
from numpy.typing import NDArray

from edgerec.catalogue import Catalogue, Description
from edgerec.catalogue.addresses import is_home_page
from edgerec.domain import state
from edgerec.domain.events import ArticleUpdate
from edgerec.engine.publisher import Publisher
from edgerec.experiments.assignment import Experiments
from edgerec.features.blend_inputs import TABLES, VIEWS_SLOW
from edgerec.features.content import Content
from edgerec.features.covisitation import Covisitation
from edgerec.kernels.context import joined
from edgerec.kernels.counters import DecayedCounter, WindowCounter
from edgerec.kernels.counting import category_code
from edgerec.kernels.keys import context_key, key_of
from edgerec.readers import ACTIONS, Readers

Parts = dict[str, msgspec.Raw]
_decode, _encode = msgspec.msgpack.decode, msgspec.msgpack.encode
_UNCHANGED = (
    "now",
    "is_provisional",
    "swept_at",
    "event_ids",
    "totals",
    "hours",
    "ages",
    "rules",
)
_CATEGORY_CODES = 1024


class _History(msgspec.Struct, array_like=True):
    articles: list[str] = []
    packed_times: bytes = b""


class _Reader(_History):
    active_at: int = 0
    page: str | None = None
    page_time: int = 0
    page_referrer: str | None = None
    depth: int = 0
    last_visit: int = 0
    actions: dict[str, _History] | None = None
    interests: dict[str, float] | None = None
    earlier_referrer: str | None = None


def load(publisher: Publisher, saved: bytes | msgspec.Raw) -> None:
    catalogue, features = publisher.catalogue, publisher.features
    with _parts(saved, "publisher") as parts, _parts(parts.pop("signals"), "signals") as signals:
        for name in filter(parts.__contains__, _UNCHANGED):
            state.load_attribute(publisher, name, parts.pop(name))
        for name in filter(parts.__contains__, publisher.MOVED):
            state.load_attribute(publisher.registry, name, parts.pop(name))
        _load_contest(publisher, parts.pop("contest"))
        if "experiments" in parts:
            _load_experiments(publisher.experiments, parts.pop("experiments"))
        _load_catalogue(catalogue, parts.pop("catalogue"))
        _load_readers(publisher.readers, catalogue, parts.pop("readers"))
        for name in ("views", "clicks"):
            _load_window(getattr(features.popularity, name), catalogue, signals.pop(name))
        for name in ("votes", "fast_votes", "slow_votes", "onward"):
            _load_decayed(getattr(features.popularity, name), catalogue, signals.pop(name))
        _load_blend(publisher, signals.pop("blend"))
        for name, place in (("promotion", features.position_bias), ("feedback", features.feedback)):
            if name in signals:
                state.load(place, signals.pop(name))
        if "content" in signals:
            _load_content(features.content, catalogue, signals.pop("content"))
    _join_spellings(publisher)
    _count_reads(publisher)
    publisher.restored()


def _count_reads(publisher: Publisher) -> None:
    """Only the hourly analytics reached back a week."""
    for start in sorted(publisher.hours.tallies):
        for article_id, views in publisher.hours.tally(start, "views", "all").counts.items():
            if article := publisher.catalogue.find(article_id):
                publisher.features.popularity.reads.add(article, start, views)


def _join_spellings(publisher: Publisher) -> None:
    """Each spelling of an address was an article of its own, and only a description's `url` was looked up."""
    catalogue = publisher.catalogue
    for article_id in list(catalogue.numbers):
        article = catalogue.numbers[article_id]
        first = catalogue.names.find(article_id) or article
        titles = {catalogue.descriptions[each].title for each in (article, first)} - {None}
        if first != article and len(titles) < 2:
            _merge(publisher, article, first)
    for article, known in enumerate(catalogue.descriptions):
        if known.url and not is_home_page(known.url):
            if (other := catalogue.find(known.url)) and not catalogue.descriptions[other].described_at:
                _merge(publisher, other, article)
            catalogue.names.add(article, known.url)
        publisher.features.content.mark(article)
    publisher.rules.follow(catalogue.names.changed, catalogue.identify)
    catalogue.names.changed.clear()


def _merge(publisher: Publisher, old: int, new: int) -> None:
    catalogue = publisher.catalogue
    catalogue.see_id(catalogue.ids[new], catalogue.columns.last_seen[old])
    publisher.merge_articles(old, new)
    publisher.features.content.analyse(new, None, None)


@contextmanager
def _parts(saved: bytes | msgspec.Raw, where: str) -> Iterator[Parts]:
    parts = state.split_by_name(saved)
    yield parts
    state.check_placed(parts, f"format 1, {where}")


def _number(catalogue: Catalogue, article_id: str, time: int = 0) -> int:
    """A history or a counter could name an article that the catalogue had forgotten."""
    if article_id not in catalogue.numbers:
        catalogue.remember(catalogue.add(article_id, time))
    return catalogue.numbers[article_id]


def _array(saved: msgspec.Raw, dtype: str) -> NDArray[Any]:
    shape, cells = _decode(saved)
    return np.frombuffer(cells, dtype).reshape(shape)


def _load_contest(publisher: Publisher, saved: msgspec.Raw) -> None:
    parts = state.split_by_name(saved)
    state.load_attribute(publisher.attributor, "recent", parts.pop("recent"))
    state.load(publisher.contest, _encode(parts))


def _load_experiments(experiments: Experiments, saved: msgspec.Raw) -> None:
    parts = _decode(saved)
    for arms in parts["participants"].values():
        for sums in arms.values():
            # Copies of the page and its time, which the reader table holds.
            del sums[6:8]
    state.load(experiments, _encode(parts))


def _load_catalogue(catalogue: Catalogue, saved: msgspec.Raw) -> None:
    columns = catalogue.columns
    with _parts(saved, "catalogue") as parts:
        held, remembered = (state.split_by_name(parts.pop(name)) for name in ("articles", "remembered"))
        catalogue.evictions = _decode(parts.pop("evictions"))
    # Equal publish times went by id, and now go by number.
    for article_id, row in sorted((held | remembered).items()):
        fields = _decode(row)
        article = catalogue.add(fields.pop("id"), fields.pop("first_seen"))
        for name in ("last_seen", "views", "age_marks"):
            getattr(columns, name)[article] = fields.pop(name, 0)
        stated = {
            name: fields.pop(name, None) for name in ("published_at", "expires_at", "recommendable", "premium", "video")
        }
        stated |= {name: fields.get(name) for name in ("category", "title", "url")}
        catalogue.write(article, ArticleUpdate(publisher="", article=article_id, **stated))
        catalogue.descriptions[article] = msgspec.convert(fields, Description)
        catalogue.label(article, catalogue.descriptions[article].labels)
    for ids, order in ((held, columns.held), (remembered, catalogue.remembered)):
        for article_id in ids:
            order.touch(catalogue.numbers[article_id])
    catalogue.redated.clear()
    catalogue.restored()


def _load_readers(readers: Readers, catalogue: Catalogue, saved: msgspec.Raw) -> None:
    columns = readers.columns
    with _parts(saved, "readers") as parts:
        chunks, evictions = _decode(parts.pop("by_id"), type=list[msgspec.Raw]), _decode(parts.pop("evictions"))
    for chunk in chunks:
        for reader_id, known in _decode(chunk, type=dict[str, _Reader]).items():
            reader = readers.see(reader_id, known.active_at)
            for action, history in {"view": known, **(known.actions or {})}.items():
                for article_id, time in zip(history.articles, memoryview(history.packed_times).cast("q"), strict=True):
                    columns.record(reader, ACTIONS.index(action), _number(catalogue, article_id, time), time)
            if known.page:
                page = _number(catalogue, known.page, known.page_time)
                columns.open_page(reader, page, known.page_time, readers.site_key(known.page_referrer))
            columns.earlier_referrers[reader] = readers.site_key(known.earlier_referrer)
            columns.depths[reader], columns.last_visits[reader] = known.depth, known.last_visit
            for label, weight in (known.interests or {}).items():
                readers.set_interest(reader, label, weight)
    readers.evictions += evictions


def _load_window(counter: WindowCounter, catalogue: Catalogue, saved: msgspec.Raw) -> None:
    with _parts(saved, "window") as parts:
        for name in filter(parts.__contains__, ("aside", "inside", "hits")):
            for time, article_id in _decode(parts.pop(name)):
                counter.add(_number(catalogue, article_id, time), time)


def _load_decayed(counter: DecayedCounter, catalogue: Catalogue, saved: msgspec.Raw) -> None:
    """A score was the logarithm of a sum whose landmark was 1970."""
    with _parts(saved, "decayed counter") as parts:
        scores, half_life, newest = (_decode(parts.pop(name)) for name in ("scores", "half_life", "newest"))
    for article_id, score in scores.items():
        counter.add(_number(catalogue, article_id, newest), newest, exp2(score - newest / half_life))


def _load_content(content: Content, catalogue: Catalogue, saved: msgspec.Raw) -> None:
    parts = state.split_by_name(saved)
    library = state.split_by_name(parts["library"])
    clusters = _decode(library["clusters"])
    # Each began with a copy of its article's publish time.
    clusters["reports"] = {article_id: report[1:] for article_id, report in clusters["reports"].items()}
    labelled = {label: [catalogue.numbers[id] for id in ids] for label, ids in _decode(parts["labelled"]).items()}
    for newest in labelled.values():
        newest.sort(key=catalogue.columns.publish_time, reverse=True)
    state.load(content, _encode({**parts, "library": {**library, "clusters": clusters}, "labelled": labelled}))


def _load_blend(publisher: Publisher, saved: msgspec.Raw) -> None:
    covisitation = publisher.features.covisitation
    with _parts(saved, "blend") as parts:
        state.load(covisitation.active.clock, parts.pop("clock"))
        state.load(
            publisher.blend.budget,
            _encode({name: parts.pop(name) for name in ("saved_steps", "entries") if name in parts}),
        )
        model = state.split_by_name(parts.pop("model"))
        model["second_moment"] = model.pop("spread")
        state.load(publisher.blend.model, _encode(model))
        _load_view_counts(covisitation, publisher.catalogue, parts.pop("active"))
        _load_tables(covisitation, parts.pop("associations"))


def _load_view_counts(covisitation: Covisitation, catalogue: Catalogue, saved: msgspec.Raw) -> None:
    """Every article keeps its slot."""
    with _parts(saved, "active articles") as parts:
        ids, names, landmark = (_decode(parts.pop(name)) for name in ("ids", "pulse_names", "anchor"))
        counts, by_category = _array(parts.pop("pulses"), "<f4"), _array(parts.pop("category_pulse"), "<f4")
        slots = {
            "extent": len(ids),
            "slot_articles": np.array([_number(catalogue, id) if id else 0 for id in ids], np.int32).tobytes(),
            "lifetime_views": _array(parts.pop("views"), "<f8").tobytes(),
            "free_slots": parts.pop("free"),
        }
        # Copies of what the article table holds.
        del parts["born"], parts["category"]
    decay = {"landmarks": np.array([landmark], np.float64).tobytes()}
    # Slot 0 held the total.
    by_name = {
        name: {"counts": bytes(4) + row[1:].tobytes(), "total": float(row[0]), "decay": decay}
        for name, row in zip(names, counts, strict=True)
    }
    # A category's code came from another hash.
    recoded = np.zeros_like(by_category)
    for category in {known.category for known in catalogue.descriptions}:
        old_code = 1 + crc32(category.encode()) % (_CATEGORY_CODES - 1) if category else 0
        recoded[category_code(context_key(category))] += by_category[old_code]
    slots["categories"] = by_name[VIEWS_SLOW.name] | {"counts": recoded.tobytes()}
    state.load(covisitation.view_counts, _encode(by_name))
    state.load(covisitation.active, _encode(slots))


def _load_tables(covisitation: Covisitation, saved: msgspec.Raw) -> None:
    with _parts(saved, "associations") as parts:
        rows, landmarks, evictions, width = (
            _decode(parts.pop(name)) for name in ("rows", "anchors", "evictions", "width")
        )
        slots = np.frombuffer(_decode(parts.pop("slot_bytes")), "<u2").reshape(-1, width)
        counts = np.frombuffer(_decode(parts.pop("count_bytes")), "<f4").reshape(-1, width)
        # These told when to widen all rows at once, and each row now grows by itself.
        del parts["crowding"], parts["crowding_since"]
    referrers = {"", *rows.get("referrer", ())}
    for listed in filter(lambda listed: listed.name in rows, TABLES):
        table, is_pair = covisitation.tables[listed.name], listed.key in ("page_and_referrer", "route")
        for name, old_row in rows.pop(listed.name).items():
            key = joined(*map(key_of, _pair(name, referrers))) if is_pair else key_of(name)
            row = table.find(key) or table.open_row(key, landmarks[old_row])
            for slot, value in zip(slots[old_row].tolist(), counts[old_row].tolist(), strict=True):
                if value:
                    table.append(row, slot, value)
        table.evictions += evictions.pop(listed.name, 0)
    state.check_placed(rows | evictions, "format 1, tables")


def _pair(name: str, referrers: set[str]) -> tuple[str, str]:
    """A referrer and a second name were joined by a space, and either might hold spaces itself."""
    splits = [(name[:place], name[place + 1 :]) for place, letter in enumerate(name) if letter == " "]
    return next((split for split in reversed(splits) if split[0] in referrers), splits[0])
