"""The Python client. `core` and `delivery` hold its logic and do no I/O; a transport carries out their steps."""

from edgerec.client.asynchronous import AsyncClient
from edgerec.client.errors import Busy, ClientError, Refused, Unavailable, WrongToken
from edgerec.client.losses import Lost
from edgerec.client.plain import Client

__all__ = ["AsyncClient", "Busy", "Client", "ClientError", "Lost", "Refused", "Unavailable", "WrongToken"]
