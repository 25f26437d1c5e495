import pytest_asyncio
from support.browser import chromium, visiting


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    async with chromium() as launched:
        yield launched


@pytest_asyncio.fixture(loop_scope="module")
async def visit(browser, tmp_path):
    async with visiting(browser, tmp_path) as started:
        yield started
