"""HTML to plain text, with a line break wherever a block ends."""

import re

from selectolax.lexbor import LexborHTMLParser

# The HTML standard's repair of misnested tags is quadratic: 1,000 of them can take 0.1 s and 100 MB.
MAX_TAGS = 1000

# A `<` is a character unless it opens a comment, an end tag, a tag with an attribute, or a usual element's bare tag.
_ELEMENTS = (
    r"a|abbr|article|aside|b|blockquote|body|br|center|cite|code|d[dlt]|div|em|fig\w+|font|footer|h[1-6r]|head|header|"
    r"html|i|iframe|li|main|mark|nav|noscript|[ou]l|p|picture|pre|q|s|script|section|small|span|strong|style|su[bp]|"
    r"svg|t[dhr]|table|tbody|template|thead|time|title|u|video|\w+:\w+"
)
_LOOSE_BRACKET = re.compile(
    rf"""<(?![!?]|/[a-z][\w:-]*\s*>|[a-z][\w:-]*\s[^<>=]{{0,200}}=\s*(?:["']|[^<>]{{0,4000}}>)|(?:{_ELEMENTS})\s*/?>)""",
    re.I,
)
_SELF_CLOSED = re.compile(r"<(?:iframe|script|svg)\b[^<>]{0,4000}/>", re.IGNORECASE)
_TABLE_PART = re.compile(r"</?t[dhr]\b[^<>]{0,4000}>", re.IGNORECASE)
_HIDDEN = ["script", "style", "noscript", "template", "svg", "iframe"]
_BLOCKS = (
    "address,article,aside,blockquote,br,dd,div,dl,dt,figcaption,figure,footer,h1,h2,h3,h4,h5,h6,header,hr,li,main,"
    "nav,ol,p,pre,section,table,td,th,title,tr,ul"
)
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ud800-\udfff]")


def parsed_html(text: str) -> LexborHTMLParser:
    return LexborHTMLParser("<".join(_without_cdata(text).split("<", MAX_TAGS + 1)[: MAX_TAGS + 1]), scripting=True)


def strip_html(text: str) -> str:
    """Plain text passes through whole, with its character references read and its white space tidied."""
    text = _LOOSE_BRACKET.sub("&lt;", _without_cdata(text))
    if "<" in text:
        # The standard ignores a cell outside a table, and takes a self-closed frame to hold all that follows.
        page = parsed_html(_TABLE_PART.sub("<br>", _SELF_CLOSED.sub("", text)))
        page.strip_tags(_HIDDEN)
        for block in page.css(_BLOCKS):
            block.insert_before("\n")
            block.insert_after("\n")
        text = page.root.text() if page.root else ""
    elif "&" in text:
        text = LexborHTMLParser(text).text()
    lines = (" ".join(line.split()) for line in _INVISIBLE.sub("", _without_cdata(text)).splitlines())
    return "\n".join(filter(None, lines))


def _without_cdata(text: str) -> str:
    """Some feeds escape the marks of a CDATA section along with its content."""
    return text.replace("<![CDATA[", "").replace("]]>", "") if "<![CDATA[" in text else text
