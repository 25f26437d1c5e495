"""The summary and the author's name, as a reader is shown them."""

# ruff: noqa: RUF001

import re
from collections.abc import Iterable

from edgerec.text import strip_html
from edgerec.text.markup import parsed_html

MAX_SUMMARY = 300
MAX_MARKUP = 20_000
# Anything shorter is a label, a credit or "Read more".
MIN_SENTENCE = 25
MAX_AUTHORS = 3

# A full stop after an initial, a number or a short capitalised word is taken for an abbreviation's.
_SENTENCE_END = re.compile(
    r"(?:(?<!\b\w)(?<!\b\d\d)(?<!\b[A-Z][a-z])(?<!\b[A-Z][a-z]{2})\.|[!?])[\"”“’»)]*(?=\s+\S)|[。！？]"
)
_is_whole = re.compile(r"(?<!\.)[.!?。！？][\"”“’»)]*$").search
_BY = r"(?i:by|von|par|por|door)\s+"
_is_byline = re.compile(rf"{_BY}([A-ZÀ-Þ][\w.'-]*,?\s*|(and|und|et|e|y|en|&)\s+)++(?<!\.)").fullmatch
# The mark of a cut, and a "Read more" after it or after the last sentence.
_TAIL = re.compile(r"\s*(\[(…|\.\.\.)\]|…|\.\.\.)(\s+\S+){0,3}$")
_ADDRESS = re.compile(r"(mailto:)?[\w.+-]{1,64}@[\w-]+(\.[\w-]+)*|https?://\S+")


def summary_of(html: str, title: str) -> str | None:
    """The first sentence or two of the first paragraph that is prose."""
    lines = [line for line in _paragraphs(html) if line != title and not _is_byline(line)]
    # A line that ends in a colon only introduces the next.
    lines = [line for line in lines if not line.endswith(":")] or lines
    first = next((line for line in lines if len(line) >= MIN_SENTENCE or _is_whole(line)), None)
    if first is None or _ADDRESS.fullmatch(first):
        return None
    ends = [end.end() for end in _SENTENCE_END.finditer(first) if not first[end.end() :].lstrip()[:1].islower()]
    ends = [end for end in ends if not first[:end].endswith("..")] + [len(first)]
    summary = first[: ends[0]]
    for count, end in enumerate(ends[1:], start=1):
        sentence = first[len(summary) : end]
        is_opening = len(summary) < MIN_SENTENCE
        is_wanted = (is_opening or count == 1) and _is_whole(sentence) and (is_opening or _is_prose(sentence))
        if not is_wanted or (end > MAX_SUMMARY and not is_opening):
            break
        summary = first[:end]
    summary = _TAIL.sub("…", summary) if not _is_whole(summary) else summary
    if len(summary) > MAX_SUMMARY:
        cut = summary.rfind(" ", MAX_SUMMARY // 2, MAX_SUMMARY)
        summary = summary[: cut if cut > 0 else MAX_SUMMARY - 1].rstrip(" ,;:") + "…"
    return summary


def author_of(given: Iterable[str]) -> str | None:
    """RSS writes an author as `address (Name)`."""
    names = []
    for author in given:
        name = " ".join(strip_html(_ADDRESS.sub("", author[:1000])).split())
        name = re.sub(r"\(\s*\)|<\s*>", "", name).strip(' ,;"')
        name = re.sub(r"^[Bb]y:?\s+", "", name[1:-1].strip() if name[:1] + name[-1:] == "()" else name)
        if any(map(str.isalpha, name)):
            names.append(name)
    return ", ".join([*dict.fromkeys(names)][:MAX_AUTHORS]) or None


def _is_prose(sentence: str) -> bool:
    return len(sentence) >= MIN_SENTENCE or len(sentence.split()) > 2


def _paragraphs(html: str) -> list[str]:
    html = html[:MAX_MARKUP]
    if re.search(r"</(p|div|a|figure)>|<(p|br)\b", html, re.I):
        page = parsed_html(" ".join(html.split()))
        page.strip_tags(["figure", "figcaption", "h1", "h2", "h3", "h4"])
        for link in page.css("a")[-1:]:
            # A short link at the very end leads to the article, unless the sentence ends inside it.
            label, whole = link.text().strip(), page.text().rstrip()
            if whole.endswith(label) and len(label.split()) <= 3 and label[:1].isupper() and not _is_whole(label):
                link.decompose()
        html = page.html or ""
    lines = strip_html(html).split("\n")
    # Plain text may be wrapped in the middle of a sentence.
    return "".join(f"{' ' if line[:1].islower() else chr(10)}{line}" for line in lines).strip().split("\n")
