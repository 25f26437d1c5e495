"""What a web page says of itself, in JSON-LD (schema.org), Open Graph tags and its canonical link.

A page is read in a thread, and one call into C holds up every other thread until it returns. So the tree is walked in
Python: a CSS selector can take 0.8 s on a large page.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import tzinfo
from itertools import islice
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from edgerec.catalogue.addresses import is_home_page, without_tracking
from edgerec.catalogue.names import is_same_name
from edgerec.domain.errors import BadInput
from edgerec.domain.events import ArticleUpdate
from edgerec.domain.settings import Limits
from edgerec.domain.times import LEAST_MILLISECONDS
from edgerec.formats.dates import parse_date
from edgerec.formats.feeds.entry import absolute
from edgerec.kernels.json_scan import JsonScanner
from edgerec.text import strip_html

Node = dict[str, Any]
MOST_TAGS, MOST_AUTHORS, MOST_PARAGRAPHS = 20, 5, 100
SUMMARY_LENGTH, TEXT_LENGTH = 500, 20_000
# Decoding so many values of JSON-LD takes about 3 ms. A script that would pass the bound is left out.
MOST_VALUES = 20_000
_TAGS_READ, MOST_OF_A_TAG = ("html", "title", "meta", "link", "script", "article", "p"), 5000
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
    elements = _elements(LexborHTMLParser(html, encoding=True, scripting=True))
    tags, nodes = _meta_tags(elements["meta"]), list(_json_ld(elements["script"]))

    def tag(*names: str) -> str | None:
        return next((tags[name][0] for name in names if name in tags), None)

    canonical = _absolute(_canonical_link(elements["link"]) or tag("og:url"), url, limits.id_length)
    node = _article_node(nodes, url, canonical)
    if is_home_page(url) or not (node or _is_tagged_as_article(tag("og:type"), tag(*_DATE_TAGS), nodes)):
        return None
    by_id = {each["@id"]: each for each in nodes if isinstance(each.get("@id"), str)}

    def stated(key: str, inner: str = "name") -> list[str]:
        return list(_strings(node.get(key), inner, by_id))

    page_title = tag("og:title") or next((each.text() for each in elements["title"]), None)
    title = _first(*stated("headline"), _without_site(page_title, tag("og:site_name")))
    if not title:
        return None
    summary = _first(*stated("description"), tag("og:description", "description"))
    paragraphs = _texts(_paragraphs_in(elements["article"]))
    text = "\n".join(stated("articleBody") or paragraphs)[: min(TEXT_LENGTH, limits.text_length)]
    keywords = stated("keywords") or tags.get("article:tag") or tags.get("news_keywords") or []
    keywords = keywords[0].split(",") if len(keywords) == 1 else keywords
    authors = stated("author") or [*tags.get("author", ()), *tags.get("article:author", ())]
    authors = list(dict.fromkeys(name for name in authors if not _is_web_address(name)))
    root, is_free = (
        next(iter(elements["html"]), None),
        str(node.get("isAccessibleForFree", "")).lower().rpartition("/")[2],
    )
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
    body = text or " ".join(_texts(elements["p"]))
    # With no date and no text, pages that share a headline are alike only under one path.
    content = hash((title, published, summary, update.image, body[:1000], published or body or url.partition("?")[0]))
    return Page(update, None if is_home_page(canonical or "") else canonical, content)


def _elements(tree: LexborHTMLParser) -> dict[str | None, list[LexborNode]]:
    """Those that are read, by tag, in the page's order."""
    found: dict[str | None, list[LexborNode]] = {tag: [] for tag in _TAGS_READ}
    for element in tree.root.traverse() if tree.root else ():
        if (own := found.get(element.tag)) is not None and len(own) < MOST_OF_A_TAG:
            own.append(element)
    return found


def _paragraphs_in(articles: list[LexborNode]) -> Iterator[LexborNode]:
    seen = set[int]()
    for article in articles:
        for element in article.traverse() if article.mem_id not in seen else ():
            if element.tag == "p":
                yield element
            elif element.tag == "article":
                seen.add(element.mem_id)


def _texts(paragraphs: Iterable[LexborNode]) -> Iterator[str]:
    return (each.text()[:TEXT_LENGTH] for each in islice(paragraphs, MOST_PARAGRAPHS))


def _canonical_link(links: list[LexborNode]) -> str | None:
    for given in (link.attributes for link in links):
        if "canonical" in (given.get("rel") or "").lower().split() and "href" in given:
            return given["href"]
    return None


def _meta_tags(metas: list[LexborNode]) -> dict[str, list[str]]:
    tags: dict[str, list[str]] = {}
    for meta in metas:
        given = meta.attributes
        name, content = given.get("property") or given.get("name") or given.get("itemprop"), given.get("content")
        if name and content and content.strip():
            tags.setdefault(name.strip().lower(), []).append(content.strip())
    return tags


def _json_ld(scripts: list[LexborNode]) -> Iterator[Node]:
    """The top-level things, a graph's members, and what each is mainly about."""
    room = MOST_VALUES
    for script in scripts:
        if not (script.attributes.get("type") or "").lower().startswith("application/ld+json"):
            continue
        text = script.text()
        scanner = JsonScanner(data := text.encode())
        scanner.scan(len(data), False)
        if scanner.values > room:
            continue
        room -= scanner.values
        # Templates leave line breaks inside strings, which only this parser allows.
        with suppress(ValueError, RecursionError):
            for top in _nodes(json.loads(text, strict=False)):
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
