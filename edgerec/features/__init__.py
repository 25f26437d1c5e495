"""Folds events into the numbers that strategies rank by.

Only events that count arrive here: the publisher has already dropped a reader's repeats.
"""

from edgerec.catalogue import Catalogue
from edgerec.domain.settings import PublisherSettings
from edgerec.domain.state import Kept, Stateful
from edgerec.features.content import Content
from edgerec.features.covisitation import Covisitation
from edgerec.features.feedback import Feedback
from edgerec.features.position_bias import PositionBias
from edgerec.kernels.popularity import Popularity
from edgerec.kernels.teasers import TeaserCounts


class Features(Stateful):
    popularity: Kept[Popularity]
    covisitation: Kept[Covisitation]
    content: Kept[Content]
    position_bias: Kept[PositionBias]
    feedback: Kept[Feedback]
    teasers: Kept[TeaserCounts]

    def __init__(self, settings: PublisherSettings, catalogue: Catalogue) -> None:
        self.popularity = Popularity(catalogue.columns, settings.view_window, settings.click_window, settings.half_life)
        self.covisitation = Covisitation(settings, catalogue.columns)
        self.content = Content(settings, catalogue)
        self.position_bias = PositionBias(settings, catalogue)
        self.feedback = Feedback(settings.reader_lifetime)
        self.teasers = TeaserCounts(catalogue.columns)

    def merge(self, old: int, new: int) -> None:
        """Two articles turn out to be one. Its text is analysed again afterwards."""
        self.popularity.merge(old, new)
        self.covisitation.active.merge(old, new)
        self.position_bias.merge(old, new)
        self.teasers.merge(old, new)
        self.content.forget(old)
