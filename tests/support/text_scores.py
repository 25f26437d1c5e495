"""Scores stories, categories and entities against labelled data."""

import json
from collections import Counter

from edgerec.domain.times import DAY
from edgerec.text.entities import Recogniser
from support.kit import DatedLibrary


def rows_of(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def add(library, row, time, category=None):
    title, text = row.get("title", ""), row.get("text", "")
    return library.add(row["id"], time, title, text, language=row["language"], category=category)


def b_cubed(found, true):
    both, found_sizes, true_sizes = Counter(zip(found, true, strict=True)), Counter(found), Counter(true)
    precision = sum(count * count / found_sizes[story] for (story, _), count in both.items()) / len(found)
    recall = sum(count * count / true_sizes[story] for (_, story), count in both.items()) / len(found)
    return precision, recall, 2 * precision * recall / (precision + recall)


def story_scores(rows):
    library = DatedLibrary()
    for at, row in enumerate(rows):
        add(library, row, at * DAY // len(rows))
    return b_cubed([library.analyses[row["id"]].story for row in rows], [row["true_story"] for row in rows])


def category_accuracy(rows):
    library, learned = DatedLibrary(), len(rows) * 4 // 5
    for at, row in enumerate(rows[:learned]):
        add(library, row, at, row["true_category"])
    right = [add(library, row, learned).category == row["true_category"] for row in rows[learned:]]
    return sum(right) / len(right)


def sentences_of(path):
    """Each sentence's id, text, and the character spans of its entities."""
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        lines = block.split("\n")
        notes = dict(line[2:].split(" = ", 1) for line in lines if line.startswith("# ") and " = " in line)
        text, spans, end = notes["text"], [], 0
        for _, word, tag, *_ in (line.split("\t") for line in lines if not line.startswith("#")):
            # A contraction such as "im" may be listed as its parts, which are not in the text.
            start = text.find(word, end, end + len(word) + 8)
            if start >= 0:
                end = start + len(word)
            if tag.startswith("B-"):
                spans.append((start, end))
            elif tag.startswith("I-") and spans:
                spans[-1] = (spans[-1][0], end)
        yield notes["sent_id"], text, spans


def entity_scores(path, prefix="n"):
    """Exact spans, untyped, each sentence on its own."""
    recogniser, language = Recogniser({}), path.stem.split("-")[1]
    right = found = true = 0
    for sentence, text, spans in sentences_of(path):
        if sentence.startswith(prefix):
            mentions = {(mention.start, mention.end) for mention in recogniser.mentions(text, language)}
            right, found, true = right + len(mentions & set(spans)), found + len(mentions), true + len(spans)
    return right / found, right / true, 2 * right / (found + true)
