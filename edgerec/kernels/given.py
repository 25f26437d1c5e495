"""An editor's selection on its way through the pipeline. See recommend/given_lists.py."""

from collections.abc import Callable, Iterable

from edgerec.domain.requests import Offer
from edgerec.kernels.articles import ArticleColumns
from edgerec.kernels.eligibility import Eligibility, Exclusion
from edgerec.kernels.keymap import KeyMap
from edgerec.kernels.picks import Pick
from edgerec.kernels.rules import RuleIndex


class Given:
    def __init__(self, name: str, article: int, key: int) -> None:
        """An unknown article has the number 0, but a key of its own."""
        self.name, self.article, self.key = name, article, key
        self.pick: Pick | None = None


class GivenList:
    def __init__(self, table: ArticleColumns, mask: Eligibility, rules: RuleIndex) -> None:
        """The mask becomes the list's articles, and no others."""
        self._table, self._mask, self._rules = table, mask, rules
        self.entries: list[Given] = []
        # Names with their `Exclusion`, or with 0 for a second name of one article.
        self.left_out: list[tuple[str, int]] = []
        # By number, or for an unknown article by key: its place as given.
        self._places = self._mask.given = KeyMap()

    def add(self, names: list[str], numbers: dict[str, int], resolve: Callable[[str], tuple[int, int]]) -> list[int]:
        """`numbers` and `resolve` are the article table's. Returns the numbers of those that are not left out."""
        articles = []
        self._places.reserve(len(names))
        for name in names:
            article, key = numbers.get(name, 0), 0
            if not article:
                article, key = resolve(name)
            reason = self._mask.withholding(article) if article else self._rules.blocks_unknown(key) * Exclusion.BLOCKED
            if reason or self._places.has(article or key):
                self.left_out.append((name, reason))
            else:
                self._places.put(article or key, len(self.entries))
                self.entries.append(Given(name, article, key or self._table.keys[article]))
                articles.append(article)
        return articles

    def rank(self, picks: Iterable[Pick]) -> None:
        """What has no pick comes last, in the given order. A pick of 0 is for the next unknown article."""
        ranked, unknown = [], 0
        for pick in picks:
            if pick.article:
                place = int(self._places.get(pick.article, -1))
            else:
                while self.entries[unknown].article:
                    unknown += 1
                place, unknown = unknown, unknown + 1
            each = self.entries[place] if place >= 0 else None
            if each is not None and each.pick is None:
                each.pick = pick
                ranked.append(each)
                if len(ranked) == len(self.entries):
                    break
        for each in self.entries:
            if each.pick is None:
                each.pick = Pick(each.article, 0.0, "filler: in the given order", "filler")
                ranked.append(each)
        self.entries = ranked

    def write_picks(self, picks: list[Pick]) -> None:
        for each in self.entries:
            if each.pick is not None:
                picks.append(each.pick)

    def write_names(self, offers: list[Offer]) -> list[int]:
        """Tells each offer how it was given. Returns their keys."""
        keys = []
        for place in range(len(offers)):
            each = self.entries[place]
            if not each.article:
                offers[place].id = each.name
            elif each.name != self._table.ids[each.article]:
                offers[place].given = each.name
            keys.append(each.key)
        return keys
