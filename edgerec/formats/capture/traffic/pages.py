"""What a page's address alone says of it."""

import re
from functools import lru_cache
from typing import NamedTuple

from edgerec.catalogue.addresses import without_tracking

_ADDRESS = re.compile(r"(?:[a-zA-Z][\w+.-]*://(?:[^/?#@]*@)?([^/?#]*))?(.*)", re.DOTALL)
_is_asset = re.compile(
    r"""\.(?: css|m?js|map|json|webmanifest|wasm|txt|csv|pdf|docx?|xlsx?|zip|gz|ics
            | png|jpe?g|gif|webp|avif|svgz?|ico|bmp|tiff?|woff2?|ttf|otf|eot
            | mp[34]|m4[asv]|webm|og[gv]|wav|mov|m3u8|mpd|ts|vtt )$
        | ^/(?:static|assets|_next|_nuxt|_astro|wp-content|wp-includes|cdn-cgi)/""",
    re.VERBOSE | re.IGNORECASE,
).search
# With or without a language in front.
_is_home = re.compile(r"(?:/[a-z]{2}(?:-[a-z]{2})?)?/*(?:(?:index|default)\.\w+|home)?", re.IGNORECASE).fullmatch
_is_other_page = re.compile(
    r"""  \.(?:xml|rss|atom|rdf)$ | /(?:feed|rss2?|atom)/?$ | /page/[0-9]+/?$
        | /(?:wp-admin|wp-json)(?:/|$) | /(?:wp-\w+|xmlrpc)\.php | ^/\.
        | ^(?:/[a-z]{2})?/(?:
              (?:feeds?|rss|admin|administrator|ghost|typo3|api|graphql|search|suche|recherche|buscar|login|logout
                |signin|signup|register|account|my-account|user|cart|checkout)(?:/|\.\w+$|$)
            | (?:tags?|category|author)(?:/[^/]*)?/?$
            | (?:healthz?|healthcheck|status|server-status|nginx_status|ping|metrics|about|contact|privacy
                |privacy-policy|terms|imprint|impressum|datenschutz|subscribe)(?:/|\.\w+)?$ )""",
    re.VERBOSE | re.IGNORECASE,
).search
# The home page's path with any other query may be an article, as in `/?p=17`.
_is_home_query = re.compile(
    r"(?:^|&)(?:s|q(?!=node)|search|query|feed|paged?|cat|tag|author|rest_route|wc-ajax)=|^lang=[\w-]*$|^[^=]*$"
).search
_is_preview = re.compile(r"(?:^|&)preview(?:_id)?=").search


class Page(NamedTuple):
    # Without tracking parameters or a fragment.
    address: str
    # Empty if the address is only a path.
    host: str
    # With the query.
    path: str
    # What the note calls it if it is evidently no article.
    left_out_as: str | None


@lru_cache(maxsize=2**15)
def page_at(url: str) -> Page:
    address = without_tracking(url)
    host, whole_path = _ADDRESS.fullmatch(address).groups("")  # type: ignore[union-attr]
    path, _, query = whole_path.partition("?")
    left_out_as = None
    if _is_asset(path):
        left_out_as = "assets"
    elif (_is_home(path) and _is_home_query(query)) or _is_other_page(path) or _is_preview(query):
        left_out_as = "pages that are not articles, such as the home page, feeds and search"
    return Page(address, host.lower(), whole_path, left_out_as)
