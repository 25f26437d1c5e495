"""Rules and erasure. Both are synced to the disk before they are acknowledged."""

import secrets
from zoneinfo import ZoneInfo

from aiohttp import web

from edgerec.domain.errors import BadInput
from edgerec.domain.events import RuleChange
from edgerec.domain.rules import Rule
from edgerec.formats import values
from edgerec.formats.rules import parse_rule
from edgerec.reports.calls import Refusal
from edgerec.reports.readers import DeleteReader, ErasureReceipt
from edgerec.reports.rules import DeleteRule, PostRule, Removal, RuleRow, added_rule
from edgerec.server.access import editor_of
from edgerec.server.bodies import read_body
from edgerec.server.http import Route, reply
from edgerec.server.openapi import Sent
from edgerec.server.service import Service


async def post_rule(service: Service, request: web.BaseRequest, call: PostRule) -> RuleRow:
    name, limits = call.publisher, service.config.limits
    given = values.json_object(await read_body(service, request), limits)
    if str(given.get("publisher") or name) != name:
        raise BadInput("bad field", "the body and the URL name different publishers")
    if editor := editor_of(service, request):
        given["author"] = editor
    now = service.now(name)
    zone = ZoneInfo(service.config.of(name).timezone)
    rule = service.admission.admit_rule(name, parse_rule(given, secrets.token_hex(5), now, limits, zone), now)
    await service.record_change(RuleChange(publisher=name, time=now, rule=rule))
    service.admission.check_rule_made(name, rule)
    return added_rule(name, service.engine.publisher(name), rule, now)


async def delete_rule(service: Service, request: web.BaseRequest, call: DeleteRule) -> Removal:
    now, author = service.now(call.publisher), editor_of(service, request) or call.author
    await service.record_change(service.admission.admit_removal(call.publisher, call.id, author, now))
    return Removal(call.id)


async def delete_reader(
    service: Service, request: web.BaseRequest, call: DeleteReader
) -> ErasureReceipt | web.Response:
    if service.log.is_behind_with_erasures(call.publisher) and (failure := await service.log.scrubbed()):
        error = f"not erased, as too many earlier erasures wait for the disk: {failure}"
        return reply(Refusal(error), 503, {"Retry-After": "10"})
    erasure = service.admission.admit_erasure(call.publisher, call.id, service.now(call.publisher))
    was_in_memory = any(True for _ in service.engine.publisher(call.publisher).registry.held_on(call.id))
    await service.record_change(erasure)
    if call.wait and (failure := await service.log.scrubbed()):
        error = f"erased from memory, but not yet from the disk, which is tried again: {failure}"
        return reply(Refusal(error), 503, {"Retry-After": "10"})
    remains_in = service.log.out_of_reach() if call.wait else None
    off_disk = call.wait and not remains_in
    return ErasureReceipt(erased=True, was_in_memory=was_in_memory, off_disk=off_disk, remains_in=remains_in)


ROUTES = (
    Route(PostRule, post_rule, "rules", {"application/json": Sent(Rule)}),
    Route(DeleteRule, delete_rule, "rules"),
    Route(DeleteReader, delete_reader, "write"),
)
