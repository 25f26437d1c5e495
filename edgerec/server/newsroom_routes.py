"""Rules and erasure. Both are synced to the disk before they are acknowledged."""

import secrets

from aiohttp import web
from msgspec.structs import replace

from edgerec.domain.errors import BadInput, NotFound, quoted
from edgerec.domain.events import Erasure, RuleChange, reader_hash
from edgerec.domain.times import iso
from edgerec.engine.rule_reports import rule_as_json
from edgerec.formats import values
from edgerec.formats.rules import KINDS, parse_rule
from edgerec.server.http import Route, path_id, publisher_of, read_body, reply
from edgerec.server.service import Service

_RULE = {"type": "object", "properties": {"kind": {"enum": list(KINDS)}}, "required": ["kind"]}


async def post_rule(service: Service, request: web.BaseRequest) -> web.Response:
    """Adds a rule. It holds from the next answer on."""
    name, limits = publisher_of(service, request), service.config.limits
    given = values.json_object(await read_body(service, request), limits)
    if str(given.get("publisher", name)) != name:
        raise BadInput("bad field", "the body and the URL name different publishers")
    publisher, now = service.engine.publisher(name), service.now(name)
    rule = parse_rule(given, secrets.token_hex(5), now, limits)
    if publisher.rules.knows(rule.id):
        raise BadInput("repeated rule", f"a rule with the id {quoted(rule.id)} has been made already", 409)
    if rule.article:
        rule = replace(rule, article=publisher.catalogue.identify(rule.article))
    if len(publisher.rules.by_id) >= limits.rules:
        raise values.over_limit("the number of rules", "rules", limits)
    if rule.end and rule.end <= now:
        raise BadInput("bad field", f"`end` is in the past: it is now {iso(now, publisher.zone)}")
    warning = {}
    if not publisher.catalogue:
        warning["warning"] = f"publisher {quoted(name)} has no articles yet"
    elif rule.article and rule.article not in publisher.catalogue:
        warning["warning"] = f"article {quoted(rule.article)} is not in the catalogue yet"
    await service.record_change(RuleChange(publisher=name, time=now, rule=rule))
    return reply(rule_as_json(rule, publisher, now) | warning)


async def delete_rule(service: Service, request: web.BaseRequest) -> web.Response:
    """Lifts a rule. It stays in the history."""
    name, rule_id = publisher_of(service, request), path_id(request)
    service.admission.check_served_here(name)
    if rule_id not in service.engine.publisher(name).rules.by_id:
        raise NotFound(f"there is no rule {quoted(rule_id)}")
    author = values.identifier("author", request.query.get("author", ""), service.config.limits)
    await service.record_change(RuleChange(publisher=name, time=service.now(name), removes=rule_id, author=author))
    return reply({"removed": rule_id})


async def delete_reader(service: Service, request: web.BaseRequest) -> web.Response:
    """Erases a reader: from memory at once, and from the disk next. With `wait`, the reply waits for that too."""
    name, reader = publisher_of(service, request), path_id(request)
    waits = values.flag("wait", request.query.get("wait") or False)
    service.admission.check_served_here(name)
    if not service.admission.knows(name):
        raise NotFound(f"there is no publisher {quoted(name)}")
    was_known = reader in service.engine.publisher(name).readers
    # The journal may hold a reader that memory has long let go, so an unknown one is erased all the same.
    service.engine.publisher(name).about_to_erase.add(reader)
    await service.record_change(Erasure(publisher=name, time=service.now(name), hash=reader_hash(name, reader)))
    if waits and (failure := await service.log.scrubbed()):
        error = f"erased from memory, but not yet from the disk, which is tried again: {failure}"
        return reply({"error": error}, 503, {"Retry-After": "10"})
    return reply({"erased": True, "was_in_memory": was_known, "off_disk": waits})


ROUTES = (
    Route("POST", "/v1/rules", post_rule, "publisher", "id kind", {"application/json": {"schema": _RULE}}, "write"),
    Route("DELETE", "/v1/rules/{id}", delete_rule, "publisher author?", "removed", access="write"),
    Route("DELETE", "/v1/readers/{id}", delete_reader, "publisher wait?", "erased off_disk", access="write"),
)
