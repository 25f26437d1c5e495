"""What each field of a native event or request may hold.

A field has a clean form, which msgspec decodes and validates in one pass, and a check. The check takes the loose forms
too, such as an integer for an id, and says what is wrong with the rest.
"""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, get_args

from msgspec import Meta

from edgerec.domain.errors import BadInput
from edgerec.domain.events import Action
from edgerec.domain.settings import Limits
from edgerec.domain.times import LEAST_MILLISECONDS, YEAR_9000, parse_time
from edgerec.formats import values


class Field(NamedTuple):
    check: Callable[[str, Any, Limits], object]
    # The type of the values that the check passes unchanged, if it has one.
    clean: Callable[[Limits], object] | None = None


def _time(name: str, value: object, _: Limits) -> int:
    try:
        return parse_time(value)
    except BadInput as error:
        raise BadInput(error.kind, f"`{name}`: {error}") from None


def _action(name: str, value: object, _: Limits) -> object:
    if value not in get_args(Action):
        raise values.bad_field(name, value, "finish, like or share")
    return value


def _vector(name: str, value: object, limits: Limits) -> dict[str, float] | None:
    if not isinstance(value, dict):
        raise values.bad_field(name, value, "an object of ids and weights")
    ids = values.identifiers(name, list(value), limits)
    return {id: values.number(name, value[id], 0, 1e9) for id in ids} or None


def _team(name: str, value: object, limits: Limits) -> str | None:
    """Team -1 is the contest's way to say that there is none."""
    team = values.identifier(name, value, limits)
    return None if team == "-1" else team


def _exclude(name: str, value: object, limits: Limits) -> tuple[str, ...]:
    return values.identifiers(name, value.split(",") if isinstance(value, str) else value, limits)


def _clean_id(limits: Limits) -> Any:
    return Annotated[str, Meta(min_length=1, max_length=limits.id_length)]


def _clean_ids(limits: Limits) -> object:
    return Annotated[tuple[_clean_id(limits), ...], Meta(max_length=limits.list_length)]  # type: ignore[misc]


def _number(least: float, most: float) -> Field:
    return Field(
        lambda name, value, _: values.number(name, value, least, most),
        lambda _: Annotated[float, Meta(ge=least, le=most)],
    )


def _whole_number(most: Callable[[Limits], int]) -> Field:
    return Field(
        lambda name, value, limits: values.whole_number(name, value, 1, most(limits)),
        lambda limits: Annotated[int, Meta(ge=1, le=most(limits))],
    )


ID = Field(values.identifier, _clean_id)
TEAM = Field(_team)
TIME = Field(_time, lambda _: Annotated[int, Meta(ge=LEAST_MILLISECONDS, lt=YEAR_9000)])
_LABEL = Field(values.label, lambda limits: Annotated[str, Meta(max_length=limits.label_length)])
_FLAG = Field(lambda name, value, _: values.flag(name, value), lambda _: bool)
TIME_FIELDS = ("time", "published_at", "expires_at", "seen_at")
_FIELDS = {
    **dict.fromkeys(TIME_FIELDS, TIME),
    **dict.fromkeys(("title", "url", "image", "referrer"), _LABEL),
    **dict.fromkeys(("articles", "tags"), Field(values.identifiers, _clean_ids)),
    **dict.fromkeys(("premium", "video", "recommendable", "explain"), _FLAG),
    "text": Field(values.text, lambda limits: Annotated[str, Meta(max_length=limits.text_length)]),
    "action": Field(_action, lambda _: Action),
    "vector": Field(_vector),
    "team": TEAM,
    "position": _whole_number(lambda _: 10_000),
    "seconds": _number(0, 604_800),
    "weight": _number(-1, 1),
    "limit": _whole_number(lambda limits: limits.limit),
    "exclude": Field(_exclude, _clean_ids),
}


def field_named(name: str) -> Field:
    """Any that is not listed is an id."""
    return _FIELDS.get(name, ID)
