"""`edgerec demo`."""

import asyncio
import socket
from contextlib import suppress
from tempfile import TemporaryDirectory

from edgerec.cli.simulate import Seed


def demo(seed: Seed = 0) -> None:
    """Show the dashboard, the desk and a small news site, with simulated readers. An hour takes a minute."""
    from edgerec.cli.demo_run import run_demo

    with (
        TemporaryDirectory(prefix="edgerec-demo-") as folder,
        socket.create_server(("127.0.0.1", 0)) as listener,
        suppress(asyncio.CancelledError),
    ):
        asyncio.run(run_demo(folder, listener, seed))
