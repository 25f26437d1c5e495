"""How soon a site with no feed has a box, and what reading its pages costs lookups. The site is on loopback.

python benchmarks/pages.py [KILOBYTES_A_PAGE]
"""

import asyncio
import sys
import tempfile
from pathlib import Path
from random import Random
from statistics import quantiles
from time import perf_counter, sleep

from support.news_site import news_site
from support.servers import server_process

PAGES, FIRST_VIEWS = 200, 7
MENU = '<li class="item"><a href="/section">A section of the site</a></li>'


def view(server, site, number):
    event = {"type": "view", "article": f"{site.origin}/{number}", "publisher": "news"}
    assert server.call("/v1/events", event)["accepted"]


def measure(site, folder):
    (folder / "config.toml").write_text(f'[publishers.news]\norigins = ["{site.origin}"]\n')
    with server_process(folder / "data", "--config", folder / "config.toml") as server:

        def titles(limit):
            return sum(bool(a["title"]) for a in server.call(f"/v1/recommend?publisher=news&limit={limit}")["articles"])

        def waits(go_on):
            found = []
            while go_on(found):
                started = perf_counter()
                titles(6)
                found.append((perf_counter() - started) * 1000)
                sleep(0.002)
            return (
                f"median {quantiles(found)[1]:.1f} ms, p99 {quantiles(found, n=100)[98]:.1f}, longest {max(found):.1f}"
            )

        started = perf_counter()
        for number in range(FIRST_VIEWS):
            view(server, site, number)
        while titles(6) < 6:
            sleep(0.01)
        print(f"a full box {perf_counter() - started:.2f} s after the first view")
        sleep(1)
        print("lookups at rest:", waits(lambda found: len(found) < 2000))
        for number in range(PAGES):
            view(server, site, number)
        print("while pages are read:", waits(lambda _: len(set(site.requests)) < PAGES))


async def main(kilobytes):
    rng = Random(0)
    words = ["".join(rng.choices("aeioubdgklmnrst", k=rng.randint(3, 9))) for _ in range(5000)]
    async with news_site() as site:
        for number in range(PAGES):
            site.publish(f"/{number}", " ".join(rng.choices(words, k=8)))
            text = "".join(f"<p>{' '.join(rng.choices(words, k=50))}.</p>" for _ in range(15))
            site.pages[f"/{number}"] += f"<ul>{MENU * (kilobytes * 1000 // len(MENU))}</ul><article>{text}</article>"
        with tempfile.TemporaryDirectory() as folder:
            await asyncio.to_thread(measure, site, Path(folder))


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 300))
