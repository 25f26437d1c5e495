"""HTML to plain text, with a line break wherever a block ends."""

import re

from selectolax.lexbor import LexborHTMLParser

# The HTML standard's repair of misnested tags is quadratic: 1,000 of them can take 0.1 s and 100 MB.
MAX_TAGS = 1000

# An end tag, a comment, a tag with an attribute, or a tag that is often left open. In other text `<` is a character.
_SIGN_OF_HTML = re.compile(
    r"</[a-z][\w:-]*\s*>|<!--|<[a-z][\w:-]*\s+[\w:-]+=|<(?:[bh]r|p|li|div|em|strong|script|style)\s*/?>", re.IGNORECASE
)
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
    text = _without_cdata(text)
    if _SIGN_OF_HTML.search(text):
        page = parsed_html(text)
        page.strip_tags(_HIDDEN)
        for block in page.css(_BLOCKS):
            block.insert_before("\n")
            block.insert_after("\n")
        text = page.root.text() if page.root else ""
    elif "&" in text:
        text = LexborHTMLParser(text.replace("<", "&lt;")).text()
    lines = (" ".join(line.split()) for line in _INVISIBLE.sub("", _without_cdata(text)).splitlines())
    return "\n".join(filter(None, lines))


def _without_cdata(text: str) -> str:
    """Some feeds escape the marks of a CDATA section along with its content."""
    return text.replace("<![CDATA[", "").replace("]]>", "") if "<![CDATA[" in text else text
