"""`edgerec monitor`."""

import asyncio
from typing import Annotated

from typer import Argument

from edgerec.cli import options
from edgerec.client import Client

POLL_TIMEOUT_SECONDS = 5


def monitor(
    url: Annotated[str | None, Argument(metavar="[URL]", help="[default: http://127.0.0.1:8080]")] = None,
    publisher: options.Publisher = None,
    config: options.ConfigFile = None,
    data_dir: options.DataDir = None,
    token_file: options.TokenFile = None,
) -> None:
    """Watch a server on the dashboard."""
    # Textual takes a while to import, and a server never needs it.
    from edgerec_tui.app import Monitor

    settings = options.configured(config)
    token = options.find_token(settings, token_file, data_dir)

    async def watch() -> None:
        async with Client(url or options.local_url(settings), token, POLL_TIMEOUT_SECONDS) as client:
            await Monitor(client, publisher).run_async()

    asyncio.run(watch())
