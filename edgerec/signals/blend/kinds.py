"""The kinds of thing that features.py lists. Half-lives are in ticks of the traffic clock."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edgerec.config import PublisherSettings
from edgerec.signals.article import Article
from edgerec.signals.content import Content
from edgerec.signals.promotion import Promotion
from edgerec.signals.situation import Situation
from edgerec.times import HOUR

Floats = NDArray[np.float32]
AGE_UNIT = 2.0 * HOUR


@dataclass(frozen=True, slots=True)
class Pulse:
    """A fading count of each article's views. `mix` is its weight in choosing candidates."""

    name: str
    half_life: int
    # Counts only views that came from another article.
    onward: bool = False
    mix: float = 0


@dataclass(frozen=True, slots=True)
class Table:
    """Fading counts of the articles opened in each kind of situation."""

    name: str
    half_life: int
    # The keys to count a view under, given the situation just before it.
    keys: Callable[[Situation], Iterable[str | None]]
    most_keys: Callable[[PublisherSettings], int]
    # Counts Relap's weighted votes, engagement too, and not plain views.
    by_votes: bool = False
    # Counts views that came from no article, too.
    counts_entries: bool = False


@dataclass(frozen=True, slots=True)
class Link:
    """One row of a table, chosen by the situation, and set against what `baseline` would predict."""

    name: str
    table: Table
    key: Callable[[Situation], str | None]
    baseline: Pulse
    # May name the open page as {page}.
    reason: str
    mix: float = 0
    # How many times the baseline the counts must be, for this to be given as the reason.
    notable: float = 1.5


@dataclass(frozen=True, slots=True)
class Sources:
    """What blend knows besides its own counts."""

    articles: Mapping[str, Article]
    promotion: Promotion
    content: Content


@dataclass(frozen=True, slots=True)
class Scout:
    """Brings in candidates that the counts would miss: articles, each with its weight in the mixture."""

    find: Callable[[Sources, Situation], Iterable[tuple[str, float]]]
    reason: str
    # How many times more it weighs on a page that nobody has gone on from yet.
    on_a_new_page: float = 0


@dataclass(slots=True)
class Candidates:
    """What a trait may look at. Each array has one value for each candidate."""

    situation: Situation
    slots: NDArray[np.intp]
    # In AGE_UNITs, and their views since they last became active.
    age: NDArray[np.float64]
    views: NDArray[np.float64]
    # Small codes; 0 is no category.
    category: NDArray[np.intp]
    # By category code, its share of the site's recent views.
    category_share: Floats
    sources: Sources
    ids_by_slot: list[str]

    @property
    def ids(self) -> list[str]:
        return list(map(self.ids_by_slot.__getitem__, self.slots.tolist()))


@dataclass(frozen=True, slots=True)
class Trait:
    """Any other input: one number for each candidate, or one for all. Keep it within about -3 to 3."""

    name: str
    measure: Callable[[Candidates], NDArray[np.floating] | NDArray[np.bool_] | float]
    # Its weight before anything is learned.
    prior: float = 0
