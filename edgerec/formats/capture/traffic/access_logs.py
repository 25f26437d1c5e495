"""Parses the lines of nginx and Apache access logs into records, by the names of nginx's variables.

`apachelogs` compiles the format, and reads escapes and custom times. Its `LogParser` is not used: its patterns for text
take exponential time over the `\\x16\\x03` lines that every public server logs, and its errors quote the line.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

import apachelogs
from apachelogs import util
from apachelogs.directives import format2regex
from apachelogs.timeutil import assemble_datetime

from edgerec.domain.errors import BadInput, UserError
from edgerec.formats.capture.json_records import Record, Records
from edgerec.formats.capture.lines import Chunk, numbered
from edgerec.formats.capture.reading import Diagnostics
from edgerec.formats.capture.traffic.mappings import ACCESS_LOG

_NGINX_VARIABLE = re.compile(r"\[\$time_local\]|\$\{?(\w+)\}?")
_NGINX_TIMES = {None: "%t", "time_local": "%{%d/%b/%Y:%H:%M:%S %z}t"}
# The library's names of fields, and of groups of fields.
_NGINX_NAMES = {
    "remote_host": "remote_addr", "remote_address": "remote_addr", "remote_client_address": "remote_addr",
    "request_line": "request", "request_uri": "uri", "request_query": "args", "virtual_host": "server_name",
    "server_name": "host",
}  # fmt: skip
_NGINX_PREFIXES = {"headers_in": "http_", "headers_out": "sent_http_", "cookies": "cookie_"}
_TIME = "request_time_fields"
_QUOTED = r'[^"\\]*+(?:\\.[^"\\]*+)*+'
# One word, or a list such as X-Forwarded-For. The list is taken whole, so it cannot be split in many ways.
_BARE = r'(?:[^\s",]++, )*+[^\s"]*?'
# A field that ends at one of these may hold spaces.
_DELIMITERS = "|\t;,]"
_LIBRARY_TEXTS = (util.clf_string.regex, util.clf_word.regex, util.esc_string.regex)


class LogFormat:
    def __init__(self, template: str, *parts: str) -> None:
        """`template` is a pattern with a `{}` for each part, which is in Apache's syntax."""
        compiled = [format2regex(part) for part in parts]
        groups = [group for part_groups, _ in compiled for group in part_groups]
        self.match = re.compile(template.format(*(_tightened(pattern) for _, pattern in compiled))).fullmatch
        self._names = [_nginx_name(name) for name, _, _ in groups]
        places = [at for at, name in enumerate(self._names) if name == "time_local"]
        self._time_parts = [(groups[at][0][1], groups[at][2]) for at in places]
        self._time_places = places
        self._has_usual_time = [groups[at][1] for at in places] == ["%t"]
        self._time = lru_cache(maxsize=256)(self._iso_time)
        self.fields = list(dict.fromkeys(self._names))

    def records(self, chunks: Iterable[Chunk], diagnostics: Diagnostics) -> Records:
        for number, line in numbered(chunks):
            try:
                yield number, self._record(line.strip())
            except ValueError:
                reason = "the line is not in the access log's format (see --log-format)"
                diagnostics.bad_line(number, BadInput("bad log line", reason))

    def _record(self, line: str) -> Record:
        if not (found := self.match(line)):
            raise ValueError
        texts = found.groups()
        record = {name: text for name, text in zip(self._names, texts, strict=False) if text is not None}
        if "\\" in line:
            record = {name: _unescaped(text) for name, text in record.items()}
        if self._has_usual_time:
            # It is parsed later, and only if the request is a view.
            record["time_local"] = record["time_local"].strip("[]")
        elif self._time_places:
            record["time_local"] = self._time(*[texts[at] for at in self._time_places])
        return record

    def _iso_time(self, *texts: str) -> str:
        parts = {name: convert(text) for (name, convert), text in zip(self._time_parts, texts, strict=True)}
        try:
            return str(assemble_datetime(parts).isoformat())
        except (AttributeError, OverflowError, OSError):
            raise ValueError from None


@cache
def log_format(custom: str | None) -> LogFormat:
    """Without a custom format: common, combined, either after a virtual host, and combined with more after it."""
    if custom is None:
        tail = ' "%{Referer}i" "%{User-Agent}i"', ' "%{X-Forwarded-For}i"'
        return LogFormat(r"(?:{}(?:{})? )??{}(?:{}(?:{})?(?:\s.*)?)?", "%v", ":%p", apachelogs.COMMON, *tail)
    try:
        return LogFormat("{}", _in_apache_syntax(custom.strip()))
    except apachelogs.Error as error:
        raise UserError(f"--log-format: {error}") from None


def check_format(custom: str) -> None:
    for what, names in ("time", ACCESS_LOG.fields["time"]), ("request", ACCESS_LOG.holds_article):
        if set(names).isdisjoint(log_format(custom).fields):
            example = """'$remote_addr [$time_local] "$request"' or '%h %t "%r"'"""
            raise UserError(f"--log-format has no {what}: give the format itself, such as {example}")


def _in_apache_syntax(custom: str) -> str:
    # As it stands in a configuration file, its quotes and tabs are escaped.
    custom = custom.replace('\\"', '"').replace("\\t", "\t")
    if not _NGINX_VARIABLE.search(custom):
        return custom
    return _NGINX_VARIABLE.sub(lambda name: _NGINX_TIMES.get(name[1], f"%{{{name[1]}}}e"), custom.replace("%", "%%"))


def _tightened(pattern: str) -> str:
    for text in _LIBRARY_TEXTS:
        pattern = pattern.replace(f'"({text})"', f'"({_QUOTED})"')
        for delimiter in map(re.escape, _DELIMITERS):
            pattern = pattern.replace(f"({text}){delimiter}", f"([^{delimiter}]*+){delimiter}")
            if pattern.endswith(f"{delimiter}({text})"):
                pattern = pattern.removesuffix(f"({text})") + "(.*)"
        pattern = pattern.replace(text, _BARE)
    return pattern


def _nginx_name(name: Any) -> str:
    """`name` is the library's: a field, or a group and a field in it."""
    group, field = name if isinstance(name, tuple) else (None, name)
    if group is None:
        field = re.sub("^(final|original)_", "", field)
        return _NGINX_NAMES.get(field, str(field))
    if group.endswith(_TIME):
        return "time_local"
    return _NGINX_PREFIXES.get(group, "") + str(field).lower().replace("-", "_")


def _unescaped(text: str) -> str:
    raw: bytes = util.unescape(text.encode().decode("latin-1"))
    return raw.decode(errors="replace")
