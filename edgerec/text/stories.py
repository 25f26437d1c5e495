"""Stories, clustered on arrival."""

from collections.abc import Sequence

import numpy as np

from edgerec.state import Kept, Stateful
from edgerec.text.affinity import MIN_TERMS, Report, affinities
from edgerec.text.index import Index
from edgerec.times import DAY

WINDOW = 3 * DAY


class Stories(Stateful):
    members: Kept[dict[str, list[str]]]
    reports: Kept[dict[str, Report]]
    founded: Kept[int]

    def __init__(self, index: Index) -> None:
        self.members = {}
        self.reports = {}
        self.founded = 0
        self.story_of: dict[str, str] = {}
        self._index = index

    def place(self, article: str, report: Report, similar: Sequence[str]) -> list[str]:
        """Returns the articles whose story may have changed."""
        story = self.story_of.get(article)
        self.reports[article] = report
        if story is None:
            near = [
                o
                for o in similar[:4]
                if self.reports[o].term_count >= MIN_TERMS and abs(self.reports[o].time - report.time) < WINDOW
            ]
            if near and report.term_count >= MIN_TERMS:
                nodes = [article, *near]
                affinity, shared = affinities(self._index, nodes, [self.reports[node] for node in nodes])
                pull = affinity[0] * (shared[0] > 2)
                if pull.max() > 1.5:
                    story = self.story_of[nodes[int(np.argmax(pull))]]
            if story is None:
                self.founded += 1
                story = f"s{self.founded}"
            self.members.setdefault(story, []).append(article)
            self.story_of[article] = story
        return [article]

    def remove(self, article: str) -> None:
        del self.reports[article]
        story = self.story_of.pop(article)
        self.members[story].remove(article)
        if not self.members[story]:
            del self.members[story]

    def restored(self) -> None:
        self.story_of = {article: story for story, members in self.members.items() for article in members}
