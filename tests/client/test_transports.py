"""Both clients against a server that misbehaves."""

import asyncio
import gc
import shutil
import socket
import ssl
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.needs import need
from support.scripted_server import CLOSE_AFTER, DRIP, HANG_UP, SILENCE, scripted

from edgerec import AsyncClient, Client
from edgerec.client import Unavailable


@pytest.mark.parametrize("fault", [SILENCE, DRIP, HANG_UP, (502, b"<html>"), (200, b"{}"), (401, {"error": "no"})])
def test_a_lookup_falls_back(connect, fake, fault, caplog):
    fake.script.append(fault)
    client = connect(fake.url, lookup_timeout=0.05)
    assert client.recommend().strategy == "fallback" and client.failures == {"fallback": 1}
    assert "1 lookup(s) got the fallback" in caplog.text and fake.url in caplog.text


def test_a_name_that_does_not_resolve_holds_no_page(connect, monkeypatch):
    released = threading.Event()

    def resolve(*_, **__):
        released.wait()
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    try:
        with pytest.raises(Unavailable, match=r"within 0\.05 s"):
            connect("http://localhost:1", lookup_timeout=0.05, fallback=False).recommend()
    finally:
        released.set()


def test_a_connection_is_reused_under_a_path(connect, fake):
    client = connect(f"{fake.url}/recs/")
    assert [client.recommend().strategy for _ in range(3)] == ["s"] * 3
    assert (fake.connections, fake.asked[0][0]) == (1, "/recs/v1/recommend")


def test_a_connection_that_the_server_closed_is_replaced(fake):
    fake.script.append(CLOSE_AFTER)
    with Client(fake.url, "token", publisher="news", lookup_timeout=20, fallback=False) as client:
        client.recommend()
        fake.has_closed_one.wait()
        client.recommend()


def test_tls_checks_the_certificate(tmp_path, monkeypatch):
    need(shutil.which("openssl"), "openssl")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -out cert"
    subprocess.run(
        [*command.split(), "-subj", "/CN=x", "-addext", "subjectAltName=IP:127.0.0.1"], cwd=tmp_path, check=True
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with scripted(tls) as server:
        for expected in ("fallback", "s"):
            with Client(server.url.replace("http", "https"), "token", publisher="news", lookup_timeout=20) as client:
                assert [client.recommend().strategy for _ in range(2)] == [expected] * 2
            monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
        assert server.connections == 1


def test_queued_events_outlast_faults(connect, fake):
    fake.script += [HANG_UP, (503, {"error": "overloaded"}), (500, b"")]
    client = connect(fake.url)
    client.view("a")
    assert client.flush(20) and not client.failures
    assert fake.batches() == [fake.batches()[0]] * 4


def test_a_full_queue_and_a_close_report_every_event(connect, fake, caplog):
    fake.script.append(SILENCE)
    lost = []
    client = connect(fake.url, queue_bytes=1000, on_lost=lost.append)
    for number in range(30):
        client.view(number)
    assert not client.flush(0.02)
    client.close(0)
    assert sorted(each.event["article"] for each in lost) == list(range(30))
    assert client.failures.keys() == {"queue full", "not delivered"} and client.failures.total() == 30
    assert sum(record.args[0] for record in caplog.records) == 30 and len(caplog.records) == 3


def test_a_failing_callback_does_not_stop_the_sending(fake):
    fake.script.append((401, {"error": "no"}))
    with Client(fake.url, "token", publisher="news", on_lost=lambda _: 1 / 0) as client:
        for article in "ab":
            client.view(article)
            assert client.flush(20)
    assert client.failures == {"not delivered": 1} and len(fake.batches()) == 2


def test_threads_share_a_client(fake):
    def read(reader):
        for number in range(400):
            client.view(number, reader=reader)
        return client.recommend().strategy, client.flush(20)

    with Client(fake.url, "token", publisher="news", lookup_timeout=20) as client, ThreadPoolExecutor(8) as pool:
        assert set(pool.map(read, range(8))) == {("s", True)}
    sent = [event for batch in fake.batches() for event in batch]
    assert all([each["article"] for each in sent if each["reader"] == n] == list(range(400)) for n in range(8))
    assert len({each["event_id"] for each in sent}) == 3200 and len(fake.batches()) < 100


def test_each_process_of_a_fork_sends_its_own_events_at_exit(fake):
    code = f"""
import os, sys
from edgerec import Client
from edgerec.client import outbox
outbox.LINGER_SECONDS = 60
client = Client({fake.url!r}, "token", publisher="news", lookup_timeout=20, fallback=False)
client.recommend()
client.view("before")
if os.fork() == 0:
    client.view("child")
    sys.exit()
assert os.wait()[1] == 0
client.recommend()
client.view("parent")
"""
    subprocess.run([sys.executable, "-c", code], check=True)
    assert [[event["article"] for event in batch] for batch in fake.batches()] == [["child"], ["before", "parent"]]
    assert fake.connections == 2


def test_the_async_client_follows_from_loop_to_loop(fake):
    client = AsyncClient(fake.url, "token", publisher="news", lookup_timeout=20, fallback=False)

    async def look_up():
        await asyncio.gather(client.recommend(), client.recommend())

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(2):
            with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
                runner.run(look_up())
        client = None
        gc.collect(1)
    assert len(fake.asked) == 4 and not [each for each in caught if "Unclosed" in str(each.message)]
