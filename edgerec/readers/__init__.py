"""The reader table: histories, visits, stated interests and portraits. And the registry of all else that holds ids."""

from edgerec.kernels.readers import ACTIONS, VISIT_GAP
from edgerec.readers.naming import anonymous, event_key, ids_in, linked_ids, reader_of, under_kept_id
from edgerec.readers.recent_lists import RecentLists, list_bytes
from edgerec.readers.referrers import DIRECT, INTERNAL, OTHER, bare_host, referrer_key, referrer_site, site_name
from edgerec.readers.registry import Holder, Registry
from edgerec.readers.table import EXPIRED_AT_ONCE, ReaderRow, Readers, Visit

__all__ = [
    "ACTIONS",
    "DIRECT",
    "EXPIRED_AT_ONCE",
    "INTERNAL",
    "OTHER",
    "VISIT_GAP",
    "Holder",
    "ReaderRow",
    "Readers",
    "RecentLists",
    "Registry",
    "Visit",
    "anonymous",
    "bare_host",
    "event_key",
    "ids_in",
    "linked_ids",
    "list_bytes",
    "reader_of",
    "referrer_key",
    "referrer_site",
    "site_name",
    "under_kept_id",
]
