"""The Python client. `core` and `delivery` hold its logic and do no I/O; a transport carries out their steps."""

from edgerec.client.asynchronous import AsyncClient
from edgerec.client.base import TIMEOUT_SECONDS as TIMEOUT_SECONDS
from edgerec.client.errors import Busy, ClientError, Refused, Unavailable, WrongToken
from edgerec.client.losses import Lost

Client = AsyncClient

__all__ = ["AsyncClient", "Busy", "Client", "ClientError", "Lost", "Refused", "Unavailable", "WrongToken"]
