"""edgerec: a real-time news recommender in one process."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edgerec.client import AsyncClient, Client, ClientError

__version__ = "0.2.0"
__all__ = ["AsyncClient", "Client", "ClientError", "__version__"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Every module of the package imports this one, and few need the client."""
        if name not in __all__:
            raise AttributeError(f"module 'edgerec' has no attribute {name!r}")
        return getattr(import_module("edgerec.client"), name)
