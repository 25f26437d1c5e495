"""Reads the config file into settings."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from edgerec.domain.errors import UserError
from edgerec.domain.settings import Config, PublisherSettings
from edgerec.domain.times import Span

T = TypeVar("T")


def load_config(path: Path | None) -> Config:
    if path is None:
        return Config()
    try:
        return parse_config(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise UserError(f"cannot read the config file {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, UserError) as error:
        raise UserError(f"{path}: {error}") from None


def parse_config(tables: dict[str, Any]) -> Config:
    """A publisher's table is laid over [defaults]."""
    config = _convert({**tables, "publishers": {}}, Config, "")
    own_tables = _convert(tables.get("publishers", {}), dict[str, dict[str, Any]], "publishers.")
    for name, own in own_tables.items():
        for key in (key for key, value in own.items() if isinstance(value, dict) and not hasattr(config.defaults, key)):
            raise UserError(
                f'publishers.{name}: there is no setting `{key}`; write a name with a dot as "{name}.{key}"'
            )
    publishers = {
        name: _convert(tables.get("defaults", {}) | own, PublisherSettings, f"publishers.{name}.")
        for name, own in own_tables.items()
    }
    try:
        return replace(config, publishers=publishers)
    except ValueError as error:
        raise UserError(str(error)) from None


_PATTERN_HINTS = {
    "origins": 'write an origin in lower case with no path, such as "https://www.news.example"',
    "log.url": "expected nats://HOST:PORT or tls://HOST:PORT, several between commas",
    "url": "expected an http or https address",
    "_key": "a key needs 16 or more ASCII characters, with no spaces",
}


def _convert(table: object, kind: type[T], prefix: str) -> T:
    try:
        return msgspec.convert(table, kind, dec_hook=lambda _, value: Span.parse(value))
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$")
        problem = problem.replace("Object contains unknown field", "there is no setting")
        if "regex" in problem:
            problem = next((hint for name, hint in _PATTERN_HINTS.items() if name in place), problem)
        where = (prefix + place.strip(".`")).rstrip(".")
        raise UserError(f"{where}: {problem}" if where else problem) from None
