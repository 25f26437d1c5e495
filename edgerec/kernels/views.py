"""What a view does to its reader and to the sorted counters."""

from edgerec.kernels.context import Context
from edgerec.kernels.keymap import KeyMap
from edgerec.kernels.popularity import Popularity
from edgerec.kernels.readers import ACTIONS, ReaderColumns

_VIEW = ACTIONS.index("view")


class ViewRecorder:
    def __init__(self, readers: ReaderColumns, popularity: Popularity, max_age: int, long_lived: KeyMap) -> None:
        """`long_lived` has the keys of the articles, categories and tags that have a shelf life of their own."""
        self._readers, self._popularity, self._max_age, self._long_lived = readers, popularity, max_age, long_lived

    def record(self, article: int, before: Context, referrer: int, has_weight: bool) -> float:
        """Returns its vote: 0 with no weight, for a repeat within the hour, for a bot, and on an archive article."""
        readers, reader, time, vote = self._readers, before.reader, before.time, 1.0
        if reader:
            readers.open_page(reader, article, time, referrer)
            if not readers.record(reader, _VIEW, article, time):
                return 0.0
            vote = readers.vote_weight(reader, time)
        if not has_weight:
            return 0.0
        readers.articles.views[article] += 1
        if not self.may_rank(article, time):
            return 0.0
        self._popularity.on_view(article, before, vote)
        return vote

    def may_rank(self, article: int, time: int) -> bool:
        """A crawl of the archive must not push live articles out of the counters."""
        articles = self._readers.articles
        return (
            time - articles.publish_times[article] <= self._max_age
            or articles.key_among(article, self._long_lived) != 0
        )
