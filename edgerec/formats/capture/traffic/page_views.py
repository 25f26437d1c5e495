"""Makes views of articles from the records of any source, by its mapping."""

from collections.abc import Container, Iterator
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from msgspec.structs import force_setattr

from edgerec.domain.errors import BadInput
from edgerec.domain.events import View
from edgerec.formats import values
from edgerec.formats.capture.cells import ABSENT, read_cell
from edgerec.formats.capture.filters import first_failure
from edgerec.formats.capture.json_records import Record, Records, text_at, value_at
from edgerec.formats.capture.reading import DEFAULT_PUBLISHER, UNNAMED, Diagnostics, ReadOptions
from edgerec.formats.capture.traffic.mappings import ACCESS_LOG, Source
from edgerec.formats.capture.traffic.pages import Page, page_at
from edgerec.formats.capture.traffic.referrers import Referrers
from edgerec.formats.capture.traffic.visitors import device_class, reader_id
from edgerec.formats.crawlers import is_crawler
from edgerec.formats.dates import parse_date
from edgerec.formats.validation import validator

# The fields that a filter has in every source, beside the source's own.
PAGE_FIELDS = ("article", "host", "path")
# Referrers are split this many views late, so that the first views gain from what the next ones show of the site.
_LOOK_AHEAD = 500
# The last is what Snowplow writes for a reader who is tracked anonymously.
_EMPTY = ABSENT | {"(not set)", "00000000-0000-0000-0000-000000000000"}
_COPIED_FIELDS = ("publisher", "reader", "event_id", "previous", "category", "region")


class PageViews:
    def __init__(
        self, source: Source, options: ReadOptions, diagnostics: Diagnostics, present: Container[str] | None
    ) -> None:
        """`present` holds the fields that a record can have, if that is known, so that no other is looked for."""
        self._source, self._options, self._diagnostics = source, options, diagnostics
        self._fields = {
            ours: [name for name in theirs if present is None or name in present]
            for ours, theirs in source.fields.items()
        }
        self._is_log = source.name == ACCESS_LOG.name
        self._copied = [name for name in _COPIED_FIELDS if name in source.fields]
        self._conditions = [(each, names) for each in source.conditions if (names := self._fields[each.field])]
        self._validator = validator(View, options.limits)
        self._referrers = Referrers()
        self._time = lru_cache(maxsize=256)(self._parse_time)

    def read(self, records: Records) -> Iterator[View]:
        hits = self._hits(records)
        while some := list(islice(hits, _LOOK_AHEAD)):
            for view, page, referrer in some:
                if referrer:
                    previous, host = self._referrers.split(page, referrer)
                    if previous and len(previous) <= self._options.limits.id_length and not view.previous:
                        force_setattr(view, "previous", previous)
                    if host and len(host) <= self._options.limits.label_length:
                        force_setattr(view, "referrer", host)
                yield view

    def _hits(self, records: Records) -> Iterator[tuple[View, Page, str]]:
        for number, record in self._source.flatten(records):
            try:
                page = self._article(record)
                if isinstance(page, str):
                    self._diagnostics.leave_out(page)
                    continue
                view = self._view(record, page)
            except BadInput as error:
                self._diagnostics.bad_line(number, error)
                continue
            referrer = self._text(record, "referrer")
            self._referrers.learn(page, referrer)
            yield view, page, referrer

    def _text(self, record: Record, field: str) -> str:
        for name in self._fields.get(field, ()):
            value = value_at(record, name) if "." in name else record.get(name)
            if type(value) is str:
                if value not in _EMPTY:
                    return value
            elif type(value) in (int, float):
                return str(value)
        return ""

    def _article(self, record: Record) -> Page | str:
        """The page that was read, or what the note calls the record if it is left out."""
        has, options = record.keys(), self._options
        for condition, names in self._conditions:
            if not has.isdisjoint(names) and not condition.holds(self._text(record, condition.field)):
                return condition.failing
        if not (url := self._text(record, "article")):
            raise BadInput("missing field", f"there is no page address ({self._source.fields['article'][0]})")
        page = page_at(options.site + url if options.site and url[0] == "/" else url)
        if page.left_out_as:
            return page.left_out_as
        user_agent = self._text(record, "user_agent")
        # Every browser sends one.
        if is_crawler(user_agent) if user_agent else self._is_log and "http_user_agent" in has:
            return "crawlers"
        if options.where and (failure := first_failure(options.where, partial(self._filtered_text, record, page))):
            return failure
        return page

    def _filtered_text(self, record: Record, page: Page, field: str) -> str | None:
        if field in PAGE_FIELDS:
            return page[PAGE_FIELDS.index(field)]
        return self._text(record, field) if field in self._fields else text_at(record, field)

    def _view(self, record: Record, page: Page) -> View:
        fields: dict[str, Any] = {name: text for name in self._copied if (text := self._text(record, name))}
        fields["time"], fields["article"] = self._time(self._text(record, "time")), page.address
        user_agent = self._text(record, "user_agent")
        fields["device"] = device_class(user_agent or self._text(record, "device"))
        if self._is_log and "reader" not in fields:
            address, forwarded_for = self._text(record, "address"), self._text(record, "forwarded_for")
            if address or forwarded_for:
                fields["reader"] = reader_id(self._options.reader_key, address, forwarded_for, user_agent)
        is_unnamed = "publisher" not in fields and not self._options.publisher
        fields.setdefault("publisher", self._options.publisher or DEFAULT_PUBLISHER)
        view = self._validator.parse(fields)
        if is_unnamed:
            self._diagnostics.remark(UNNAMED)
        if self._is_log and not user_agent:
            self._diagnostics.remark("views from a log with no user agents, among which crawlers cannot be told")
        if not self._is_log and record.keys().isdisjoint(self._fields["event"]):
            self._diagnostics.remark("rows that have no event name and are taken for page views")
        return view

    def _parse_time(self, text: str) -> int:
        if not text:
            raise values.missing_field(self._source.fields["time"][0])
        zone = self._source.zone or self._options.timezone
        return parse_date(text if text.isdigit() else str(read_cell("time", text)), zone, self._options.date_order)
