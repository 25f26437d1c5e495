"""Relap's age table: pages and their traffic, by the day of its life that each article was in."""

from edgerec.kernels.articles import ArticleColumns
from edgerec.state import Kept, Stateful
from edgerec.times import DAY

# The last band holds all that is older.
BANDS = 8
_SERIES = ("views/all", "views/contest", "clicks/all", "clicks/contest")
_FIRST_BIT = {series: number * BANDS for number, series in enumerate(_SERIES)}


class AgeTable(Stateful):
    # By series, then by band.
    counts: Kept[dict[str, list[int]]]
    pages: Kept[dict[str, list[int]]]

    def __init__(self, articles: ArticleColumns) -> None:
        self._articles = articles
        self.counts = {series: [0] * BANDS for series in _SERIES}
        self.pages = {series: [0] * BANDS for series in _SERIES}

    def add(self, series: str, article: int, time: int) -> None:
        age = time - self._articles.publish_time(article)
        band = 0 if age < DAY else age // DAY if age < BANDS * DAY else BANDS - 1
        self.counts[series][band] += 1
        if self._articles.mark_age(article, _FIRST_BIT[series] + band):
            self.pages[series][band] += 1
