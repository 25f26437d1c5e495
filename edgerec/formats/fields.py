"""What each field of an event, a request or a rule may hold, and the loose forms in which it may be sent."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, NamedTuple

from msgspec import Meta

from edgerec.domain.settings import Limits
from edgerec.domain.times import LEAST_MILLISECONDS, YEAR_9000, Span, parse_time

TIME_FIELDS = ("time", "published_at", "expires_at", "seen_at")
_LooseId = str | int
_LooseTime = Annotated[float | str, Meta(description="Epoch milliseconds or seconds, or ISO 8601.")]


class Field(NamedTuple):
    # The type that msgspec validates against, and the same in words.
    valid: Any
    expected: str
    # The forms that may be sent, for the OpenAPI description. msgspec reads numbers and flags from text itself.
    loose: Any
    # Turns a loose form into the valid one, or into None if it counts as absent.
    tidy: Callable[[Any], object] = lambda value: value
    # The setting that limits the length of its strings.
    setting: str = "id_length"
    # The values that need no tidying, where those are not all the valid ones.
    clean: Any = None
    # The setting that limits how many items it has.
    list_setting: str = "list_length"


def _tidy_id(value: object) -> object:
    return str(value) if type(value) is int else None if value == "" else value


def _tidy_ids(value: object) -> object:
    return [id for id in map(_tidy_id, value) if id is not None] if isinstance(value, list) else value


def _number(kind: type, least: float, most: float) -> Field:
    valid = Annotated[kind, Meta(ge=least, le=most)]  # type: ignore[valid-type]

    def tidy(value: object) -> object:
        """msgspec reads only JSON's spelling of a number, and people write 01, +5 and .5 too."""
        with suppress(ValueError):
            return (float(value) if value else None) if isinstance(value, str) else value
        return value

    return Field(valid, f"a {'whole ' if kind is int else ''}number from {least} to {most}", valid | str, tidy)


def _string(setting: str, limits: Limits) -> Field:
    valid = Annotated[str, Meta(max_length=getattr(limits, setting))]
    return Field(valid, "a string", valid, setting=setting)


@cache
def fields_within(limits: Limits) -> dict[str, Field]:
    """By name. Any other string is an id, as `article` is."""
    id: Any = Annotated[str, Meta(min_length=1, max_length=limits.id_length)]
    an_id = Field(id, "a string or an integer", _LooseId, _tidy_id)
    bounded = Meta(max_length=limits.list_length)
    ids = Field(Annotated[tuple[id, ...], bounded], "a list of strings or integers", list[_LooseId | None], _tidy_ids)
    milliseconds = Annotated[int, Meta(ge=LEAST_MILLISECONDS, lt=YEAR_9000)]
    weights = dict[id, Annotated[float, Meta(ge=0, le=1e9)]]
    return {
        "article": an_id,
        **dict.fromkeys(
            (*TIME_FIELDS, "start", "end"), Field(int, "a time", _LooseTime, parse_time, clean=milliseconds)
        ),
        **dict.fromkeys(("title", "summary", "url", "image", "referrer", "note"), _string("label_length", limits)),
        **dict.fromkeys(("articles", "aliases", "tags", "categories", "not_categories"), ids),
        **dict.fromkeys(
            ("premium", "video", "recommendable", "continued", "explain", "wait", "dry_run", "view"),
            Field(bool, "true or false", bool | _LooseId),
        ),
        **dict.fromkeys(("max_premium", "min_count", "min_views"), _number(int, 0, 10**6)),
        **dict.fromkeys(("limit", "slot"), _number(int, 1, limits.limit)),
        "text": _string("text_length", limits),
        "position": _number(int, 1, 10_000),
        "seconds": _number(float, 0, 604_800),
        "weight": _number(float, -1, 1),
        "factor": _number(float, 0.01, 100),
        "life": Field(int, "a length of time", str, lambda value: int(Span.parse(value))),
        "vector": Field(
            Annotated[weights, bounded, Meta(min_length=1)],
            "an object of ids and weights",
            dict[str, float | str],
            lambda value: {id: each for id, each in value.items() if id} or None if isinstance(value, dict) else value,
        ),
        # Team -1 is the contest's way to say that there is none.
        "team": an_id._replace(
            valid=Annotated[id, Meta(pattern=r"^(?!-1\Z)")],
            tidy=lambda value: None if value in (-1, "-1") else _tidy_id(value),
        ),
        "ranked": ids._replace(valid=Annotated[tuple[id, ...], Meta(max_length=limits.ranked)], list_setting="ranked"),
        "exclude": ids._replace(
            valid=Annotated[tuple[id, ...], Meta(max_length=limits.exclude)],
            list_setting="exclude",
            loose=list[_LooseId | None] | str,
            tidy=lambda value: _tidy_ids(value.split(",", limits.message_values) if isinstance(value, str) else value),
        ),
    }
