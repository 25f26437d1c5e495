"""Makes the address of a logged request from its request line and its host."""

import re
from functools import lru_cache

from edgerec.formats.capture.json_records import Record, Records

INPUTS = ("request", "request_uri", "uri", "args", "query_string", "http_host", "host", "server_name", "scheme")
_HOST_FIELDS = ("http_host", "host", "server_name")
# A catch-all server is named `_`, and other names may be patterns.
_is_host = re.compile(r"[A-Za-z0-9][\w.-]*(:[0-9]+)?").fullmatch


def with_urls(records: Records) -> Records:
    for number, record in records:
        if "request" in record:
            record["request_method"], _, rest = str(record["request"]).partition(" ")
            target = rest.rpartition(" HTTP/")[0] or rest
        else:
            target = _target(record)
        if target.startswith("/"):
            for name in _HOST_FIELDS:
                if name in record and (origin := _origin(str(record[name]), _is_plain_http(record))):
                    target = origin + target
                    break
        record["url"] = target or record.get("url")
        yield number, record


def _target(record: Record) -> str:
    if record.get("request_uri"):
        return str(record["request_uri"])
    query = str(record.get("args") or record.get("query_string") or "-").removeprefix("?")
    return str(record.get("uri") or "") + ("" if query == "-" else f"?{query}")


def _is_plain_http(record: Record) -> bool:
    return record["scheme"] == "http" if "scheme" in record else record.get("server_port") in ("80", 80)


@lru_cache(maxsize=256)
def _origin(host: str, is_plain_http: bool) -> str:
    return f"{'http' if is_plain_http else 'https'}://{host.lower()}" if _is_host(host) else ""
