"""Starting, reloading and recovering."""

import signal
from time import perf_counter

from support.bulk import PUBLISHER
from support.servers import EDGEREC

from timings.commands import BINARY
from timings.made_up_site import CONFIG


def _reload(site):
    server = site.server
    (site.folder / "server" / "config.toml").write_text(f'{CONFIG}strategy = "newest"\n')
    started = perf_counter()
    server.process.send_signal(signal.SIGHUP)
    while server.call(f"/v1/recommend?publisher={PUBLISHER}")["strategy"] != "newest":
        assert perf_counter() - started < 60
    return perf_counter() - started


def lifecycle(site):
    """Until the server answers, s."""
    yield "SIGHUP, with a changed setting", f"{_reload(site):.3f}"
    for name, program in {"Starting empty": EDGEREC, "Starting the binary empty": [BINARY]}.items():
        if program is EDGEREC or BINARY.exists():
            with site.start(program, name) as server:
                yield name, f"{server.start_seconds:.2f}"
                server.process.terminate()
                server.process.wait()
    for name, stop in {"Starting after `kill -9`": signal.SIGKILL, "Starting after SIGTERM": signal.SIGTERM}.items():
        site.server.process.send_signal(stop)
        site.server.process.wait()
        site.server.__exit__()
        site.server = site.start(EDGEREC)
        yield name, f"{site.server.start_seconds:.2f}"
