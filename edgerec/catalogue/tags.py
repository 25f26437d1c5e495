"""Memory holds an article's first tags as text, and the rest as keys, which is all that a rule or a filter needs."""

from array import array
from bisect import bisect_right
from itertools import accumulate

from edgerec.kernels.keys import label_key, section_key

TAG_CHARACTERS = 4000


def split_tags(tags: tuple[str, ...]) -> tuple[tuple[str, ...], bytes]:
    """Those that stay text, and each other one's key as a label and as a section."""
    count = max(bisect_right(list(accumulate(map(len, tags))), TAG_CHARACTERS), 1)
    keys = array("q", [key(tag) for tag in tags[count:] for key in (label_key, section_key)])
    return tags[:count], keys.tobytes()


def unpacked(tag_keys: bytes, with_sections: bool) -> list[int]:
    return array("q", tag_keys)[:: 1 if with_sections else 2].tolist()
