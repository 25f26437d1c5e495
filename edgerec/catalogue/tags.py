"""Memory holds an article's tags as text while they fit, and the rest as keys, which is all that a rule needs."""

from array import array

from edgerec.kernels.keys import label_key, section_key

TAG_CHARACTERS = 4000


def split_tags(tags: tuple[str, ...]) -> tuple[tuple[str, ...], bytes]:
    """Those that stay text, and each other one's key as a label and as a section."""
    kept, keys, room = list[str](), array("q"), TAG_CHARACTERS
    for tag in tags:
        if len(tag) <= room or not kept:
            kept.append(tag)
            room -= len(tag)
        else:
            keys.extend((label_key(tag), section_key(tag)))
    return tuple(kept), keys.tobytes()


def unpacked(tag_keys: bytes, with_sections: bool) -> list[int]:
    return array("q", tag_keys)[:: 1 if with_sections else 2].tolist()
