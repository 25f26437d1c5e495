"""How strongly articles seem to report one event, on a scale that suits any length of text."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from edgerec.text.headings import Heading, rivals
from edgerec.text.index import Ids, Index, Weights

# The cosine that makes an affinity of 1. Two headlines on one event share a word or two,
# while long articles share many even on different events.
COSINE_BY_TERMS = {10: 0.06, 25: 0.11, 160: 0.14}
# A word that one article in a hundred has says as much as a unique one, which would only dilute the cosine.
MAX_IDF = 4.5
MAX_AFFINITY = 8.0
# One shared word supports a story that exists, but is too little to start one.
ONE_TERM_AFFINITY = 1.5
RIVAL_AFFINITY = 0.6


def affinities(index: Index, articles: Sequence[str], headings: Sequence[Heading]) -> tuple[Weights, Weights]:
    """Two square matrices: the affinities, and the tf-idf cosines, as of now, that they come from."""
    lengths = np.array([heading.term_count for heading in headings])
    spans = [(index.entries[article], heading.term_count) for article, heading in zip(articles, headings, strict=True)]
    ids = np.frombuffer(b"".join(entry.ids[: 4 * length] for entry, length in spans), np.uint32)
    weights = np.frombuffer(b"".join(entry.weights[: 2 * length] for entry, length in spans), np.float16)
    rows = np.arange(len(articles)).repeat(lengths)
    tf_idf = weights * np.minimum(index.idf(ids), MAX_IDF)
    tf_idf /= np.sqrt(np.bincount(rows, np.square(tf_idf)))[rows]
    starts = (lengths.cumsum() - lengths).tolist()
    is_name = np.zeros(len(ids), np.float32)
    is_name[[start + at for start, heading in zip(starts, headings, strict=True) for at in heading.names]] = 1

    shared, columns = _shared_terms(ids)
    matrix, names = np.zeros((2, len(articles), columns[-1] + 1 if len(columns) else 0), np.float32)
    matrix[rows[shared], columns] = tf_idf[shared]
    names[rows[shared], columns] = is_name[shared]
    present = (matrix > 0).astype(np.float32)
    # Rounded, since the last bits of a matrix product depend on the BLAS kernel.
    cosines = (matrix @ matrix.T).round(3)

    needed = np.interp(np.log(lengths), np.log([*COSINE_BY_TERMS]), np.log([*COSINE_BY_TERMS.values()]))
    scale = np.exp(-needed / 2).astype(np.float32)
    limits = np.where(present @ present.T < 2, ONE_TERM_AFFINITY, MAX_AFFINITY)
    limits[rivals(headings, names @ present.T)] = RIVAL_AFFINITY
    np.fill_diagonal(limits, 0)
    return np.minimum(cosines * scale * scale[:, None], limits, dtype=np.float32), cosines


def _shared_terms(ids: Ids) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The places of the ids that occur more than once, and a column for each. The others add to no product."""
    keys = np.sort(ids.astype(np.uint64) << 32 | np.arange(len(ids), dtype=np.uint64))
    places, ordered = (keys & 0xFFFFFFFF).astype(np.intp), keys >> 32
    repeats = np.concatenate(([False], ordered[1:] == ordered[:-1], [False]))
    is_shared = repeats[:-1] | repeats[1:]
    return places[is_shared], np.cumsum(~repeats[:-1][is_shared]) - 1
