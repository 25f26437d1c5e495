"""The commands, each as a process."""

import gzip
import json
import os
import resource
import subprocess
from email.utils import formatdate
from html import escape
from itertools import chain
from pathlib import Path
from time import perf_counter

import msgspec
from support import exports
from support.bulk import PUBLISHER, TOKEN
from support.messages import message
from support.servers import EDGEREC

from edgerec.domain.times import iso

BINARY = Path(__file__).parents[2] / "dist" / "edgerec"
FEED_ENTRIES = 1000
AGENTS = {"mobile": exports.PHONE, "desktop": exports.DESKTOP}


def _cost(*arguments, program=EDGEREC):
    """Wall time, and the processor time of the command and its children."""
    environment = {**os.environ, "EDGEREC_TOKEN": TOKEN}
    before, started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), perf_counter()
    done = subprocess.run([*program, *map(str, arguments)], capture_output=True, env=environment, timeout=240)
    assert done.returncode == 0, (arguments, done.stderr)
    return f"{perf_counter() - started:.2f} / {sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before:.2f}"


def _rss(articles):
    items = (
        f"<item><title>{escape(each.title)}</title><link>{each.url}</link><guid>{each.article}</guid>"
        f"<pubDate>{formatdate(each.time / 1000)}</pubDate><description>{each.summary}</description></item>"
        for each in articles
    )
    return f'<rss version="2.0"><channel><title>News</title>{"".join(items)}</channel></rss>'


def _atom(articles):
    entries = (
        f'<entry><title>{escape(each.title)}</title><link href="{each.url}"/><id>{each.article}</id>'
        f"<published>{iso(each.time)}</published><summary>{each.summary}</summary></entry>"
        for each in articles
    )
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><title>News</title>{"".join(entries)}</feed>'


def _json_feed(articles):
    items = [
        {"id": a.article, "url": a.url, "title": a.title, "summary": a.summary, "date_published": iso(a.time)}
        for a in articles
    ]
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", "title": "News", "items": items})


def _sitemap(articles):
    urls = (
        f"<url><loc>{each.url}</loc><n:news><n:title>{escape(each.title)}</n:title>"
        f"<n:publication_date>{iso(each.time)}</n:publication_date></n:news></url>"
        for each in articles
    )
    base = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
    return f'<urlset {base} xmlns:n="http://www.google.com/schemas/sitemap-news/0.9">{"".join(urls)}</urlset>'


def commands(site):
    """A command, s: wall / processor."""
    folder, view, ours = site.folder, site.views[-1], ("--publisher", PUBLISHER)
    to = ("--to", f"127.0.0.1:{site.server.port}", *ours)
    yield "`--help`", _cost("--help")
    yield "`serve --help`", _cost("serve", "--help")
    if BINARY.exists():
        yield "The binary's `--help`", _cost("--help", program=[BINARY])
    yield "`rule block`", _cost("rule", "block", view.article, *to)
    yield "`rule list`", _cost("rule", "list", *to)
    yield "`why`", _cost("why", view.article, *to)
    yield "`export`", _cost("export", view.reader, *to)
    yield "`backup`", _cost("backup", folder / "backup", *to[:2])
    yield "`restore`", _cost("restore", folder / "backup", "--into", folder / "restored")
    for name, write in {"RSS": _rss, "Atom": _atom, "JSON Feed": _json_feed, "a sitemap": _sitemap}.items():
        (feed := folder / "feed").write_text(write(site.articles[-FEED_ENTRIES:]))
        yield (
            f"`import` of {name}, up to {FEED_ENTRIES:,} entries",
            _cost("import", feed, *ours, "--into", folder / name),
        )
    (capture := folder / "capture").write_bytes(msgspec.json.Encoder().encode_lines(site.events[: 2 * site.size.hits]))
    for command, *options in (["replay"], ["report"], ["evaluate", "--warm-up", "6h"]):
        yield f"`{command}` of the first events", _cost(command, capture, *options)


def _own_formats(views):
    rows = [{name: getattr(view, name) for name in ("time", "reader", "article", "device")} for view in views]
    messages = [message(int(v.article), int(v.reader), type="impression", timestamp=v.time) for v in views]
    yield "CSV", exports.table(rows)
    yield "JSON Lines", exports.json_lines({"type": "view", **row} for row in rows)
    yield "ORP, bare", exports.json_lines(messages)
    yield "ORP 2016", "".join(f"event_notification\t{json.dumps(each)}\n" for each in messages)
    idomaar = (f"event_notification\t{n}\t{m['timestamp']}\t{json.dumps(m)}\t{{}}\n" for n, m in enumerate(messages))
    yield "ORP, Idomaar", "".join(idomaar)


def formats(site):
    """`replay` of the same views, s: wall / processor."""
    views, file, ours = site.views[: site.size.hits], site.folder / "hits", ("--publisher", PUBLISHER)
    hits = [
        exports.Hit(view.time, f"/news/story-{view.article}", int(view.reader), agent=AGENTS[view.device])
        for view in views
    ]
    for name, text in chain(_own_formats(views), ((name, write(hits)) for name, write in exports.WRITERS.items())):
        file.write_text(text)
        yield name, _cost("replay", file, *ours)
        if name == "CSV":
            yield "CSV, into a data folder", _cost("replay", file, *ours, "--into", site.folder / "replayed")
            yield "That folder's journal", _cost("replay", site.folder / "replayed")
            file.write_bytes(gzip.compress(text.encode()))
            yield "CSV, gzipped", _cost("replay", file, *ours)
