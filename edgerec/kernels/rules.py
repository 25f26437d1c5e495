"""The rules in force for one widget, by key, so that a lookup pays a few probes however many there are."""

from edgerec.kernels.articles import ArticleColumns, Mask
from edgerec.kernels.columns import Ints, zeros
from edgerec.kernels.keymap import KeyMap

_FIELDS = (
    *("blocked", "blocked_by_label", "factors", "factors_by_label", "boosted", "shelf_lives"),
    *("sections", "not_sections", "min_views"),
)


class RuleIndex:
    """Maps "by label" take the keys of sections and of labels alike."""

    def __init__(self, articles: ArticleColumns) -> None:
        self._articles = articles
        self.blocked, self.blocked_by_label = KeyMap(), KeyMap()
        # Above 1 is a boost, and below it a burial.
        self.factors, self.factors_by_label = KeyMap(), KeyMap()
        # The keys of articles with a boost of their own, the greatest first.
        self.boosted: Ints = zeros("q", 0)
        self.shelf_lives = KeyMap()
        # A widget's limits.
        self.sections, self.not_sections = KeyMap(), KeyMap()
        self.min_views = 0

    def copy(self) -> "RuleIndex":
        """It shares this one's maps."""
        other = RuleIndex(self._articles)
        for name in _FIELDS:
            setattr(other, name, getattr(self, name))
        return other

    def blocking_key(self, article: int) -> int:
        """The key under which it is blocked, or 0."""
        articles = self._articles
        if self.blocked.size and self.blocked.has(articles.keys[article]):
            return articles.keys[article]
        if not self.blocked_by_label.size:
            return 0
        if self.blocked_by_label.has(articles.sections[article]):
            return articles.sections[article]
        return articles.first_label_in(article, self.blocked_by_label)

    def blocks_unknown(self, key: int) -> bool:
        return self.blocked.has(key)

    def own_factor(self, key: int) -> float:
        """That of a rule on the article with this key, or 0."""
        return self.factors.get(key, 0)

    def shelf_life(self, article: int) -> float:
        """Its own, or its category's, or that of its first label that has one. Below 0 if it has none."""
        key = self._articles.key_among(article, self.shelf_lives)
        return self.shelf_lives.get(key, -1) if key else -1

    def factor(self, article: int) -> float:
        """A rule on the article itself comes first. Among those on its labels, a burial beats a boost."""
        articles = self._articles
        own = self.factors.get(articles.keys[article], 0)
        if own or not self.factors_by_label.size:
            return own or 1.0
        least = greatest = self.factors_by_label.get(articles.sections[article], 1)
        start = articles.label_rows.starts[article]
        for cell in range(start, start + articles.label_rows.lengths[article]):
            factor = self.factors_by_label.get(articles.labels[cell], 1)
            least, greatest = min(least, factor), max(greatest, factor)
        return least if least < 1 else greatest

    def top_boosts(self, mask: Mask, count: int, now: int) -> list[tuple[int, float]]:
        """The most boosted articles inside the mask, with their factors."""
        found: list[tuple[int, float]] = []
        for place in range(len(self.boosted)):
            article = int(self._articles.by_key.get(self.boosted[place], 0))
            if article and mask.allows(article):
                found.append((article, self.factor(article)))
                if len(found) == count:
                    break
        return found
