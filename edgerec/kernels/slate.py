"""A list in the making. It takes no article twice, no story twice, and no more premium articles than its cap."""

from collections.abc import Callable, Iterable, Mapping
from string import ascii_letters, digits
from typing import Any

from edgerec.domain.requests import Offer
from edgerec.kernels.articles import ArticleColumns
from edgerec.kernels.eligibility import Eligibility
from edgerec.kernels.picks import Pick

FINGERPRINT_LENGTH = 3
_DIGITS = f"{ascii_letters}{digits}-_".encode()


def fingerprints(keys: list[int]) -> str:
    """Eighteen bits of each article's key, as text."""
    written = bytearray(3 * len(keys))
    for place in range(len(written)):
        key = keys[place // 3]
        written[place] = _DIGITS[key >> 6 * (place % 3) & 63]
    return written.decode()


class Slate:
    def __init__(
        self, articles: ArticleColumns, mask: Eligibility, analyses: Mapping[str, Any], max_premium: int | None
    ) -> None:
        """`analyses` has, by id, the `story` of each article whose text is known. Reaching the cap narrows the mask."""
        self._articles, self._mask, self._analyses = articles, mask, analyses
        self._premium_left = -1 if max_premium is None else max_premium
        self._mask.needs_free = self._premium_left == 0
        self.picks: list[Pick] = []
        self._seen: set[int] = set()
        self._stories: set[str] = set()
        # Eligible, but of a story that the list already has.
        self.repeats: list[Pick] = []
        # How many of the last `offers` were filler.
        self.fillers = 0

    def take(self, offered: Iterable[Pick], room: int, by_story: bool = True) -> bool:
        """Reads no further than it must to hold `room` picks. Says whether it then does."""
        if len(self.picks) >= room:
            return True
        for pick in offered:
            if pick.article in self._seen:
                continue
            self._seen.add(pick.article)
            if self._is_over_the_cap(pick.article):
                continue
            if by_story and self._story_of(pick.article) in self._stories:
                self.repeats.append(pick)
            else:
                self.count_in(pick.article)
                self.picks.append(pick)
                if len(self.picks) == room:
                    return True
        return False

    def take_repeats(self, room: int) -> None:
        self._seen.difference_update([pick.article for pick in self.repeats])
        self.take(self.repeats, room, False)

    def count_in(self, article: int) -> None:
        """Counts an article toward the stories and the cap, as for a pin."""
        story = self._story_of(article)
        if story is not None:
            self._stories.add(story)
        if self._premium_left > 0 and self._articles.is_premium[article]:
            self._premium_left -= 1
            self._mask.needs_free = self._premium_left == 0

    def fits(self, article: int) -> bool:
        return not (article in self._seen or self._is_over_the_cap(article) or self._story_of(article) in self._stories)

    def offers(self, descriptions: list[Any], in_words: Callable[[int], str]) -> list[Offer]:
        """`descriptions` are the article table's."""
        offers, self.fillers = [], 0
        for pick in self.picks:
            article_id, known = self._articles.ids[pick.article], descriptions[pick.article]
            is_filler = pick.origin == "filler"
            category = None if known.category_is_guessed else known.category
            offer = Offer(article_id, pick.score, pick.reason, known.title, known.url, known.image, is_filler, category)
            if known.described_at:
                offer.summary, offer.author = known.summary, known.author
                if self._articles.is_dated[pick.article]:
                    offer.published_at = in_words(self._articles.publish_times[pick.article])
                if "premium" in known.stated_flags:
                    offer.premium = self._articles.premium(pick.article)
            offers.append(offer)
            self.fillers += is_filler
        return offers

    def fingerprints(self) -> str:
        return fingerprints([self._articles.keys[pick.article] for pick in self.picks])

    def _is_over_the_cap(self, article: int) -> bool:
        return self._premium_left == 0 and self._articles.is_premium[article] != 0

    def _story_of(self, article: int) -> str | None:
        analysis = self._analyses.get(self._articles.ids[article]) if self._analyses else None
        return None if analysis is None else analysis.story
