"""What a site's home page and its robots.txt say of its feeds and its language."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from edgerec.domain.languages import language_code
from edgerec.formats.feeds.entry import absolute

_is_feed_type = re.compile(r"\s*application/((rss|atom|rdf)\+xml|feed\+json)", re.I).match
# An opinion section's feed, such as /comment/rss or "Commentary", is one of articles.
_is_comments_address = re.compile(r"/comments/(feed|default)|[/=]comments(-\w+)?(\.\w+)?(/?$|&)", re.I).search
_is_comments_title = re.compile(r"\bcomments( (rss|atom))?( feed)?\W*$|\bcomments (on|for)\b", re.I).search


class HomePage(NamedTuple):
    feeds: list[str]
    language: str | None
    canonical: str | None


def parse_home_page(html: bytes | str, url: str) -> HomePage:
    tree = LexborHTMLParser(html, encoding=True)

    def first(selector: str, name: str) -> str | None:
        element = tree.css_first(selector)
        return element.attributes.get(name) if element else None

    base, feeds = absolute(first("base[href]", "href"), url) or url, []
    for link in tree.css("link[rel~=alternate i], link[rel~=feed i]"):
        kind, title = link.attributes.get("type") or "", (link.attributes.get("title") or "")[:500]
        address = absolute(link.attributes.get("href"), base)
        # WordPress gives its API this type too.
        is_json_feed = kind == "application/json" and "feed" in f"{title} {address}".lower()
        if address and (_is_feed_type(kind) or is_json_feed):
            feeds += [] if _is_comments_address(address) or _is_comments_title(title) else [address]
    languages = (
        first("html", "lang"),
        first("html", "xml:lang"),
        first("meta[property='og:locale']", "content"),
        first("meta[http-equiv=content-language i]", "content"),
    )
    language = next(filter(None, map(language_code, languages)), None)
    return HomePage(list(dict.fromkeys(feeds)), language, absolute(first("link[rel~=canonical i]", "href"), base))


def sitemaps_in_robots(data: bytes, url: str) -> list[str]:
    # RFC 9309 lets a bare CR end a line.
    text = data.decode("utf-8-sig", "replace").replace("\r", "\n")
    named = re.findall(r"^[ \t]*sitemap[ \t]*:[ \t]*([^\s#]+)", text, re.I | re.M)
    return list(dict.fromkeys(filter(None, (absolute(each, url) for each in named))))
