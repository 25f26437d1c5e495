"""Both clients, and the manual's examples, against the real server."""

import asyncio
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from support.servers import serving

from edgerec.client import Refused, WrongToken
from edgerec.reports.readers import GetReader
from edgerec.reports.stats import GetStats

MANUAL = Path(__file__).parents[2] / "docs" / "client.md"


async def test_the_manuals_examples(api, monkeypatch):
    monkeypatch.setenv("EDGEREC_TOKEN", api.token)
    code = "\n".join(re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.S))
    code = code.replace("http://127.0.0.1:8080", api.url).replace('TOKEN"], ', 'TOKEN"], lookup_timeout=20, ')
    await asyncio.to_thread(exec, f"{code}\nrecs.close()\nassert not recs.failures", {})


class Safe(str):
    """As Django's SafeString."""


def use(client):
    client.article(1, title=Safe("Dam"), tags={"water"}, published_at=datetime.now(UTC) - timedelta(hours=1))
    client.view(1, reader="a/b", referrer=None)
    client.engage(1, reader="a/b", action="dwell", seconds=3)
    client.interest("water", reader="a/b")
    client.merge("a/b", 7)
    # What a page reports after a fallback.
    client.shown([])
    client.shown([1], request_id="")
    client.click(1, request_id="")
    assert client.flush(20) and not client.failures
    assert [each.title for each in client.recommend(exclude=iter([2])).articles] == ["Dam"]
    assert client.rank([]).articles == [] and not client.failures

    rule = client.add_rule("block", article=1, end=datetime.now(UTC) + timedelta(hours=1))
    assert [each.reason for each in client.rank([1]).left_out] == ["blocked"]
    client.remove_rule(rule.id)

    events = [{"type": "view", "article": n, "event_id": str(n)} for n in range(12)]
    odd = [{"type": "view"}, {"type": "view", "article": "\udc80"}, {"type": "article", "text": "x" * 5000}]
    receipt = client.send(events + odd + events)
    assert [(each.index, each.kind) for each in receipt.rejected] == [
        (12, "missing field"),
        (13, "bad JSON"),
        (14, "over a limit"),
    ]
    assert client.call(GetStats(publisher="news")).views == 13
    assert client.recommend(referrer="\udc80").strategy == "fallback"

    client.view(2, reader="a/b")
    assert client.erase(7).was_in_memory
    with pytest.raises(Refused, match="nothing on this reader"):
        client.call(GetReader(publisher="news", id="a/b"))


def test_every_method(connect, tmp_path):
    async def serve():
        async with serving(tmp_path, limits={"batch_events": 5, "body_bytes": 4096}) as api:
            await asyncio.to_thread(use, connect(api.url, f"{api.token}\n"))
            with pytest.raises(WrongToken):
                await asyncio.to_thread(connect(api.url, "wrong").rules)

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        runner.run(serve())
