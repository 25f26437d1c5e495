"""An undated article's age runs from its first sight, so one event with a stray date must not decide that."""

from edgerec.catalogue import Catalogue
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import HOUR

# An event that is later than this needs a second one to agree with it.
STRAY = 2 * HOUR
MOST_REMEMBERED = 20_000


class FirstSights(Stateful):
    # By id: the earliest time that one event alone has given.
    earliest: Kept[dict[str, int]]
    # The ids of those whose only sight so far was long past.
    unsure: Kept[dict[str, int]]

    def __init__(self, catalogue: Catalogue, max_age: int) -> None:
        self.earliest, self.unsure = {}, {}
        self._catalogue, self._max_age = catalogue, max_age

    def see_all(self, names: tuple[str, ...], time: int, now: int) -> list[int]:
        catalogue, is_plain = self._catalogue, time >= now - STRAY and not self.unsure
        articles = catalogue.columns.see_all(names, catalogue.numbers, time) if is_plain else []
        for name in names[len(articles) :]:
            articles.append(self.see(name, time, now))
        return articles

    def see(self, name: str, time: int, now: int) -> int:
        """The number of the article that traffic names."""
        catalogue = self._catalogue
        if time >= now - STRAY and not self.unsure:
            return catalogue.see(name, time)
        if not (article := catalogue.find(name)):
            article = catalogue.see(name, time)
            if time < now - self._max_age:
                _remember(self.unsure, catalogue.ids[article], time)
            return article
        article_id, first_seen = catalogue.ids[article], catalogue.columns.first_seen[article]
        if self.unsure.pop(article_id, None) == first_seen and time >= now - self._max_age:
            catalogue.restart_age(article, time)
        elif time < min(now, first_seen) - STRAY:
            other = self.earliest.pop(article_id, first_seen)
            _remember(self.earliest, article_id, min(time, other))
            time = max(time, other)
        return catalogue.see(name, time)


def _remember(times: dict[str, int], article_id: str, time: int) -> None:
    times[article_id] = time
    if len(times) > MOST_REMEMBERED:
        del times[next(iter(times))]
