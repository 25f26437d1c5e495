"""The one list of what a server holds for a publisher outside the engine, to let go of when it is removed."""

import sys
from functools import partial

from edgerec.server.service import Service


def follow_removals(service: Service) -> None:
    engine = service.engine
    engine.removals.listeners.append(partial(_forget, service))
    # A crash may have come between a removal and the saving of the weights.
    for name in filter(engine.is_removed, engine.removals.times):
        service.weights.forget(name)


def _forget(service: Service, publisher: str) -> None:
    for part in (service.admission, service.layouts, service.pages, service.inputs, service.weights, service.vitals):
        part.forget(publisher)
    service.waiting.pop(publisher, None)
    _clear_caches()


def _clear_caches() -> None:
    """Functions remember recent addresses, referrers and labels of any publisher. Those with no bound hold no data."""
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("edgerec.") else ():
            if hasattr(type(value), "cache_clear") and value.cache_info().maxsize:
                value.cache_clear()
