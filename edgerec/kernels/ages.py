"""Relap's age table: pages and their traffic, by the day of its life that each article was in."""

from edgerec.domain.times import DAY
from edgerec.kernels.articles import ArticleColumns

# The last band holds all that is older.
BANDS = 8
_BANDS, _DAY = BANDS, DAY
_SERIES = ("views/all", "views/contest", "clicks/all", "clicks/contest")
_FIRST_BIT = {series: number * BANDS for number, series in enumerate(_SERIES)}


class AgeTable:
    KEPT = ("counts", "pages")

    def __init__(self, articles: ArticleColumns) -> None:
        self._articles = articles
        # By series, then by band.
        self.counts = {series: [0] * BANDS for series in _SERIES}
        self.pages = {series: [0] * BANDS for series in _SERIES}

    def add(self, series: str, article: int, time: int) -> None:
        age, first_bit = time - self._articles.publish_times[article], _FIRST_BIT[series]
        band = min(max(age, 0) // _DAY, _BANDS - 1)
        self.counts[series][band] += 1
        if self._articles.mark_age(article, first_bit + band):
            self.pages[series][band] += 1
