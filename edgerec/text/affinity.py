"""How strongly articles seem to report one event. At 1 an edge just holds; the scale suits any length of text."""

from collections.abc import Sequence

import msgspec
import numpy as np

from edgerec.text.index import Index, Weights

# Two headlines on one event share a word or two, while long articles on different events share many.
SHORT_COSINE, SHORT_TERMS = 0.075, 10
LONG_COSINE, LONG_TERMS = 0.26, 160
MIN_TERMS = 2
RIVAL_DAMPING = 0.1


class Report(msgspec.Struct, array_like=True, gc=False):
    """What clustering knows of an article besides its terms."""

    time: int
    # Its first terms, which come from its text. The rest are tags.
    term_count: int
    # Term ids of the names in its title.
    names: tuple[int, ...]
    # Term ids of every word of its title, in order.
    title: tuple[int, ...]


def affinities(index: Index, articles: Sequence[str], reports: Sequence[Report]) -> tuple[Weights, Weights]:
    """Two square matrices: tf-idf cosine as of now over what articles of those lengths need, and terms in common."""
    entries = [index.entries[article] for article in articles]
    lengths = np.array([report.term_count for report in reports])
    spans = list(zip(entries, lengths.tolist(), strict=True))
    ids = np.frombuffer(b"".join(entry.ids[: 4 * length] for entry, length in spans), np.uint32)
    weights = np.frombuffer(b"".join(entry.weights[: 2 * length] for entry, length in spans), np.float16)
    rows = np.arange(len(articles)).repeat(lengths)
    tf_idf = weights * index.idf(ids)
    tf_idf /= np.sqrt(np.bincount(rows, np.square(tf_idf)))[rows]

    # Only a term that occurs twice needs a column.
    keys = np.sort(ids.astype(np.uint64) << 32 | np.arange(len(ids), dtype=np.uint64))
    order, ordered = (keys & 0xFFFFFFFF).astype(np.intp), keys >> 32
    repeats = np.concatenate(([False], ordered[1:] == ordered[:-1], [False]))
    is_shared = repeats[:-1] | repeats[1:]
    columns = np.cumsum(~repeats[:-1][is_shared]) - 1
    matrix = np.zeros((len(articles), columns[-1] + 1 if len(columns) else 0), np.float32)
    matrix[rows[order[is_shared]], columns] = tf_idf[order[is_shared]]
    present = (matrix > 0).astype(np.float32)

    needed = np.interp(np.log(lengths), np.log([SHORT_TERMS, LONG_TERMS]), np.log([SHORT_COSINE, LONG_COSINE]))
    scale = np.exp(-needed / 2).astype(np.float32)
    # Rounded, since the last bits of a matrix product depend on the BLAS kernel.
    affinity = (matrix @ matrix.T * scale * scale[:, None]).round(3)
    np.fill_diagonal(affinity, 0)
    return affinity, present @ present.T
