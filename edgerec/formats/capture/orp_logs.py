"""The lines in which ORP messages were logged: bare JSON (2013, 2014), Idomaar, and 2016."""

from msgspec.structs import replace

from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.events import AnyEvent
from edgerec.domain.settings import Limits
from edgerec.domain.times import parse_time
from edgerec.formats import orp, values

_IDOMAAR_FIELDS = 4


def is_tabbed(line: str) -> bool:
    kind, _, rest = line.partition("\t")
    return kind in orp.TYPES and "{" in rest


def is_message(fields: orp.Message) -> bool:
    """Tells a bare ORP message from a native event, which may carry unknown fields of the same names."""
    if "publisher" in fields or "article" in fields:
        return False
    return "context" in fields or "domainid" in fields or "code" in fields or fields.get("type") == orp.ERROR


def parse_bare(message: orp.Message, limits: Limits) -> list[AnyEvent]:
    if "domainid" in message:
        kind = "item_update"
    elif "context" not in message:
        kind = orp.ERROR
    else:
        kind = orp.stated_type(message) or ("recommendation_request" if "limit" in message else "")
    return _events(kind, message, "", limits)


def parse_tabbed(line: str, limits: Limits) -> list[AnyEvent]:
    """`type, JSON[,local time]` or Idomaar's `kind, id, time, JSON, entities`."""
    kind, _, rest = line.partition("\t")
    if rest.startswith("{"):
        body, brace, after = rest.rpartition("}")
        body, logged_at = (body + brace, after.strip(", \t")) if brace else (rest, "")
    elif len(parts := line.split("\t")) >= _IDOMAAR_FIELDS:
        logged_at, body = parts[2:_IDOMAAR_FIELDS]
    else:
        raise BadInput("bad line", f"{quoted(line)} is neither a JSON object nor a line of an ORP log")
    return _events(kind, values.json_object(body, limits), logged_at, limits)


def _events(kind: str, message: orp.Message, logged_at: str, limits: Limits) -> list[AnyEvent]:
    events = orp.parse_message(kind, message, limits)
    if all(event.time for event in events):
        return events
    if logged_at:
        time: int | None = parse_time(logged_at, orp.PLISTA_ZONE)
    else:
        time = orp.item_date(message, "updated_at", "created_at")
    return [replace(event, time=time) for event in events] if time and time > 0 else events
