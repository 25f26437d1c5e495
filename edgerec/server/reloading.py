"""Takes up a changed config file while serving."""

import asyncio
import logging
from collections.abc import Callable

from edgerec.domain.errors import UserError
from edgerec.domain.settings import Config
from edgerec.reports.terminal import printable
from edgerec.server.jobs import Jobs
from edgerec.server.service import Service

log = logging.getLogger(__name__)


async def reload(service: Service, jobs: Jobs, read: Callable[[], Config]) -> None:
    """A bad file changes nothing. Health says so too, but not why: anyone may read that."""
    waiting = list[str]()

    def switch() -> bool:
        names, counts_otherwise = service.engine.reconfigure(wanted)
        waiting.extend(names)
        service.take_config()
        return counts_otherwise

    try:
        wanted = await asyncio.to_thread(read)
        await service.log.reconfigure(switch)
    except Exception as error:
        # Whatever the fault, the next reload must work: it may be the one that revokes a key.
        cause = str(error) if isinstance(error, UserError) else repr(error)
        log.error("the config was not reloaded, and nothing has changed: %s", printable(cause))
        service.config_problem = "the last reload refused the config file: the log says why"
        return
    await jobs.follow_config()
    if waiting:
        log.warning("reloaded the config, but these need a restart: %s", printable(", ".join(waiting)))
    else:
        log.info("reloaded the config")
    settings = ", ".join(dict.fromkeys(name.rpartition(".")[2] for name in waiting))
    service.config_problem = f"changed settings need a restart: {settings}" if waiting else None
