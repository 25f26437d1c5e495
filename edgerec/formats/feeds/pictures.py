"""An entry's picture: the largest of those that it offers, leaving out avatars, pixels and icons."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from edgerec.text.markup import parsed_html

# Widths in pixels, for a picture that states none.
FULL, INLINE, THUMBNAIL = 600, 400, 150
# The longest side of an icon, and of a square that is taken for an avatar.
MAX_ICON, MAX_AVATAR = 64, 96

# Whole folders and file names only, since a picture's name may be a headline about avatars or pixels.
_is_furniture = re.compile(
    r"gravatar\.com/|//(s\.w\.org|feeds\.feedburner\.com|feeds\.feedblitz\.com|[^/]*\.vgwort\.de|[^/]*doubleclick\.net)/"
    r"|//(pixel|stats|analytics|tracking|avatars?)\."
    r"|/(avatars?|authors?|profile_images|emojis?|twemoji|smilies|smileys|emoticons|icons|buttons)/"
    r"|/((author|user|default)[-_]avatar[\w-]*|avatar([-_]?\d{2,}(x\d+)?)?|([\w-]*(tracking|rss)[-_])?pixel"
    r"|1x1|spacer|blank|beacon|count|track|stat)(\.\w+)?(\?|$)",
    re.I,
).search
_is_furniture_class = re.compile(r"(^|[\s_-])(avatar|author|byline|emoji|smiley|icon)($|[\s_-])", re.I).search
_SIZE_IN_ADDRESS = re.compile(r"[?&](?:w|width)=(\d{1,5})\b|[-_/](\d{2,4})x\d{2,4}[./]")
_SOURCE_SET = re.compile(r"([^\s,]\S{0,2000})\s+(\d{1,5})(?:\.\d+)?[wx]\b")


class Picture(NamedTuple):
    url: str
    # As the feed writes them.
    width: str | None = None
    height: str | None = None
    assumed_width: int = FULL


def largest(pictures: Iterable[Picture]) -> str | None:
    """Of equals, the first."""
    best = max(filter(_is_editorial, pictures), key=_width, default=None)
    return best.url.strip() if best else None


def first_in(html: str) -> list[Picture]:
    """The sizes of the first picture in the markup. Later ones seldom stand for the article."""
    if "<img" not in html.lower():
        return []
    for node in parsed_html(html).css("img"):
        given = {name: value or "" for name, value in node.attributes.items()}
        around = (node.parent.attributes.get("class") if node.parent else None) or ""
        # A lazily loaded picture has a placeholder for its source.
        source = given.get("data-src") or given.get("data-lazy-src") or given.get("src", "")
        sizes = sorted(_SOURCE_SET.findall(given.get("srcset", "")[:4000]), key=lambda size: -int(size[1]))
        width, height = given.get("width"), given.get("height")
        shown = Picture(source or (sizes[0][0] if sizes else ""), width, height, INLINE)
        if _is_editorial(shown) and not _is_furniture_class(f"{given.get('class', '')} {around}"):
            # A density such as "2x" counts as a width a little above the shown one.
            return [shown, *(Picture(url, str(max(int(size), _width(shown) + 1))) for url, size in sizes[:1])]
    return []


def _is_editorial(picture: Picture) -> bool:
    url = picture.url.strip()
    if not url or re.match(r"(?!https?:)[a-z]+:", url, re.I) or _is_furniture(url):
        return False
    sides = [side for side in map(_pixels, (picture.width, picture.height)) if side is not None]
    is_square = len(sides) == 2 and sides[0] == sides[1]
    return not sides or (min(sides) > 2 and max(sides) > (MAX_AVATAR if is_square else MAX_ICON))


def _width(picture: Picture) -> int:
    if stated := _pixels(picture.width):
        return stated
    found = _SIZE_IN_ADDRESS.search(picture.url)
    return int(found[1] or found[2]) if found else picture.assumed_width


def _pixels(size: str | None) -> int | None:
    found = re.fullmatch(r"\s*([0-9]{1,5})(px)?\s*", size or "")
    return int(found[1]) if found else None
