"""Who is asking."""

from typing import Literal

from edgerec.domain.settings import Right
from edgerec.reports.calls import Call, Reply, Time


class Me(Reply):
    # The API token has no publisher, and only an editor's key has a name.
    publisher: str | None
    name: str | None
    right: Right | Literal["token"]
    timezone: str
    # On the events clock this is the time of the newest event.
    now: Time


class GetMe(Call[Me], frozen=True):
    """Whose key this is, what it may do, and the time at its publisher."""

    ROUTE = "GET /v1/me"
    # For the API token, whose time to give.
    publisher: str | None = None
