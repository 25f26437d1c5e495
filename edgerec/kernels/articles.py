"""The numeric columns of the article table: all that eligibility and ranking know of an article."""

from edgerec.kernels.columns import Ints, grow, zeros
from edgerec.kernels.keymap import KeyMap
from edgerec.kernels.lru import LruOrder
from edgerec.kernels.ragged import RaggedRows

NEVER = 2**62
_COLUMNS = (
    *("keys", "categories", "sections", "publish_times", "expiry_times", "first_seen", "last_seen", "views"),
    *("age_marks", "is_dated", "is_recommendable", "is_premium", "is_video", "is_numeric", "is_drawable"),
    *("languages", "is_gone", "sizes"),
)


class Mask:
    """A set of articles, tested one at a time. This one holds all."""

    def allows(self, article: int) -> bool:
        return True


class ArticleColumns:
    KEPT = (*_COLUMNS, "by_key", "held", "label_rows", "labels")

    def __init__(self, ids: list[str]) -> None:
        # By number. Kernels use them only to order equal scores.
        self.ids = ids
        # The keys of its id, of its category, and of its category as rules name it.
        self.keys: Ints = zeros("q")
        self.categories: Ints = zeros("q")
        self.sections: Ints = zeros("q")
        # The key of its language, if that is sure.
        self.languages: Ints = zeros("q")
        # When its age starts: the stated date if it `is_dated`, or else its first sight.
        self.publish_times: Ints = zeros("q")
        self.expiry_times: Ints = zeros("q")
        self.first_seen: Ints = zeros("q")
        self.last_seen: Ints = zeros("q")
        # Those that count in rankings.
        self.views: Ints = zeros("q")
        # A bit for each cell of the age table that counts it as a page.
        self.age_marks: Ints = zeros("I")
        self.is_dated: Ints = zeros("B")
        self.is_recommendable: Ints = zeros("B")
        self.is_gone: Ints = zeros("B")
        self.is_premium: Ints = zeros("B")
        self.is_video: Ints = zeros("B")
        # Its id survives ORP's 64-bit integers; it has a title and a web address.
        self.is_numeric: Ints = zeros("B")
        self.is_drawable: Ints = zeros("B")
        # The bytes that its names and its description take.
        self.sizes: Ints = zeros("i")
        # How many histories and counters name it. Each counts its own again after a snapshot is loaded.
        self.references: Ints = zeros("i")
        self.by_key = KeyMap()
        # Those that have not been evicted, in order of last sight.
        self.held = LruOrder()
        # Those of them that nothing has described. The table lists them again after a snapshot is loaded.
        self.bare = LruOrder()
        self.label_rows = RaggedRows()
        self.labels: Ints = zeros("q")

    def restored(self) -> None:
        self.references = zeros("i", len(self.keys))
        # A column that is newer than the snapshot.
        for name in _COLUMNS:
            if len(getattr(self, name)) < len(self.keys):
                setattr(self, name, zeros(memoryview(getattr(self, name)).format, len(self.keys)))

    def add(self, article: int, key: int, time: int, is_numeric: bool) -> None:
        """Makes a row anew, for an article first seen at this time."""
        if article >= len(self.keys):
            grow(self, (*_COLUMNS, "references"), article + 1)
        self.label_rows.reserve(article + 1)
        self.by_key.put(key, article)
        self.keys[article], self.is_numeric[article], self.is_recommendable[article] = key, is_numeric, True
        self.publish_times[article] = self.first_seen[article] = self.last_seen[article] = time
        self.expiry_times[article] = NEVER

    def clear(self, article: int) -> None:
        self.by_key.discard(self.keys[article])
        self.label_rows.resize(article, 0)
        for name in _COLUMNS:
            getattr(self, name)[article] = 0

    def see(self, article: int, time: int) -> bool:
        """Records a sight, unless the article is not held or this is earlier than its first. Says whether it did."""
        if not self.held.has(article) or time < self.first_seen[article]:
            return False
        self.held.touch(article)
        if self.bare.has(article):
            self.bare.touch(article)
        self.last_seen[article] = max(self.last_seen[article], time)
        return True

    def see_all(self, names: tuple[str, ...], numbers: dict[str, int], time: int) -> list[int]:
        """As `see`, for as many as it can in a row. Returns their numbers."""
        seen = []
        for name in names:
            article = numbers.get(name, 0)
            if not article or not self.see(article, time):
                break
            seen.append(article)
        return seen

    def publish_time(self, article: int) -> int:
        return self.publish_times[article]

    def premium(self, article: int) -> bool:
        return self.is_premium[article] != 0

    def video(self, article: int) -> bool:
        return self.is_video[article] != 0

    def dated(self, article: int) -> bool:
        return self.is_dated[article] != 0

    def mark_age(self, article: int, bit: int) -> bool:
        """Sets one of its age marks, and says whether that is new."""
        is_new = not self.age_marks[article] >> bit & 1
        self.age_marks[article] |= 1 << bit
        return is_new

    def set_labels(self, article: int, keys: list[int]) -> None:
        start = self.label_rows.resize(article, len(keys))
        if self.label_rows.extent > len(self.labels):
            grow(self, ("labels",), self.label_rows.extent)
        for place in range(len(keys)):
            self.labels[start + place] = keys[place]

    def has_label(self, article: int, key: int) -> bool:
        start = self.label_rows.starts[article]
        for cell in range(start, start + self.label_rows.lengths[article]):
            if self.labels[cell] == key:
                break
        else:
            return False
        return True

    def first_label_in(self, article: int, keys: KeyMap) -> int:
        """The key of its first label that the map holds, or 0."""
        if keys.size:
            start = self.label_rows.starts[article]
            for cell in range(start, start + self.label_rows.lengths[article]):
                if keys.has(self.labels[cell]):
                    return self.labels[cell]
        return 0

    def key_among(self, article: int, keys: KeyMap) -> int:
        """The key of its id, its section or its first label, whichever the map holds first, or 0."""
        if keys.has(self.keys[article]):
            return self.keys[article]
        if self.sections[article] and keys.has(self.sections[article]):
            return self.sections[article]
        return self.first_label_in(article, keys)

    def retain(self, article: int) -> None:
        self.references[article] += 1

    def release(self, article: int) -> None:
        self.references[article] -= 1
