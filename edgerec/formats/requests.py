"""Requests for lists, as JSON bodies. As in a query, an unknown name is an error."""

from functools import cache
from typing import Any, NamedTuple

import msgspec

from edgerec.domain.errors import BadInput
from edgerec.domain.events import Event, View
from edgerec.domain.requests import Request
from edgerec.domain.settings import Limits
from edgerec.formats import values
from edgerec.formats.query import refuse_unknown
from edgerec.formats.validation import S, Validator, validator

# These say who is where, so they are the same for all the boxes of a page.
CONTEXT_FIELDS = frozenset(("reader", "article", "category", "device", "region", "referrer", "team"))
RANK_FIELDS = (*sorted(CONTEXT_FIELDS), "widget", "strategy", "window", "explain", "articles")
_ONLY_OF_THE_VIEW = ("previous", "event_id", "time")


class PageOptions(msgspec.Struct):
    view: bool = False


class GivenList(msgspec.Struct):
    ranked: tuple[str, ...]


class PageRequest(NamedTuple):
    boxes: list[Request]
    wants_view: bool
    # To be recorded first.
    view: View | None


class RequestParser:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._request, self._view = validator(Request, limits), validator(View, limits)
        self._options, self._given = validator(PageOptions, limits), validator(GivenList, limits)
        self.box_fields = dict.fromkeys(name for name in self._request.fields if name not in CONTEXT_FIELDS)
        self.page_fields = dict.fromkeys([*self._request.fields, *_ONLY_OF_THE_VIEW, "view", "boxes"])

    def publisher(self, given: object) -> str:
        is_clean = isinstance(given, str) and 0 < len(given) <= self._limits.id_length
        return str(given) if is_clean else validator(Event, self._limits).parse({"publisher": given}).publisher

    def request(self, given: dict[str, Any]) -> Request:
        return _parsed(self._request, given)

    def rank(self, given: dict[str, Any]) -> Request:
        refuse_unknown(given, RANK_FIELDS)
        try:
            articles = _parsed(self._given, {"ranked": given.pop("articles", None)}).ranked
        except BadInput as error:
            raise BadInput(error.kind, str(error).replace("`ranked`", "`articles`")) from None
        return msgspec.structs.replace(self.request(given), articles=articles)

    def page(self, given: dict[str, Any], publisher: str) -> PageRequest:
        """A box takes the page's fields where it has none of its own, but its `exclude` adds to the page's."""
        refuse_unknown(given, self.page_fields)
        if len(given) > len(self.page_fields):
            # The sender's own names would be copied into every box.
            given = {name: value for name, value in given.items() if name in self.page_fields}
        boxes, wants_view = given.pop("boxes", None), given.pop("view", None)
        of_view = {name: given.pop(name) for name in _ONLY_OF_THE_VIEW if name in given}
        if not isinstance(boxes, list) or not all(isinstance(box, dict) for box in boxes):
            raise values.bad_field("boxes", boxes, "a list of objects")
        if len(boxes) > self._limits.boxes:
            raise values.over_limit("the number of boxes", "boxes", self._limits)
        exclude = _parsed(self._request, {"exclude": given.pop("exclude")}).exclude if "exclude" in given else ()
        requests = [self._box(given, box, index) for index, box in enumerate(boxes)]
        # With no reader there is no history to keep the article just left out of the boxes.
        previous = of_view.get("previous")
        left = (
            (previous,) if previous and isinstance(previous, str) and len(previous) <= self._limits.label_length else ()
        )
        if exclude or left:
            requests = [msgspec.structs.replace(each, exclude=exclude + each.exclude + left) for each in requests]
        if not (wants_view is True or self._options.parse({"view": wants_view}).view):
            return PageRequest(requests, False, None)
        context = {name: value for name, value in given.items() if name in CONTEXT_FIELDS}
        # A front page has boxes too, and no article to count.
        has_article = context.get("article") not in (None, "")
        view = self._view.parse(context | of_view | {"publisher": publisher}) if has_article else None
        return PageRequest(requests, True, view)

    def _box(self, page: dict[str, Any], box: dict[str, Any], index: int) -> Request:
        try:
            refuse_unknown(box, self.box_fields)
            return _parsed(self._request, page | {name: value for name, value in box.items() if value is not None})
        except BadInput as error:
            raise BadInput(error.kind, f"box {index}: {error}") from None


request_parser = cache(RequestParser)


def _parsed(checks: Validator[S], given: dict[str, Any]) -> S:
    try:
        return checks.convert(given)
    except msgspec.ValidationError:
        refuse_unknown(given, checks.fields)
        return checks.parse(given)
