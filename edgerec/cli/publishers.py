"""`edgerec publisher remove`."""

import sys
from typing import Annotated

import typer
from typer import Argument, Option

from edgerec.cli import options
from edgerec.client import Client
from edgerec.domain.errors import UserError, quoted
from edgerec.domain.wording import counted, listed
from edgerec.reports.storage import DeletePublisher
from edgerec.reports.terminal import printable

publisher = typer.Typer(no_args_is_help=True, rich_markup_mode=None)


@publisher.callback()
def _publisher() -> None:
    """Remove a publisher and all its data."""


@publisher.command()
def remove(
    name: Annotated[str, Argument(metavar="NAME")],
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
    to: options.ServerUrl = None,
    config: options.ConfigFile = None,
    data_dir: options.DataDir = None,
    token_file: options.TokenFile = None,
) -> None:
    """Take a publisher out of memory and off the disk. It needs a running server, and holds on every replica."""
    client = Client(
        *options.server(options.configured(config, data_dir=data_dir), to, token_file, data_dir),
        timeout=options.LONG_TIMEOUT_SECONDS,
    )
    if not yes:
        held = client.call(DeletePublisher(name, dry_run=True))
        what = f"{quoted(name)} from {client.url}, with {counted(held.articles, 'article')}"
        what += f", {counted(held.readers, 'reader')} and all its rules and figures"
        if not (sys.stdin and sys.stdin.isatty()):
            raise UserError(f"this would remove {what}. There is no terminal to ask on: give --yes")
        typer.confirm(printable(f"Remove {what}? This cannot be undone."), abort=True, err=True)
    done = client.call(DeletePublisher(name))
    but = f", except for {done.remains_in}" if done.remains_in else ""
    lines = [f"Removed {quoted(name)} from memory and from the disk{but}."]
    if done.named_by:
        lines.append(f"The config still names it in {listed(done.named_by)}: its next event or feed starts it anew.")
    if done.is_back:
        lines.append("Events for it are still coming, and have started it anew: stop them, and remove it again.")
    print("\n".join(map(printable, lines)))
