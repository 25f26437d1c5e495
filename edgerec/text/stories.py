"""Stories, clustered on arrival.

An article's neighbourhood is a sample of each story that its most similar articles belong to. In that
graph it joins the story that holds it best; stories merge where the cut between them holds; and the
article's story splits where a cut through it no longer does. The larger side keeps the id, or else the older.
"""

from collections.abc import Callable, Sequence

import numpy as np

from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import DAY
from edgerec.text.affinity import affinities
from edgerec.text.cuts import Nodes, sparsest_cut, strength
from edgerec.text.headings import Heading
from edgerec.text.index import Index, Weights

WINDOW = 3 * DAY
MIN_TERMS = 2
# Two lone articles have no others to bear them out, and in most catalogues most articles are lone.
FOUNDING_COSINE = 0.2
MAX_MEMBERS = 1000
NEAR_STORIES = 5
MAX_SAMPLE = 16
# Long articles get smaller samples, to keep the time for a neighbourhood level.
SAMPLE_TERMS = 1200
# Well under the 1 that it takes to join, so that stories do not flicker.
SPLIT_BELOW = 0.7
MERGE_FROM = 1.15
# An article changes stories when another pulls this many times as hard as its own.
MOVE_MARGIN = 1.5


class Stories(Stateful):
    members: Kept[dict[str, list[str]]]
    # Each article's heading; a snapshot holds them under this name.
    reports: Kept[dict[str, Heading]]
    founded: Kept[int]

    def __init__(self, index: Index, publish_time: Callable[[str], int]) -> None:
        self.members = {}
        self.reports = {}
        self.founded = 0
        self.story_of: dict[str, str] = {}
        self._index, self._publish_time = index, publish_time
        self._moved: list[str] = []

    def place(self, article: str, heading: Heading, similar: Sequence[str]) -> list[str]:
        """Places a new or changed article. Returns the articles whose story may have changed."""
        self._moved = []
        self.reports[article] = heading
        former = self.story_of.get(article)
        samples = self._neighbourhood(article, similar) if heading.term_count >= MIN_TERMS else {}
        if not samples:
            self._stand_alone(article)
            return self._moved

        nodes, groups = [article], {}
        for story, sample in samples.items():
            groups[story] = np.arange(len(nodes), len(nodes) + len(sample))
            nodes += sample
        graph, cosines = affinities(self._index, nodes, [self.reports[node] for node in nodes])
        pulls = {story: strength(graph, np.array([0]), group) for story, group in groups.items()}
        for story, group in groups.items():
            if story != former and len(self.members[story]) == 1 and cosines[0, group[0]] < FOUNDING_COSINE:
                pulls[story] = 0
        home = max(pulls, key=pulls.__getitem__)
        if former in pulls and pulls[former] >= SPLIT_BELOW:
            home = former
        elif pulls[home] >= 1:
            self._move([article], home)
        else:
            self._stand_alone(article)
            return self._moved

        groups[home] = np.append(groups[home], 0)
        home = self._merge_into(home, groups, graph)
        self._trade(nodes, groups, graph)
        self._split(home, nodes, graph)
        return self._moved

    def remove(self, article: str) -> None:
        del self.reports[article]
        self._leave(article)

    def restored(self) -> None:
        self.story_of = {article: story for story, members in self.members.items() for article in members}

    def _neighbourhood(self, article: str, similar: Sequence[str]) -> dict[str, list[str]]:
        time, samples = self._publish_time(article), {}
        for story in dict.fromkeys(self.story_of[other] for other in (article, *similar) if other in self.story_of):
            members = self.members[story]
            first = self.reports[members[0]]
            is_open = len(members) < MAX_MEMBERS and abs(self._publish_time(members[0]) - time) <= WINDOW
            if first.term_count < MIN_TERMS and members[0] != article:
                continue
            if is_open or story == self.story_of.get(article):
                others = [member for member in members if member != article] if article in self.story_of else members
                size = min(len(others), MAX_SAMPLE, SAMPLE_TERMS // self.reports[others[0]].term_count) if others else 0
                if size:
                    samples[story] = self._sample(others, size)
            if len(samples) == NEAR_STORIES:
                break
        return samples

    def _sample(self, members: list[str], size: int) -> list[str]:
        """Evenly spread, from a start that moves, so that every member is looked at in time."""
        start = self.founded + len(members)
        sample, terms = [], 0
        for step in range(size):
            sample.append(members[(start + step * len(members) // size) % len(members)])
            terms += self.reports[sample[-1]].term_count
            if terms > SAMPLE_TERMS:
                break
        return sample

    def _merge_into(self, home: str, groups: dict[str, Nodes], graph: Weights) -> str:
        for story in [story for story in groups if story != home]:
            sides = self.members[home], self.members[story]
            fits = len(sides[0]) + len(sides[1]) <= MAX_MEMBERS
            needed = MERGE_FROM if len(sides[1]) > 1 else 1
            if fits and strength(graph, groups[home], groups[story]) >= needed:
                home, gone = sorted((home, story), key=lambda each: (-len(self.members[each]), int(each[1:])))
                groups[home] = np.append(groups[home], groups.pop(gone))
                self._move(list(self.members[gone]), home)
        return home

    def _trade(self, nodes: list[str], groups: dict[str, Nodes], graph: Weights) -> None:
        """Moves the article that is most clearly in the wrong story, having arrived before the right one."""
        if len(groups) < 2:
            return
        belongs = np.zeros((len(nodes), len(groups)), np.float32)
        for column, group in enumerate(groups.values()):
            belongs[group, column] = 1
        others = belongs.sum(axis=0) - belongs
        pulls = np.stack([graph[:, group].sum(axis=1) for group in groups.values()], axis=1) / (others + 2)
        gains = pulls.max(axis=1) - MOVE_MARGIN * (pulls * belongs).sum(axis=1)
        node = int(gains.argmax())
        story = list(groups)[int(pulls[node].argmax())]
        has_room = len(self.members[story]) < MAX_MEMBERS
        if gains[node] > 0 and has_room and strength(graph, np.array([node]), groups[story]) >= 1:
            self._move([nodes[node]], story)

    def _split(self, story: str, nodes: list[str], graph: Weights) -> None:
        inside = np.array([at for at, node in enumerate(nodes) if self.story_of[node] == story])
        if len(inside) < 3:
            return
        graph = graph[inside][:, inside]
        kept, parted = sparsest_cut(graph)
        if strength(graph, kept, parted) < SPLIT_BELOW:
            sides = [[nodes[at] for at in inside[side]] for side in (kept, parted)]
            founder = self.members[story][0]
            self._move(min(sides, key=lambda side: (len(side), founder in side)), self._new_id())

    def _stand_alone(self, article: str) -> None:
        if article not in self.story_of or len(self.members[self.story_of[article]]) > 1:
            self._move([article], self._new_id())

    def _new_id(self) -> str:
        self.founded += 1
        return f"s{self.founded}"

    def _move(self, articles: list[str], story: str) -> None:
        for article in articles:
            if article in self.story_of:
                self._leave(article)
            self.story_of[article] = story
        self.members.setdefault(story, []).extend(articles)
        self._moved += articles

    def _leave(self, article: str) -> None:
        story = self.story_of.pop(article)
        self.members[story].remove(article)
        if not self.members[story]:
            del self.members[story]
