"""Where each source keeps the fields of a page view, and which of its rows are page views."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, tzinfo

from edgerec.domain.errors import UserError, quoted
from edgerec.formats.capture.filters import Condition
from edgerec.formats.capture.json_records import Records
from edgerec.formats.capture.traffic import ga4, matomo, requests


@dataclass(frozen=True)
class Source:
    name: str
    # A file is of this source if it has one of these fields, and a time and an article.
    marks: tuple[str, ...]
    # Our field -> theirs. The first that is not empty is taken.
    fields: Mapping[str, tuple[str, ...]]
    # A condition on a field that the row lacks is passed over.
    conditions: tuple[Condition, ...]
    # Makes one flat record for each hit.
    flatten: Callable[[Records], Records] = iter
    # Their fields that `flatten` reads.
    inputs: tuple[str, ...] = ()
    # The fields that `flatten` adds.
    outputs: tuple[str, ...] = ()
    # Their fields from which `flatten` makes the time and the article.
    holds_time: tuple[str, ...] = ()
    holds_article: tuple[str, ...] = ()
    # The zone of times that name none, where the source fixes it.
    zone: tzinfo | None = None
    is_in_time_order: bool = False

    def with_columns(self, columns: Mapping[str, str]) -> "Source":
        return replace(self, fields={**self.fields, **{ours: (theirs,) for ours, theirs in columns.items()}})

    def fits(self, has: Callable[[str], bool]) -> bool:
        needed = self.marks, self.fields["time"] + self.holds_time, self.fields["article"] + self.holds_article
        return all(any(map(has, names)) for names in needed)

    def names(self) -> list[str]:
        return [*self.inputs, *(name for names in self.fields.values() for name in names)]

    def check_columns(self, theirs: Collection[str], key: Callable[[str], str]) -> None:
        private = {key(name) for field in PRIVATE_FIELDS for name in self.fields.get(field, ())}
        for name in theirs:
            if key(name) in private:
                raise UserError(f"--column: {quoted(name)} is a network address or a user agent, which are never kept")


PRIVATE_FIELDS = ("address", "forwarded_for", "user_agent")


def _only(field: str, pattern: str, failing: str) -> Condition:
    return Condition(field, re.compile(pattern), True, failing)


# By the names of nginx's variables, to which Apache's directives are translated.
ACCESS_LOG = Source(
    name="access log",
    marks=("remote_addr", "http_user_agent"),
    fields={
        "time": ("msec", "time_iso8601", "time_local", "time"),
        "article": ("url",),
        "referrer": ("http_referer", "http_referrer", "referer", "referrer"),
        "address": ("remote_addr",),
        "forwarded_for": ("http_cf_connecting_ip", "http_true_client_ip", "http_x_forwarded_for", "http_x_real_ip"),
        "user_agent": ("http_user_agent", "user_agent"),
        "method": ("request_method", "method"),
        "status": ("status",),
        "purpose": ("http_sec_purpose", "http_purpose", "http_x_purpose", "http_x_moz"),
        "content_type": ("sent_http_content_type",),
    },
    conditions=(
        _only("method", "^GET$", "requests other than GET"),
        _only("status", "^(200|304)$", "errors and redirects"),
        _only("content_type", "html|^$", "assets"),
        Condition("purpose", re.compile("prefetch|preview"), False, "prefetches"),
    ),
    flatten=requests.with_urls,
    inputs=requests.INPUTS,
    outputs=("url", "request_method"),
    holds_article=("request", "request_uri", "uri"),
    is_in_time_order=True,
)
GA4 = Source(
    name="GA4",
    marks=("user_pseudo_id", "page_location", "event_params", "event_params.key"),
    fields={
        "time": ("event_timestamp", "event_time", "event_datetime"),
        "article": ("page_location", "page_url", "page_path"),
        "reader": ("user_pseudo_id",),
        "referrer": ("page_referrer",),
        "device": ("device.category", "device_category"),
        "event": ("event_name",),
    },
    conditions=(_only("event", "^page_view$", "events other than page views"),),
    flatten=ga4.with_parameters,
    inputs=ga4.INPUTS,
    outputs=("device.category",),
    holds_article=("event_params", *ga4.KEY_COLUMNS),
)
SNOWPLOW = Source(
    name="Snowplow",
    marks=("derived_tstamp", "collector_tstamp", "dvce_created_tstamp", "domain_userid"),
    fields={
        "time": ("derived_tstamp", "collector_tstamp", "dvce_created_tstamp"),
        "article": ("page_url", "page_urlpath"),
        "reader": ("domain_userid", "network_userid"),
        "referrer": ("page_referrer",),
        "event_id": ("event_id",),
        "device": ("dvce_type",),
        "address": ("user_ipaddress",),
        "user_agent": ("useragent",),
        "event": ("event", "event_name"),
    },
    conditions=(_only("event", "^page_view$", "events other than page views"),),
    zone=UTC,
)
MATOMO = Source(
    name="Matomo",
    marks=("idVisit", "visitorId"),
    fields={
        "time": ("timestamp",),
        "article": ("url",),
        "reader": ("visitorId", "idVisit"),
        "referrer": ("referrerUrl",),
        # The type is in the language of whoever exported it, and the icon's name is not.
        "device": ("deviceTypeIcon", "deviceType"),
        "address": ("visitIp",),
        "event": ("type",),
    },
    conditions=(_only("event", "^action$", "events other than page views"),),
    flatten=matomo.actions,
    inputs=("firstActionTimestamp",),
    holds_time=matomo.ACTION_FIELDS,
    holds_article=matomo.ACTION_FIELDS,
)
SOURCES = (SNOWPLOW, GA4, MATOMO, ACCESS_LOG)
