"""The operator's calls on stored data."""

from edgerec.reports.calls import Call, Reply


class PostBackup(Call[bytes], frozen=True):
    """A backup file, with every event that has been acknowledged."""

    ROUTE = "POST /v1/backup"


class PublisherRemoved(Reply, kw_only=True):
    # What memory held.
    articles: int
    readers: int
    removed: bool
    # Where the broker may keep its data for a while yet.
    remains_in: str | None = None
    # What in the config still names it.
    named_by: list[str]
    # An event since the removal has started it anew.
    is_back: bool = False


class DeletePublisher(Call[PublisherRemoved], frozen=True):
    """Removes a publisher from memory and from storage. The reply comes once that is done."""

    ROUTE = "DELETE /v1/publishers/{id}"
    id: str
    # Only say what would go.
    dry_run: bool = False
