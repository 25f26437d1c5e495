"""What a web page says of itself, in JSON-LD (schema.org), Open Graph tags and its canonical link."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import tzinfo
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser

from edgerec.catalogue.addresses import is_home_page, without_tracking
from edgerec.catalogue.names import is_same_name
from edgerec.domain.errors import BadInput
from edgerec.domain.events import ArticleUpdate
from edgerec.domain.settings import Limits
from edgerec.domain.times import LEAST_MILLISECONDS
from edgerec.formats.dates import parse_date
from edgerec.formats.feeds.entry import absolute
from edgerec.text import strip_html

Node = dict[str, Any]
MOST_TAGS, MOST_AUTHORS, MOST_PARAGRAPHS = 20, 5, 100
SUMMARY_LENGTH, TEXT_LENGTH = 500, 20_000
_is_article_type = re.compile(r"(Article|BlogPosting|SocialMediaPosting|\bReport)$").search
_is_page_type = re.compile(r"Page$").search
_is_web_address = re.compile(r"https?://", re.I).match
_DATE_TAGS = ("article:published_time", "og:published_time", "og:article:published_time", "datepublished", "date")


class Page(NamedTuple):
    # Its `article` and `url` are the address that it was read from.
    update: ArticleUpdate
    canonical: str | None
    # Equal for two addresses of one page.
    content: int

    @property
    def address(self) -> str:
        return self.update.article


def parse_page(html: bytes | str, url: str, publisher: str, zone: tzinfo, limits: Limits) -> Page | None:
    """None unless it says that it is an article. A field that cannot be read is left out."""
    tree = LexborHTMLParser(html, encoding=True, scripting=True)
    tags, nodes = _meta_tags(tree), list(_json_ld(tree))

    def tag(*names: str) -> str | None:
        return next((tags[name][0] for name in names if name in tags), None)

    link = tree.css_first('link[rel~="canonical" i][href]')
    canonical = _absolute((link and link.attributes["href"]) or tag("og:url"), url, limits.id_length)
    node = _article_node(nodes, url, canonical)
    if is_home_page(url) or not (node or _is_tagged_as_article(tag("og:type"), tag(*_DATE_TAGS), nodes)):
        return None
    by_id = {each["@id"]: each for each in nodes if isinstance(each.get("@id"), str)}

    def stated(key: str, inner: str = "name") -> list[str]:
        return list(_strings(node.get(key), inner, by_id))

    title = _first(*stated("headline"), _without_site(tag("og:title") or _text_of(tree, "title"), tag("og:site_name")))
    if not title:
        return None
    summary = _first(*stated("description"), tag("og:description", "description"))
    paragraphs = (each.text() for each in tree.css("article p")[:MOST_PARAGRAPHS])
    text = "\n".join(stated("articleBody") or paragraphs)[: min(TEXT_LENGTH, limits.text_length)]
    keywords = stated("keywords") or tags.get("article:tag") or tags.get("news_keywords") or []
    keywords = keywords[0].split(",") if len(keywords) == 1 else keywords
    authors = stated("author") or [*tags.get("author", ()), *tags.get("article:author", ())]
    authors = list(dict.fromkeys(name for name in authors if not _is_web_address(name)))
    root, is_free = tree.css_first("html"), str(node.get("isAccessibleForFree", "")).lower().rpartition("/")[2]
    language = _first(
        *stated("inLanguage", "alternateName"), root.attributes.get("lang") if root else None, tag("og:locale")
    )
    published = _date(zone, *stated("datePublished"), *(tag(name) for name in _DATE_TAGS))
    update = ArticleUpdate(
        publisher=publisher,
        article=url,
        url=url,
        title=title[: limits.label_length],
        summary=summary and summary[: min(SUMMARY_LENGTH, limits.label_length)],
        text=strip_html(text) or summary,
        image=_absolute(tag("og:image") or next(iter(stated("image", "url")), None), url, limits.label_length),
        category=_short(_first(*stated("articleSection"), tag("article:section")), limits),
        tags=tuple(dict.fromkeys(filter(None, (_short(_first(each), limits) for each in keywords[:MOST_TAGS]))))
        or None,
        author=_short(_first(", ".join(authors[:MOST_AUTHORS])), limits),
        source=_short(_first(tag("og:site_name"), *stated("publisher")), limits),
        language=_short(language, limits),
        published_at=published,
        # A change says only that the article existed by then.
        seen_at=None if published else _date(zone, *stated("dateModified"), tag("article:modified_time")),
        expires_at=_date(zone, *stated("expires"), tag("article:expiration_time")),
        premium=is_free == "false" or (not is_free and tag("article:content_tier") == "locked"),
        is_from_page=True,
        gone=False,
    )
    canonical = canonical and without_tracking(canonical)
    body = text or " ".join(each.text() for each in tree.css("p")[:MOST_PARAGRAPHS])
    # With no date and no text, pages that share a headline are alike only under one path.
    content = hash((title, published, summary, update.image, body[:1000], published or body or url.partition("?")[0]))
    return Page(update, None if is_home_page(canonical or "") else canonical, content)


def _meta_tags(tree: LexborHTMLParser) -> dict[str, list[str]]:
    tags: dict[str, list[str]] = {}
    for meta in tree.css("meta[content]"):
        given = meta.attributes
        name, content = given.get("property") or given.get("name") or given.get("itemprop"), given["content"]
        if name and content and content.strip():
            tags.setdefault(name.strip().lower(), []).append(content.strip())
    return tags


def _json_ld(tree: LexborHTMLParser) -> Iterator[Node]:
    """The top-level things, a graph's members, and what each is mainly about."""
    for script in tree.css('script[type^="application/ld+json" i]'):
        # Templates leave line breaks inside strings, which only this parser allows.
        with suppress(ValueError, RecursionError):
            for top in _nodes(json.loads(script.text(), strict=False)):
                for node in (top, *_nodes(top.get("@graph"))):
                    yield node
                    if isinstance(node.get("mainEntity"), dict):
                        yield node["mainEntity"]


def _nodes(value: object) -> list[Node]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def _article_node(nodes: list[Node], url: str, canonical: str | None) -> Node:
    """A section's page may describe the articles that it lists, each with its own address."""
    for node in nodes:
        if any(map(_is_article_type, _strings(node.get("@type")))):
            claimed = [*_strings(node.get("url")), *_strings(node.get("mainEntityOfPage"), "@id")]
            addresses = [each for each in claimed if _is_web_address(each) or each.startswith("/")]
            if not addresses or any(is_same_name(each, url) or is_same_name(each, canonical) for each in addresses):
                return node
    return {}


def _is_tagged_as_article(kind: str | None, date: str | None, nodes: list[Node]) -> bool:
    """Some systems tag every page so. JSON-LD then tells what it is, and there is no date of publication."""
    types = (each for node in nodes for each in _strings(node.get("@type")))
    return (kind or "").lower() == "article" and bool(date or not any(map(_is_page_type, types)))


def _strings(value: object, inner: str = "name", by_id: dict[str, Node] | None = None) -> Iterator[str]:
    """A property may hold text, an object, a reference to one, or a list of those."""
    for each in value if isinstance(value, list) else [value]:
        if isinstance(each, dict):
            each = each.get(inner) or (by_id or {}).get(str(each.get("@id")), {}).get(inner)
        if isinstance(each, str) and each.strip():
            # A JSON escape can make half a character.
            yield each.strip().encode(errors="ignore").decode()


def _first(*texts: str | None) -> str | None:
    return next(filter(None, (" ".join(strip_html(text[:TEXT_LENGTH]).split()) for text in texts if text)), None)


def _short(text: str | None, limits: Limits) -> str | None:
    return text if text and len(text) <= limits.id_length else None


def _text_of(tree: LexborHTMLParser, selector: str) -> str | None:
    found = tree.css_first(selector)
    return found.text() if found else None


def _without_site(title: str | None, site: str | None) -> str | None:
    return re.sub(rf" [-|:\u00b7\u2013\u2014] {re.escape(site)}$", "", title.strip()) if title and site else title


def _absolute(link: str | None, base: str, longest: int) -> str | None:
    address = absolute(link, base)
    return address if address and _is_web_address(address) and len(address) <= longest else None


def _date(zone: tzinfo, *texts: str | None) -> int | None:
    for text in filter(None, texts):
        with suppress(BadInput, OverflowError):
            # An unset date is often written as 1970.
            if (time := parse_date(text, zone, zone_names=True)) > LEAST_MILLISECONDS:
                return time
    return None
