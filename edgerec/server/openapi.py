"""The OpenAPI description, made from the structs that the server itself parses into and encodes."""

import re
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

import msgspec

from edgerec import __version__
from edgerec.domain.settings import Limits
from edgerec.formats.fields import fields_within
from edgerec.formats.native import EVENT_TYPES
from edgerec.formats.query import QueryParser
from edgerec.formats.requests import RequestParser
from edgerec.formats.validation import validator
from edgerec.reports.calls import Refusal
from edgerec.server.http import Route

Schema = dict[str, Any]
# Required, but the URL or the server may supply them.
_SUPPLIED = ("publisher", "id")


class Sent(NamedTuple):
    """A body that is validated into this struct, or into only some of its fields."""

    kind: type[msgspec.Struct]
    only: tuple[str, ...] | None = None
    # Fields that the route takes besides.
    also: tuple[str, ...] = ()


class PageBody(NamedTuple):
    """A page's fields, or only some, and its boxes."""

    only: tuple[str, ...] | None = None


class RankBody(NamedTuple):
    fields: tuple[str, ...]


class Events(NamedTuple):
    """A body of one event, or an array of them. With only some fields they are a page's, which describes no article."""

    only: tuple[str, ...] | None = None


def describe(routes: Sequence[Route[Any]], limits: Limits) -> Schema:
    components: Schema = {}

    def schema_of(kind: object) -> Schema:
        (schema,), found = msgspec.json.schema_components([kind], ref_template="#/components/schemas/{name}")
        components.update(found)
        return schema

    paths: dict[str, Schema] = {}
    for route in routes:
        answer = route.call.reply_type()
        content = {"*/*": {}} if answer in (str, bytes) else {"application/json": {"schema": schema_of(answer)}}
        operation = paths.setdefault(route.call.path(), {})[route.call.method().lower()] = {
            "operationId": re.sub(r"(?<=.)(?=[A-Z])", "_", route.call.__name__).lower(),
            "summary": route.call.__doc__,
            "parameters": _parameters(route, limits),
            "security": [] if route.access in ("open", "browser", "orp") else [{"token": []}],
            "responses": {
                "200": {"description": "Done.", "content": content},
                "default": {"description": "Refused.", "content": {"application/json": {"schema": schema_of(Refusal)}}},
            },
        }
        if route.body:
            bodies = {media: _as_media(media, schema_of(_as_sent(body, limits))) for media, body in route.body.items()}
            operation["requestBody"] = {"required": route.access != "orp", "content": bodies}
    return {
        "openapi": "3.1.0",
        "info": {"title": "edgerec", "version": __version__},
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _parameters(route: Route[Any], limits: Limits) -> list[Schema]:
    parser, in_path = QueryParser(route.call, limits), re.findall(r"{(\w+)", route.call.path())
    schemas = {name: {"type": "string"} for name in in_path}
    schemas |= {name: msgspec.json.schema(field.valid) for name, field in parser.parameters.items()}
    return [
        {
            "name": name,
            "in": "path" if name in in_path else "query",
            "required": name in (*in_path, *parser.required),
            # A pattern here is Python's, and only tells what is not tidy yet.
            "schema": {key: value for key, value in schema.items() if key != "pattern"},
        }
        for name, schema in schemas.items()
    ]


def _as_sent(body: object, limits: Limits) -> Any:
    """The type that has every form which validation takes: nulls, integers for ids, times as text."""
    if isinstance(body, Events):
        kinds = [kind for tag, kind in EVENT_TYPES.items() if not (body.only and tag == "article")]
        event = reduce(or_, (_as_sent(Sent(kind, body.only), limits) for kind in kinds))
        return event | list[event]  # type: ignore[valid-type]
    if isinstance(body, PageBody):
        box = msgspec.defstruct("BoxRequest", _optional(RequestParser(limits).box_fields, limits))
        names = body.only or ["publisher", *RequestParser(limits).page_fields]
        fields = _optional([name for name in names if name != "boxes"], limits)
        return msgspec.defstruct("BrowserPage" if body.only else "PageWithBoxes", [("boxes", list[box]), *fields])  # type: ignore[valid-type]
    if isinstance(body, RankBody):
        fields = _optional([name for name in body.fields if name != "articles"], limits)
        name = "GivenList" if "publisher" in body.fields else "BrowserGivenList"
        return msgspec.defstruct(name, [("articles", fields_within(limits)["ranked"].loose), *fields])
    if not isinstance(body, Sent):
        return body
    checks, config = validator(body.kind, limits), body.kind.__struct_config__
    fields = [
        (name, field.loose) if name in checks.required and name not in _SUPPLIED else (name, field.loose | None, None)
        for name, field in checks.fields.items()
        if not body.only or name in body.only
    ]
    name, doc = (
        ("Page" if body.only else "") + body.kind.__name__,
        {"__doc__": (body.kind.__doc__ or "").partition("\n")[0]},
    )
    return msgspec.defstruct(
        name,
        [*fields, *_optional(body.also, limits)],
        namespace=doc,
        kw_only=True,
        tag=config.tag,
        tag_field=config.tag_field,
    )


def _optional(names: Iterable[str], limits: Limits) -> list[Any]:
    known = fields_within(limits)
    return [(name, known.get(name, known["article"]).loose | None, None) for name in names]


def _as_media(media: str, schema: Schema) -> Schema:
    """A page sends its JSON as plain text, which needs no preflight."""
    wrapped = {"type": "string", "contentMediaType": "application/json", "contentSchema": schema}
    return {"schema": wrapped if media == "text/plain" else schema}
