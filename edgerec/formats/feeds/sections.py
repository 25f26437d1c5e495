"""An entry's section, guessed from its categories and from the folders of its link."""

# ruff: noqa: RUF001, SIM905

import re
from collections.abc import Sequence
from urllib.parse import unquote

# A site is taken to file its articles by section when a feed's links show this many.
MIN_FOLDERS = 3

_USUAL = frozenset(
    """arts books business culture economy education entertainment environment film finance health international
    lifestyle local media money music national opinion politics science society sport sports tech technology travel
    weather world ausland feuilleton finanzen gesellschaft gesundheit inland kultur lokales medien meinung panorama
    politik reise stil technik wirtschaft wissen wissenschaft économie economie monde planète politique santé sciences
    société ciencia cultura deportes economía economia internacional mundo opinión política politica salud sociedad
    tecnología tecnologia cronaca esteri spettacoli esporte esportes binnenland buitenland cultuur politiek dünya
    ekonomi gündem sağlık siyaset spor teknoloji культура мир наука общество политика спорт экономика""".split()
)
# These say where an article is shown, or nothing.
_VAGUE = frozenset(
    """all allgemein article articles breaking breakingnews featured general headlines home homepage latest nachrichten
    news top topnews topstories uncategorised uncategorized""".split()
)


def section_among(categories: Sequence[str], link: str | None) -> str | None:
    """The category that names a folder of the link, else one that is a usual section, else None."""
    keys = {_key(category): category for category in reversed(categories) if _key(category) not in _VAGUE}
    for folder in map(_key, _folders(link)):
        if folder and (category := keys.get(folder) or keys.get(f"{folder}news")):
            return category
    sections = [keys[key] for key in map(_key, categories) if key in keys and (key in _USUAL or key.endswith("news"))]
    return sections[0] if sections else None


def first_telling(categories: Sequence[str]) -> str:
    return next((category for category in categories if _key(category) not in _VAGUE), categories[0])


def sections_by_folder(links: Sequence[str | None]) -> list[str | None]:
    """For a feed with no categories: each link's first folder that is a usual section."""
    found = [next((name.capitalize() for name in _folders(link)[:2] if name in _USUAL), None) for link in links]
    return found if len({*found} - {None}) >= MIN_FOLDERS else [None] * len(links)


def _folders(link: str | None) -> list[str]:
    path = re.sub(r"^\w+://[^/]*|[?#].*", "", link or "")
    return unquote(path).lower().strip("/").split("/")[:-1]


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower().replace("&", "and"))
