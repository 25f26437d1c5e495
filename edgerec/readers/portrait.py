"""A reader's portrait: a weight from 0 to 1 for each label, or below 0 for one that they have muted.

It is worked out when needed from what they last read and did, so it takes no memory, follows an
article's labels when they change, and goes when the reader does.
"""

from edgerec.catalogue import Catalogue
from edgerec.domain.times import DAY
from edgerec.kernels.matches import label_weights
from edgerec.kernels.readers import ACTIONS
from edgerec.readers.table import Readers

HALF_LIFE = 3 * DAY
# One fresh view gives a label 1 - e^-0.25, about 0.22.
ACTION_WEIGHTS = {"view": 0.25, "finish": 0.35, "like": 0.75, "share": 1.0}
_NUMBERED_WEIGHTS = [(ACTIONS.index(action), weight) for action, weight in ACTION_WEIGHTS.items()]
Portrait = dict[str, float]


def learned_weights(readers: Readers, reader: int, catalogue: Catalogue, now: int, depth: int) -> Portrait:
    """From the last `depth` articles of each kind of action."""
    return label_weights(readers.columns, reader, catalogue.descriptions, now, depth, _NUMBERED_WEIGHTS, HALF_LIFE)


def portrait_of(readers: Readers, reader: int, catalogue: Catalogue, now: int, depth: int) -> Portrait:
    """What a reader says of a label stands above what they do, and does not fade."""
    return learned_weights(readers, reader, catalogue, now, depth) | readers.interests.get(reader, {})
