"""Options that several commands share. A flag beats its `EDGEREC_*` variable, which beats the config file."""

import dataclasses
import math
import os
import re
import sys
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal
from zoneinfo import ZoneInfo

from msgspec.structs import replace
from typer import Argument, Option

from edgerec.cli.locations import SYSTEM_CONFIG, needs_sudo, only_publisher, read_config, server_url
from edgerec.domain.errors import UserError, quoted
from edgerec.domain.settings import Config, PublisherSettings
from edgerec.domain.times import REORDER_WINDOW, Span
from edgerec.store.tokens import TOKEN_FILE, checked_token, read_token

if TYPE_CHECKING:
    from edgerec.formats.capture import ReadOptions

ConfigFile = Annotated[
    Path | None,
    Option("--config", envvar="EDGEREC_CONFIG", metavar="FILE", help=f"[default: edgerec.toml, or {SYSTEM_CONFIG}]"),
]
DataDir = Annotated[
    str | None,
    Option(envvar="EDGEREC_DATA_DIR", metavar="DIR", help="The server's folder. [default: edgerec-data]"),
]
ServerUrl = Annotated[str | None, Option("--to", metavar="URL", help="The server. [default: the config's]")]
TokenFile = Annotated[Path | None, Option(metavar="FILE", help="A file that holds the server's token.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON, for scripts.")]

Files = Annotated[
    list[Path],
    Argument(metavar="FILE...", help="Captures: files, gzipped or not, folders, a data folder, or -."),
]
# A backup, a removal or an erasure that waits may have much to do.
LONG_TIMEOUT_SECONDS = 3600
_USUAL_WINDOW = str(Span(REORDER_WINDOW))


def supplied(**builders: Callable[..., object]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Replaces each named parameter of a command with the options of its builder, whose result it then gets."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        own = {name: each for name, each in signature(command).parameters.items() if name not in builders}
        groups = {name: signature(builder).parameters for name, builder in builders.items()}

        @wraps(command)
        def with_groups(**given: object) -> None:
            built = {name: builders[name](**{key: given[key] for key in group}) for name, group in groups.items()}
            command(**built, **{name: given[name] for name in own})

        merged = own | {name: each for group in reversed(groups.values()) for name, each in group.items()}
        assert all(merged[name] == each for name, each in own.items()), "one name stands for two options"
        parameters = [each.replace(kind=Parameter.KEYWORD_ONLY) for each in merged.values()]
        with_groups.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        with_groups.__annotations__ = {each.name: each.annotation for each in parameters}
        return with_groups

    return decorate


def configured(path: Path | None, **server_flags: object) -> Config:
    config = read_config(path, server_flags.get("data_dir"))
    given = {name: value for name, value in server_flags.items() if value is not None}
    return replace(config, server=replace(config.server, **given))


def server(config: Config, url: str | None, token_file: Path | None, data_dir: str | None) -> tuple[str, str]:
    """Its address and its token, for a client."""
    return url or server_url(config.server), _find_token(config, token_file, data_dir)


def _find_token(config: Config, token_file: Path | None, data_dir: str | None) -> str:
    """The folder's token file is not used by a server that has EDGEREC_TOKEN, so the variable comes first."""
    if token_file is None and os.environ.get("EDGEREC_TOKEN"):
        return checked_token(os.environ["EDGEREC_TOKEN"], "EDGEREC_TOKEN")
    path = token_file or Path(data_dir or config.server.data_dir) / TOKEN_FILE
    if not (token_file or data_dir or os.access(path, os.R_OK)) and needs_sudo():
        raise UserError(f"you may not read {SYSTEM_CONFIG}: run this with sudo, or set EDGEREC_TOKEN")
    return read_token(path)


def parse_speed(text: str) -> float | None:
    try:
        speed = math.inf if text == "max" else float(text.removesuffix("x"))
    except ValueError:
        speed = 0
    if not speed > 0:
        raise UserError(f"--speed takes a number above 0 or max, not {quoted(text)}")
    return None if speed == math.inf else speed


def require_terminal() -> None:
    if not sys.stdout.isatty():
        raise UserError("the dashboard needs a terminal; for a file or a pipe, use `edgerec report`")


def _read_options(
    publisher: Annotated[str | None, Option(metavar="NAME", help="The publisher, where a file names none.")] = None,
    columns: Annotated[
        list[str] | None, Option("--column", metavar="FIELD=HEADER", help="Map a column or key, as in time=timestamp.")
    ] = None,
    where: Annotated[
        list[str] | None, Option(metavar="FIELD=REGEX", help="Keep only rows that match, as in path=^/news/.")
    ] = None,
    where_not: Annotated[list[str] | None, Option(metavar="FIELD=REGEX", help="Leave out rows that match.")] = None,
    log_format: Annotated[
        str | None, Option(metavar="FORMAT", help="An access log's own nginx log_format or Apache LogFormat.")
    ] = None,
    site: Annotated[str | None, Option(metavar="URL", help="The site of an access log that names no host.")] = None,
    timezone: Annotated[str, Option(metavar="ZONE", help="The zone of times that name none.")] = "UTC",
    date_order: Annotated[
        Literal["day-first", "month-first"] | None, Option(help="How to read a date like 01/02/2024.")
    ] = None,
    encoding: Annotated[str, Option(metavar="NAME", help="The files' text encoding.")] = "utf-8-sig",
    window: Annotated[str, Option(metavar="SPAN", help="Put events in time order within this span.")] = _USUAL_WINDOW,
    config: ConfigFile = None,
) -> "ReadOptions":
    from edgerec.formats.capture import Condition, ReadOptions

    mapping = {}
    for column in columns or ():
        field, _, header = column.partition("=")
        if not field or not header:
            raise UserError(f"--column takes FIELD=HEADER, as in time=click_timestamp, not {quoted(column)}")
        mapping[field] = header
    try:
        zone, span = ZoneInfo(PublisherSettings(timezone=timezone).timezone), Span.parse(window)
    except ValueError as error:
        raise UserError(str(error)) from None
    return ReadOptions(
        publisher=publisher,
        columns=mapping,
        timezone=zone,
        date_order=date_order,
        encoding=encoding,
        window=span,
        limits=read_config(config).limits,
        where=(*map(Condition.parse, where or ()), *(Condition.parse(each, False) for each in where_not or ())),
        log_format=log_format,
        site=site and _origin(site),
    )


def with_publisher(reading: "ReadOptions", config: Config) -> "ReadOptions":
    """Lines that name no publisher go to the config's only one, so that its settings hold for them."""
    return dataclasses.replace(reading, publisher=reading.publisher or only_publisher(config))


def _origin(site: str) -> str:
    found = re.fullmatch(r"(https?://)?([\w.-]+(?::[0-9]+)?)/?", site.lower())
    if not found:
        raise UserError(f"--site takes a host with no path, as in https://news.example, not {quoted(site)}")
    return (found[1] or "https://") + found[2]


reading_captures = supplied(reading=_read_options)
