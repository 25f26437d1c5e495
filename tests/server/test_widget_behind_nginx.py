"""examples/nginx.conf in a real nginx, behind a second proxy that stands for a CDN."""

import asyncio
import shutil
import socket
import subprocess
from contextlib import asynccontextmanager

import aiohttp
import pytest
from playwright.async_api import expect
from support.browser import ROOT, USER_AGENT, chromium, visiting
from support.needs import need
from support.servers import until
from yarl import URL

from edgerec.cli.setup.browser_checks import check_public

READER = "ann-Zk3vQ8pL0xW7mT2cR9yB4"
CONFIG = """
daemon off;
master_process off;
pid {folder}/nginx.pid;
error_log {folder}/main.log info;
events {{}}
http {{
    access_log {folder}/access.log;
    {temporary}
    {example}
    server {{
        listen 127.0.0.1:{outer};
        access_log off;
        error_log /dev/null;
        location / {{
            proxy_pass https://127.0.0.1:{inner};
            # Every reader comes from one office.
            proxy_set_header X-Forwarded-For 198.51.100.7;
        }}
    }}
}}
"""


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


@asynccontextmanager
async def proxies(folder, upstream):
    """Yields the outer proxy's URL."""
    need(shutil.which("nginx"), "nginx")
    need(shutil.which("openssl"), "openssl")
    key = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=x -keyout recs.key -out recs.pem"
    subprocess.run(["openssl", *key.split()], cwd=folder, check=True, capture_output=True)
    inner, outer = free_ports()
    example = (ROOT / "examples/nginx.conf").read_text()
    for old, new in {
        "127.0.0.1:8080": upstream,
        "listen 443": f"listen 127.0.0.1:{inner}",
        "/etc/ssl": folder,
        "/var/log/nginx": folder,
    }.items():
        assert old in example
        example = example.replace(old, str(new))
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    config = folder / "nginx.conf"
    config.write_text(CONFIG.format(folder=folder, temporary=temporary, example=example, inner=inner, outer=outer))
    nginx = await asyncio.create_subprocess_exec("nginx", "-e", folder / "main.log", "-c", config)
    try:
        await until(lambda: (folder / "nginx.pid").exists() or nginx.returncode is not None)
        assert nginx.returncode is None, (folder / "main.log").read_text()
        yield f"http://127.0.0.1:{outer}"
    finally:
        if nginx.returncode is None:
            nginx.terminate()
        await nginx.wait()


@pytest.fixture
async def visit(tmp_path):
    async with (
        chromium() as browser,
        visiting(browser, tmp_path / "data") as visit,
        proxies(tmp_path, visit.api.url.removeprefix("http://")) as visit.recs,
    ):
        visit.widget = f"{visit.recs}/widget.js"
        yield visit


async def test_a_browser_and_150_readers_at_one_address_are_all_counted_and_given_lists(visit):
    visit.body = visit.tag('data-consent="true"') * 2
    await visit.open(links=6)
    await visit.counted(views=1, shown=2)
    await visit.page.locator(".edgerec-link").first.click()
    await visit.counted(views=2, clicks=1)

    async def read(number):
        page = {"view": True, "article": "a0", "reader": f"{READER}{number}", "boxes": [{"limit": 3}, {"limit": 3}]}
        headers = {"Origin": visit.origin, "User-Agent": USER_AGENT}
        async with visit.api.session.post(f"{visit.recs}/page/boxes?publisher=news", json=page, headers=headers) as got:
            assert got.status == 200, await got.text()
            return [len(box["articles"]) for box in (await got.json())["boxes"]]

    assert await asyncio.gather(*map(read, range(150))) == [[3, 3]] * 150
    await visit.counted(views=152)
    assert len(visit.news.readers.numbers) == 151


async def test_the_desk_signs_in_and_blocks_an_article(visit):
    await visit.page.goto(f"{visit.recs}/desk?publisher=news#key={visit.api.token}")
    await visit.page.get_by_role("searchbox").fill(f"{visit.origin}/a1")
    await visit.page.get_by_role("button", name="Block: Story 1", exact=True).click()
    await expect(visit.page.locator("main .badge").first).to_have_text("Blocked", timeout=15_000)
    assert [rule["article"] for rule in (await visit.api.get("/v1/rules"))["rules"]] == ["a1"]
    assert [each.level for each in await check_public(URL(visit.recs), visit.api.service.config)] == ["ok"]


async def test_with_the_server_down_the_logs_say_so_and_hold_no_secret(tmp_path):
    paths = ("/orp/SECRET", "/v1/recommend?reader=SECRET", "/v1/readers/SECRET", "/page/boxes?publisher=news")
    # A port that is bound and not listening refuses connections.
    with socket.socket() as down:
        down.bind(("127.0.0.1", 0))
        async with proxies(tmp_path, f"127.0.0.1:{down.getsockname()[1]}") as url, aiohttp.ClientSession() as session:
            for path in paths:
                async with session.post(url + path, json={"reader": "SECRET"}) as response:
                    assert response.status == 502
    logs = "".join(path.read_text() for path in tmp_path.glob("*.log"))
    assert "Connection refused" in logs
    assert "SECRET" not in logs
