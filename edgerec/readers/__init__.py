"""The reader table: histories, visits, stated interests and portraits."""

from edgerec.kernels.readers import ACTIONS, VISIT_GAP
from edgerec.readers.merges import linked_ids, reader_of, under_kept_id
from edgerec.readers.referrers import referrer_site
from edgerec.readers.table import Readers, Visit

__all__ = ["ACTIONS", "VISIT_GAP", "Readers", "Visit", "linked_ids", "reader_of", "referrer_site", "under_kept_id"]
