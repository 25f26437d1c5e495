"""What clustering knows of an article besides its terms, and the signs that two like articles are about two events."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from edgerec.text.index import Weights
from edgerec.text.terms import Terms, term_id
from edgerec.text.words import content_stems, split

HEADING_WORDS = 20
# Titles of up to this many words that differ in one are taken for a form filled in twice, whatever follows them.
LABEL_WORDS = 3
# So are these, unless both articles have enough terms to speak for themselves.
FORMULA_WORDS = 6
ENOUGH_TERMS = 40


class Heading(msgspec.Struct, array_like=True, gc=False):
    # Its first terms come from its text, and the rest are tags.
    term_count: int
    # The ids of the words of its heading, stop words too. The heading is the title, or else the start of the text.
    words: bytes
    # Which of its terms are names in the heading.
    names: bytes
    # The heading ends in a number or a single letter.
    is_numbered: bool


def heading_of(terms: Terms, entities: Sequence[tuple[str, str]], language: str) -> Heading:
    length = min(terms.title_length or HEADING_WORDS, HEADING_WORDS)
    words = [word for word in terms.words[:length] if word[0].isalnum()]
    stems = set(terms.stems[:length]) - {""}
    # Where it happened tells events apart better than who was involved.
    named = stems & _stems_of([name for name, kind in entities if kind == "place"], language)
    named = named or stems & _stems_of([name for name, _ in entities], language)
    return Heading(
        terms.evidence_count,
        words=np.array([term_id(word) for word in words], np.uint32).tobytes(),
        names=bytes(at for at, term in enumerate(terms.names[:length]) if term in named),
        is_numbered=bool(words) and (len(words[-1]) == 1 or words[-1][-1].isdigit()),
    )


def _stems_of(names: list[str], language: str) -> set[str]:
    return set(content_stems(split(" ".join(names)), language))


def rivals(headings: Sequence[Heading], names_shared: Weights) -> NDArray[np.bool_]:
    """Pairs whose headings name different things, or follow one formula.

    `names_shared[a, b]` counts the names in the heading of a that occur anywhere in b.
    """
    name_counts = np.array([len(heading.names) for heading in headings])[:, None]
    is_foreign = (names_shared == 0) & (name_counts > 0)
    are_rivals: NDArray[np.bool_] = is_foreign & is_foreign.T

    lengths = np.array([len(heading.words) // 4 for heading in headings])
    one, other = (lengths == lengths[:, None]).nonzero()
    packed = b"".join(heading.words.ljust(4 * HEADING_WORDS, b"\0") for heading in headings)
    spelt = np.frombuffer(packed, np.uint32).reshape(len(headings), HEADING_WORDS)
    changes, words = (spelt[one] != spelt[other]).sum(axis=1), lengths[one]

    is_brief = np.array([heading.term_count < ENOUGH_TERMS for heading in headings])
    is_numbered = np.array([heading.is_numbered for heading in headings])
    has_own_name = names_shared < name_counts
    is_formula = (words <= LABEL_WORDS) | ((words <= FORMULA_WORDS) & (is_brief[one] | is_brief[other]))
    is_series = is_numbered[one] & is_numbered[other] & (spelt[one, words - 1] != spelt[other, words - 1])
    swaps_names = has_own_name[one, other] & has_own_name[other, one]
    are_rivals[one, other] |= ((changes == 1) & is_formula) | ((changes <= 2) & (swaps_names | is_series))
    return are_rivals
