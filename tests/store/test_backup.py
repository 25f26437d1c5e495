"""A backup restores to the same answers, without what has been erased, removed or has expired since."""

import asyncio
import errno
import gzip
import shutil
from pathlib import Path
from unittest import mock

import pytest
from support.cluster import erase, views
from support.faults import bytes_in, machine_clock
from support.memory import state_of
from support.page_routes import ORIGIN, browsing, new_reader
from support.servers import edgerec, serving

from edgerec.cli.backups import backup, restore
from edgerec.domain.errors import UserError
from edgerec.domain.times import DAY
from edgerec.engine import FORMAT, Engine
from edgerec.formats.config import load_config
from edgerec.store.backup.file import creating, open_backup
from edgerec.store.folder import FolderLayout
from edgerec.store.recovery import recover

FOLDERS = Path(__file__).parent / "folders"
READERS = ("ann-4f9c", "bob-77d1", "cat-0b3e")


async def back_up(api, file):
    await asyncio.to_thread(backup, file, to=api.url, data_dir=api.service.config.server.data_dir)
    return file


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def held_in(folder):
    return [reader for reader in READERS if reader.encode() in bytes_in(folder)]


@pytest.fixture
def small(tmp_path):
    backup(tmp_path / "small", data_dir=str(shutil.copytree(FOLDERS / "format-1", tmp_path / "old")))
    return tmp_path / "small"


async def test_the_commands_give_the_same_state_tokens_and_weights(tmp_path):
    key, file, into = "key-0123456789abcdef", tmp_path / "backup", tmp_path / "new/data"
    tables = {"settings": {"read_key": key, "history_length": 300}, "experiments": {"t": {"arms": {"a": {}, "b": {}}}}}
    async with browsing(tmp_path / "data", **tables) as pages:
        api = pages.api
        await pages.send("view", article="a01", reader=new_reader())
        await api.ask(reader=READERS[0])
        made = await asyncio.to_thread(edgerec, "backup", file, "--to", api.url, "--data-dir", tmp_path / "data")
        assert (made.returncode, file.stat().st_mode & 0o777) == (0, 0o600), made.stderr
        state = state_of(api.service.engine)
    assert "Restored news" in edgerec("restore", file, "--into", into).stdout
    assert open_backup(file).engine.config.of("news").read_key == ""
    for name in ("token", "orp-token", "address-balance"):
        assert (into / name).read_bytes() == (tmp_path / "data" / name).read_bytes()
    publishers = {"news": tables["settings"] | {"origins": [ORIGIN], "read_pages": False}}
    async with serving(into, publishers=publishers, experiments=tables["experiments"]) as restored:
        assert state_of(restored.service.engine) == state
        await restored.send({"article": "a02"})


async def test_it_holds_all_that_was_acknowledged_while_traffic_goes_on(api, tmp_path):
    sent = 0

    async def traffic():
        nonlocal sent
        while True:
            await api.send(*({"article": f"a{number}"} for number in range(50)))
            sent += 50

    sending = asyncio.create_task(traffic())
    await asyncio.sleep(0.05)
    before = sent
    opened = open_backup(await back_up(api, tmp_path / "backup"))
    sending.cancel()
    assert before <= opened.engine.publishers["news"].totals.counts["views"] == opened.position


async def test_a_replicas_holds_what_another_acknowledged_and_starts_a_lone_server(replica, tmp_path):
    one, two = await replica("one"), await replica("two")
    await one.send({"article": "a"}, {"article": "b"})
    restore(await back_up(two, tmp_path / "backup"), tmp_path / "new")
    async with serving(tmp_path / "new") as restored:
        assert await views(restored) == 2


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stopped_folder_of_any_format_is_only_read_and_restores_whole(tmp_path, version):
    old = shutil.copytree(FOLDERS / f"format-{version}-full", tmp_path / "old")
    with next(old.glob("journal/*")).open("ab") as segment:
        segment.write(b'{"seq":')
    before, engines = files_in(old), [Engine(load_config(old / "config.toml")) for _ in range(2)]
    backup(tmp_path / "backup", config=old / "config.toml", data_dir=str(old))
    restore(tmp_path / "backup", tmp_path / "new")
    assert files_in(old) == before
    for folder, engine in zip((old, tmp_path / "new"), engines, strict=True):
        recover(FolderLayout(folder), engine)
    assert state_of(engines[0]) == state_of(engines[1])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda whole: b"", "is empty"),
        (lambda whole: whole[:9], "cut off"),
        (lambda whole: whole[:-1], "is cut off after"),
        (lambda whole: whole + b"\n", "is damaged"),
        (lambda whole: whole[:200] + bytes([whole[200] ^ 1]) + whole[201:], "is damaged"),
        (lambda whole: whole.replace(b"backup %d" % FORMAT, b"backup 1", 1), "is damaged"),
        (lambda whole: whole.replace(b"backup %d" % FORMAT, b"backup 99 new", 1), "use a newer release"),
        (gzip.compress, "is not an edgerec backup"),
    ],
)
def test_a_bad_file_is_named_and_leaves_nothing(small, tmp_path, spoil, message):
    small.write_bytes(spoil(small.read_bytes()))
    with pytest.raises(UserError, match=message):
        restore(small, tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_nothing_is_overwritten_and_a_full_disk_leaves_nothing(small, tmp_path):
    before = files_in(tmp_path)
    with pytest.raises(UserError, match="exists already"):
        backup(small, data_dir=str(tmp_path / "old"))
    with pytest.raises(UserError, match="holds data already"):
        restore(small, tmp_path / "old")
    full_disk = mock.patch("shutil.copyfileobj", side_effect=OSError(errno.ENOSPC, "No space"))
    with full_disk, pytest.raises(UserError, match="No space"):
        restore(small, tmp_path / "new/data")
    assert (files_in(tmp_path), (tmp_path / "new").exists()) == (before, False)
    with pytest.raises(UserError, match="exists already"), creating(tmp_path / "raced"):
        (tmp_path / "raced").write_text("another's")
    assert files_in(tmp_path) == before | {tmp_path / "raced": b"another's"}


async def test_later_erasures_and_removals_come_from_a_folder_a_backup_or_a_list(tmp_path):
    data, (ann, bob, cat) = tmp_path / "data", READERS
    async with serving(data) as api:
        await api.send({"article": "a", "reader": cat})
        await erase(api, cat)
        await api.send(*({"article": "a", "reader": id} for id in READERS), {"publisher": "gone", "article": "gone-a"})
        await api.send({"type": "merge", "reader": ann, "alias": bob})
        early = await back_up(api, tmp_path / "early")
        await erase(api, bob)
        await api.call("DELETE", "/v1/publishers/gone")
        late = await back_up(api, tmp_path / "late")
        with pytest.raises(UserError, match="is in use"):
            restore(early, tmp_path / "new", [data])
    shutil.rmtree(data / "journal")
    (data / "journal").mkdir()
    for number, source in enumerate((data, late)):
        restore(early, into := tmp_path / str(number), [source])
        assert (held_in(into), b"gone-a" in bytes_in(into)) == ([cat], False)
    (ids := tmp_path / "ids").write_bytes(f"\ufeff{bob} \r\n\r\nnobody".encode())
    with pytest.raises(UserError, match="give --publisher"):
        restore(early, tmp_path / "new", erase=ids)
    restore(early, tmp_path / "new", erase=ids, publisher="news")
    assert held_in(tmp_path / "new") == [cat]
    ids.write_text(f"{cat}\n{bob},2026-01-01\n")
    with pytest.raises(UserError, match="line 2"):
        restore(early, tmp_path / "table", erase=ids, publisher="news")


async def test_readers_whose_time_ran_out_are_not_restored(tmp_path):
    with machine_clock() as clock:
        async with serving(tmp_path / "data", publishers={"long": {"reader_lifetime": "60d"}}) as api:
            await api.send({"article": "a", "reader": READERS[0]})
            await api.send({"article": "a", "reader": READERS[1], "publisher": "long"})
            await back_up(api, tmp_path / "backup")
        clock.passed = 20 * DAY
        restore(tmp_path / "backup", tmp_path / "new")
    assert held_in(tmp_path / "new") == [READERS[1]]
