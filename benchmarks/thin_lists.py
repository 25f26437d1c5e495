"""Writes a simulated log of thin traffic on editors' long lists: a week of views, then two weeks with the lists too.

python benchmarks/thin_lists.py OUT.jsonl.gz [SEED]

Articles have no text, category or publish time, and neither ids nor positions tell anything. A reader chooses within
a list by appeal, which fades over hours, by hidden topics and tastes, and by what they have skipped or read.
"""

import gzip
import json
import sys
from collections import defaultdict
from math import cos, pi
from pathlib import Path
from statistics import fmean

import numpy as np

from edgerec.domain.times import DAY, HOUR, MINUTE, SECOND
from edgerec.offline.shown_lists import marks_of

START = 1_704_067_200_000
LISTS_FROM, END = START + 7 * DAY, START + 21 * DAY
READERS, TOPICS, ARTICLES_AN_HOUR, LISTS_AN_HOUR = 1600, 12, 8, 150
# The newest articles, of which editors make their lists.
LIVE = 600
# The chances that a list is clicked, that it is clicked again, and that another list follows it.
CLICKED, CLICKED_AGAIN, GOES_ON = 0.98, 0.03, 0.55
FROM_ELSEWHERE, ON_ARTICLE_PAGE = 0.3, 0.4
# In log odds: for the open page's topic, for an article already read, and for each e-fold of skips.
SAME_TOPIC, READ, TIRING = 0.4, -0.5, -0.45
TASTE_SPREAD = 0.6
# Divides the log odds. It is set so that ranking by a fading click rate has an AUC of about 0.68.
NOISE = 0.78


class Site:
    def __init__(self, seed):
        rng = self.rng = np.random.default_rng(seed)
        first = START - 5 * DAY
        count = (END - first) // HOUR * ARTICLES_AN_HOUR
        self.ids = [f"a{number}" for number in rng.permutation(count) + 10_000]
        self.published = np.sort(rng.integers(first, END, count))
        self.topic = rng.choice(TOPICS, count, p=rng.dirichlet([3] * TOPICS))
        self.log_appeal = rng.normal(0, 0.6, count)
        self.lifetime = rng.lognormal(np.log(4 * HOUR), 0.5, count)
        self.promotion = 0.5 * self.log_appeal + rng.normal(0, 0.7, count)
        activity = rng.lognormal(0, 1.2, READERS)
        self.activity = activity / activity.sum()
        self.taste = rng.normal(0, TASTE_SPREAD, (READERS, TOPICS))
        self.skips, self.read = defaultdict(int), set()
        self.events = []
        # For each clicked list: its time, and the AUC of its true probabilities.
        self.truth = []

    def run(self):
        time, busy_until = START, [0] * READERS
        while True:
            rhythm = 1 + 2 / 3 * cos((time % DAY - 15 * HOUR) / DAY * 2 * pi)
            if (time := time + int(self.rng.exponential(HOUR / (LISTS_AN_HOUR * (1 - GOES_ON) * rhythm)))) >= END:
                return
            while busy_until[reader := int(self.rng.choice(READERS, p=self.activity))] >= time:
                pass
            busy_until[reader] = self.visit(reader, time)

    def visit(self, reader, time):
        """Returns when it ends."""
        rng, page = self.rng, None
        if rng.random() < FROM_ELSEWHERE:
            articles = self.editors_list(time, 30, None)
            page = articles[self.draw(self.log_odds(reader, articles, time, None), 1)[0]]
            time = self.view(reader, page, time)
        while True:
            time, page = self.offer(reader, time, page if rng.random() < ON_ARTICLE_PAGE else None)
            if rng.random() >= GOES_ON:
                return time

    def offer(self, reader, time, page):
        """Returns the time afterwards, and the article that is then open."""
        rng, is_logged = self.rng, time >= LISTS_FROM
        articles = self.editors_list(time, min(5 + int(rng.lognormal(np.log(3.5), 1.15)), 100), page)
        log_odds = self.log_odds(reader, articles, time, page)
        places = self.draw(log_odds, 1 + (rng.random() < CLICKED_AGAIN)) if rng.random() < CLICKED else []
        if is_logged:
            where = {} if page is None else {"page": self.ids[page]}
            self.log("shown", reader, time, articles=[self.ids[article] for article in articles], **where)
            if places:
                best_first = np.argsort(-log_odds).tolist()
                self.truth.append((time, marks_of(best_first, best_first, places).auc))
        for place, article in enumerate(articles):
            self.skips[reader, article] += place not in places
        time += int(rng.integers(3 * SECOND, 40 * SECOND))
        for place in places:
            page = articles[place]
            if is_logged:
                self.log("click", reader, time, article=self.ids[page], position=place + 1)
            time = self.view(reader, page, time + SECOND)
        return time, page

    def editors_list(self, time, size, page):
        newest = np.searchsorted(self.published, time)
        live = np.arange(newest - LIVE, newest)
        live = live[live != page]
        promotion = self.promotion[live] - 2.5 * np.log1p((time - self.published[live]) / (4 * HOUR))
        return self.rng.permutation(live[self.draw(promotion, size)]).tolist()

    def log_odds(self, reader, articles, time, page):
        topics = self.topic[articles]
        odds = self.log_appeal[articles] - np.log1p((time - self.published[articles]) / self.lifetime[articles])
        odds += self.taste[reader, topics] + (0 if page is None else SAME_TOPIC * (topics == self.topic[page]))
        odds += TIRING * np.log1p([self.skips.get((reader, article), 0) for article in articles])
        odds += [READ * ((reader, article) in self.read) for article in articles]
        return odds / NOISE

    def draw(self, log_odds, count):
        """Places, drawn by their odds without replacement."""
        return np.argsort(-log_odds - self.rng.gumbel(size=len(log_odds)))[:count].tolist()

    def view(self, reader, article, time):
        """Returns when the reading ends."""
        self.read.add((reader, article))
        self.log("view", reader, time, article=self.ids[article])
        return time + int(self.rng.integers(15 * SECOND, 3 * MINUTE))

    def log(self, kind, reader, time, **fields):
        who = {"reader": f"reader-{reader}", "device": "mobile" if reader % 5 < 3 else "desktop"}
        self.events.append({"type": kind, "publisher": "simulated-news", "time": time, **who, **fields})


def main(out, seed="0"):
    site = Site(int(seed))
    site.run()
    lines = (json.dumps(event) + "\n" for event in sorted(site.events, key=lambda event: event["time"]))
    Path(out).write_bytes(gzip.compress("".join(lines).encode(), 6, mtime=0))
    best = fmean(auc for _, auc in sorted(site.truth)[len(site.truth) // 2 :])
    print(f"Simulated {len(site.events):,} events, with {len(site.truth):,} clicked lists.")
    print(f"On the later half of those, the true probabilities have an AUC of {best:.4f}.")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
