"""The OpenAPI description, made from the same route table that the server runs on."""

import re
from collections.abc import Iterable
from typing import Any

import msgspec

from edgerec import __version__
from edgerec.formats import native
from edgerec.formats.fields import TIME_FIELDS
from edgerec.server.http import Route

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}
_ID: Schema = {"type": ["string", "integer"]}
_TIME: Schema = {"type": ["number", "string"], "description": "Epoch milliseconds or seconds, or ISO 8601."}
_PARAMETERS: dict[str, Schema] = {
    "limit": {"type": "integer", "minimum": 1},
    "last": {"type": "integer", "minimum": 1},
    "wait": {"type": "boolean"},
    "explain": {"type": "boolean"},
    "by": {"enum": ["clicks", "views"]},
    "scope": {"enum": ["all", "contest"]},
}
_ERROR: Schema = {"type": "object", "properties": {"error": _TEXT}, "required": ["error"]}


def describe(routes: Iterable[Route]) -> Schema:
    paths: dict[str, Schema] = {}
    for route in routes:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route)
    return {
        "openapi": "3.1.0",
        "info": {"title": "edgerec", "version": __version__},
        "paths": paths,
        "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def events_body() -> Schema:
    event = {"oneOf": [_event(name) for name in native.EVENT_TYPES]}
    return {
        "application/json": {"schema": {"oneOf": [event, {"type": "array", "items": event}]}},
        "application/x-ndjson": {"schema": _TEXT},
    }


def _event(name: str) -> Schema:
    fields = {field.name: field for field in msgspec.structs.fields(native.EVENT_TYPES[name])}
    properties: Schema = {"type": {"const": name}}
    for field in native.fields_of(name):
        schema = msgspec.json.schema(fields[field].type)
        properties[field] = _TIME if field in TIME_FIELDS else _ID if native.is_id(field) else schema
    required = ["type", *(field.name for field in fields.values() if field.required)]
    return {"title": name, "type": "object", "properties": properties, "required": required}


def _operation(route: Route) -> Schema:
    parameters = [_parameter(name, "path", True) for name in re.findall(r"{(\w+)", route.path)]
    parameters += [_parameter(name.rstrip("?"), "query", not name.endswith("?")) for name in route.query.split()]
    reply = {"type": "object", "required": route.reply.split()}
    content = {"application/json": {"schema": reply}} if route.reply else {"*/*": {}}
    operation: Schema = {
        "operationId": route.handler.__name__,
        "summary": route.handler.__doc__,
        "parameters": parameters,
        "security": [{"token": []}] if route.access in ("token", "read", "write") else [],
        "responses": {
            "200": {"description": "Done.", "content": content},
            "default": {"description": "Refused.", "content": {"application/json": {"schema": _ERROR}}},
        },
    }
    return operation | ({"requestBody": {"content": route.body}} if route.body else {})


def _parameter(name: str, place: str, required: bool) -> Schema:
    return {"name": name, "in": place, "required": required, "schema": _PARAMETERS.get(name, _TEXT)}
