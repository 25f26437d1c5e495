"""Turns calls and events into HTTP requests, and responses into replies or errors."""

import os
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

import msgspec

from edgerec import __version__
from edgerec.client.errors import Busy, ClientError, Refused, Unavailable, WrongToken
from edgerec.client.steps import Response
from edgerec.domain.errors import quoted
from edgerec.domain.requests import Request
from edgerec.reports.calls import Call, Refusal


class Server:
    """Where the server is, and what each request tells it."""

    def __init__(self, url: str, token: str) -> None:
        try:
            parts = urlsplit(url.strip() if "://" in url else f"http://{url.strip()}")
            self.is_tls, self.host = parts.scheme == "https", (parts.hostname or "").encode("idna").decode()
            self.port = parts.port or (443 if self.is_tls else 80)
            is_plain = _is_one_word(self.host) and not ("@" in parts.netloc or parts.query or parts.fragment)
        except ValueError:
            is_plain = False
        if not (is_plain and self.host and parts.scheme in ("http", "https")):
            raise ClientError(f"{quoted(url)} is not an address such as http://127.0.0.1:8080")
        if not isinstance(token, str) or not (token := token.strip()).isascii() or not token.isprintable():
            raise ClientError("a token is one line of ASCII characters")
        self.origin, self.prefix = f"{parts.scheme}://{parts.netloc}", quote(parts.path.rstrip("/"), safe="/%")
        self.url = self.origin + self.prefix
        self.headers = {
            "Authorization": f"Bearer {token}",
            "Content-Type": "application/json",
            "User-Agent": f"edgerec/{__version__}",
        }


def _is_one_word(text: str) -> bool:
    return text.isprintable() and " " not in text


def target_of(call: Call[Any]) -> str:
    path, query = call.path(), msgspec.to_builtins(call, enc_hook=_as_builtin)
    query |= {name: value for name, value in query.pop("request", {}).items() if name not in Request.INTERNAL}
    if "{id}" in path:
        path = path.replace("{id}", quote(query.pop("id"), safe=""))
    return f"{path}?{urlencode(query, doseq=True)}" if query else path


def new_event_id() -> str:
    # Unlike a counter or `random`, this differs between forked workers.
    return os.urandom(12).hex()


def _as_builtin(value: object) -> object:
    """Such as Django's safe strings and query sets."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")


_encode = msgspec.json.Encoder(enc_hook=_as_builtin).encode


def encode(body: object) -> bytes:
    try:
        return _encode(body)
    except UnicodeEncodeError:
        import json

        # A visitor's header can hold a lone surrogate. Escaped, it is the server's to refuse, and raises nothing here.
        return json.dumps(msgspec.to_builtins(body, enc_hook=_as_builtin)).encode()


def decode_event(line: bytes) -> dict[str, Any]:
    # Unlike msgspec, it reads all that `encode` writes.
    import json

    return dict(json.loads(line))


@cache
def _decoder(call: type[Call[Any]]) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(call.reply_type())


def reply_to(call: type[Call[Any]], response: Response | None, url: str) -> Any:
    if response is None:
        raise Unavailable(f"no answer from {url}: is `edgerec serve` running there?")
    status = response.status
    try:
        if status == 200:
            return response.content if call.reply_type() is bytes else _decoder(call).decode(response.content)
        refusal = msgspec.json.decode(response.content, type=Refusal)
    except (msgspec.DecodeError, UnicodeError):
        refusal = Refusal(f"{url} answered with status {status}, and not as edgerec does")
        # A proxy has limits of its own.
        if status not in (413, 429, 503):
            raise Unavailable(refusal.error) from None
    if status == 401:
        raise WrongToken(
            f"{url} refused the token. The commands take it from --token-file, EDGEREC_TOKEN or --data-dir"
        )
    message = refusal.error if refusal.error.startswith(url) else f"{url}: {refusal.error}"
    if status in (429, 503):
        raise Busy(message, int(response.retry_after[:6]) if response.retry_after.isdecimal() else 1)
    if status == 408 or status >= 500:
        raise Unavailable(message)
    raise Refused(refusal, status)
