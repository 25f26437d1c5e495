"""HTML to plain text, with a line break wherever a block ends."""

# ruff: noqa: SIM905

import re
from html import unescape

# Every branch runs to the end of the input if it must, so none is tried twice and the time is linear.
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)"
    r"|<(script|style|noscript|template|svg)(?![\w-]).*?(?:</\1\s*>|\Z)"
    r"""|<[/!?]?([a-z][a-z0-9]*+)(?:=\s*+"[^"<]*+"|=\s*+'[^'<]*+'|[^>=]++|=)*+(?:>|\Z)""",
    re.DOTALL | re.IGNORECASE,
)
_BLOCKS = frozenset(
    "address article aside blockquote br dd div dl dt figcaption figure footer h1 h2 h3 h4 h5 h6 header hr li main "
    "nav ol p pre section table td th title tr ul".split()
)
# `unescape` raises on a number of thousands of digits.
_HUGE_REFERENCE = re.compile(r"&#[0-9]{9,};?")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ud800-\udfff]")


def strip_html(markup: str) -> str:
    """O(n). Plain text passes through, with its white space tidied."""
    if "<" in markup:
        markup = _MARKUP.sub(_gap, markup)
    if "&" in markup:
        markup = unescape(_HUGE_REFERENCE.sub("", markup))
    lines = (" ".join(line.split()) for line in _INVISIBLE.sub("", markup).splitlines())
    return "\n".join(filter(None, lines))


def _gap(tag: re.Match[str]) -> str:
    return "\n" if tag[2] and tag[2].lower() in _BLOCKS else ""
