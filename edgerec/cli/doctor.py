"""`edgerec doctor`."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, get_args

import msgspec
from rich.console import Console
from typer import Exit, Option
from yarl import URL

from edgerec.cli import locations, options
from edgerec.cli.setup.file_checks import check_config, check_folder
from edgerec.cli.setup.findings import Check, Finding
from edgerec.client import AsyncClient
from edgerec.domain.errors import UserError
from edgerec.domain.settings import Config
from edgerec.reports.terminal import plain

TIMEOUT_SECONDS = 10
_STYLES = {"ok": "green", "warning": "yellow", "problem": "bold red"}
_START = "Start it: `edgerec serve`, or `systemctl start edgerec`. If that fails, `journalctl -u edgerec` says why."


def doctor(
    public: Annotated[str | None, Option(metavar="URL", help="Also try the address that readers use.")] = None,
    to: options.ServerUrl = None,
    config: options.ConfigFile = None,
    data_dir: options.DataDir = None,
    token_file: options.TokenFile = None,
    as_json: options.AsJson = False,
) -> None:
    """Check an installation, and say what to do about each problem. The exit status is 1 if there is one."""
    from edgerec.cli.setup.visitor import web_address

    public_url, path = web_address(public) if public else None, config or locations.find_config(data_dir)
    try:
        settings = options.configured(config, data_dir=data_dir)
    except UserError as error:
        findings = [Finding("config", "problem", str(error), "Mend that: the server cannot start or reload with it.")]
    else:
        findings = list(check_config(path, settings))
        if not (path or to or data_dir) and locations.needs_sudo():
            findings = [Finding("config", "warning", f"You may not read {locations.SYSTEM_CONFIG}.", "Use sudo.")]
        if not (config or to or data_dir) and (here := locations.hides_service()):
            text = f"Commands in this folder go by {here}, and not by the service's config."
            advice = f"For the service, run them in another folder, or add --config {locations.SYSTEM_CONFIG}."
            findings.append(Finding("config", "warning", text, advice))
        if data_dir or not to:
            findings += check_folder(Path(settings.server.data_dir))

        def connect() -> AsyncClient:
            return AsyncClient(*options.server(settings, to, token_file, data_dir), timeout=TIMEOUT_SECONDS)

        url = to or locations.server_url(settings.server)
        findings += asyncio.run(_ask_around(settings, url, connect, public_url))
    findings = _in_order(findings)
    if as_json:
        print(msgspec.json.encode({"findings": findings}).decode())
    else:
        _print(findings)
    raise Exit(any(each.level == "problem" for each in findings))


async def _ask_around(
    config: Config, url: str, connect: Callable[[], AsyncClient], public: URL | None
) -> list[Finding]:
    from edgerec.cli.setup.browser_checks import check_origins, check_public
    from edgerec.cli.setup.server_checks import ask_server, check_server
    from edgerec.cli.setup.site_checks import check_site

    is_up = False
    try:
        state = await ask_server(connect())
    except UserError as error:
        findings = [await _why_not(url, error)]
    else:
        is_up = True
        findings = [*check_server(state, config), *await check_origins(state.url, config)]
    names = dict.fromkeys((*config.publishers, *(feed.publisher for feed in config.feeds)))
    checks = [check_site(config, name, tells_feeds=not is_up) for name in names]
    for own in await asyncio.gather(*checks, *([check_public(public, config)] if public else [])):
        findings += own
    return findings


async def _why_not(url: str, error: UserError) -> Finding:
    """A server that has never run has left no token, which is not the thing to say."""
    try:
        address = URL(url if "://" in url else f"http://{url}")
        async with asyncio.timeout(TIMEOUT_SECONDS):
            _, writer = await asyncio.open_connection(address.host, address.port)
        writer.close()
    except ValueError:
        raise error from None
    except OSError:
        return Finding("server", "problem", f"Nothing answers at {address.origin()}.", _START)
    advice = "Check that this port and data_dir are the running server's, and EDGEREC_TOKEN if that has one."
    return Finding("server", "problem", str(error), advice)


def _in_order(findings: list[Finding]) -> list[Finding]:
    """By check, each once. A check that found a problem is not also called ok."""
    failed = {each.check for each in findings if each.level == "problem"} - {"feeds", "views"}
    kept = [each for each in dict.fromkeys(findings) if each.level != "ok" or each.check not in failed]
    return sorted(kept, key=lambda each: get_args(Check).index(each.check))


def _print(findings: list[Finding]) -> None:
    console = Console(highlight=False, soft_wrap=True)
    for each in findings:
        console.print(plain(f"{each.level:<7}", _STYLES[each.level]), plain(f"{each.check:<8} {each.text}"))
        if each.advice:
            console.print(plain(f"{'':<17}{each.advice}", "bold"))
    problems = sum(each.level == "problem" for each in findings)
    console.print(f"\n{problems or 'No'} problem{'' if problems == 1 else 's'}.")
