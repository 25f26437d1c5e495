"""The keyword arguments of the client's methods. docs/api.md says what each means; None counts as absent."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, TypedDict

from edgerec.domain.events import Action

Id = str | int
# Epoch seconds or milliseconds, or ISO 8601. With no zone it is UTC.
Time = datetime | float | str


class Context(TypedDict, total=False):
    publisher: str | None
    reader: Id | None
    article: Id | None
    category: str | None
    device: str | None
    region: str | None
    referrer: str | None
    team: str | None


class Ordering(TypedDict, total=False):
    widget: str | None
    strategy: str | None
    window: str | None
    explain: bool | None


class BoxFields(Ordering, total=False):
    limit: int | None
    exclude: Iterable[Id] | None
    tag: str | None
    premium: bool | None
    language: str | None
    author: str | None


class RankFields(Context, Ordering, total=False):
    pass


class RecommendFields(Context, BoxFields, total=False):
    pass


class PageFields(RecommendFields, total=False):
    view: bool
    previous: Id | None
    event_id: str | None
    time: Time | None


class EventFields(TypedDict, total=False):
    publisher: str | None
    time: Time | None
    event_id: str | None


class ReaderFields(EventFields, total=False):
    reader: Id | None


class ViewFields(ReaderFields, total=False):
    previous: Id | None
    category: str | None
    device: str | None
    region: str | None
    referrer: str | None
    team: str | None
    vector: dict[str, float] | None


class ShownFields(ReaderFields, total=False):
    widget: str | None
    device: str | None
    request_id: str | None
    team: str | None


class ClickFields(ShownFields, total=False):
    previous: Id | None
    position: int | None


class EngageFields(ReaderFields, total=False):
    action: Action | None
    seconds: float | None
    continued: bool | None


class InterestFields(ReaderFields, total=False):
    weight: float | None


class ArticleFields(EventFields, total=False):
    aliases: Iterable[Id] | None
    title: str | None
    summary: str | None
    author: str | None
    text: str | None
    url: str | None
    image: str | None
    category: str | None
    tags: Iterable[str] | None
    source: str | None
    language: str | None
    published_at: Time | None
    expires_at: Time | None
    seen_at: Time | None
    premium: bool | None
    video: bool | None
    recommendable: bool | None


class RuleFields(TypedDict, total=False):
    publisher: str | None
    id: str | None
    article: Id | None
    category: str | None
    tag: str | None
    slot: int | None
    factor: float | None
    life: str | None
    categories: Iterable[str] | None
    not_categories: Iterable[str] | None
    max_premium: int | None
    min_count: int | None
    min_views: int | None
    widget: str | None
    start: Time | None
    end: Time | None
    author: str | None
    note: str | None


def given(fields: Mapping[str, object], allowed: Any) -> dict[str, Any]:
    """Those that are not None. The server ignores an event's unknown field, so a typo must be caught here."""
    if not allowed.__optional_keys__.issuperset(fields):
        unknown = min(fields.keys() - allowed.__optional_keys__)
        raise TypeError(f"unexpected argument {unknown!r}: use {', '.join(allowed.__annotations__)}")
    return {name: value for name, value in fields.items() if value is not None}


def listed(ids: Iterable[Id]) -> list[Id]:
    if isinstance(ids, str):
        raise TypeError("give a list of articles, not one string")
    return list(ids)
