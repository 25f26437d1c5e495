"""Ordinary NATS set-ups."""

from urllib.parse import quote

import pytest
from support.cluster import Cluster, erase, replicas, views

from edgerec.domain.errors import UserError

ACCOUNT = "accounts {{ A {{ jetstream {{ {} }}, users: [{{user: ed, password: x}}] }} }}\nno_auth_user: ed"


async def works(cluster, folder, **log):
    """Events, an erasure, and a start from a snapshot of several chunks."""
    async with replicas(cluster, folder) as replica:
        one = await replica("one", log)
        await one.send(*({"article": "a", "reader": f"{number:0200}"} for number in range(1000)))
        assert (await erase(one, "ann"))[0] == 200
        two = await replica("two", log)
        assert (await views(two), one.service.log.problems(), two.service.log.problems()) == (1000, [], [])


@pytest.mark.parametrize(
    "settings",
    [
        "max_payload: 64KB",
        ACCOUNT.format("max_bytes_required: true"),
        ACCOUNT.format("max_bytes_required: true, max_file: 100MB, disk_max_stream_bytes: 20MB, max_consumers: 1"),
    ],
)
async def test_limits_of_the_server_and_the_account(tmp_path, settings):
    with Cluster(tmp_path, settings=settings) as cluster:
        await works(cluster, tmp_path)


async def test_a_server_with_less_room_than_journal_bytes(tmp_path):
    with Cluster(tmp_path, room="200MB") as cluster:
        await works(cluster, tmp_path)


@pytest.mark.parametrize(
    "stream",
    [
        {"subjects": ["edgerec.events"]},
        {"subjects": ["edgerec.>"], "description": "Our news", "max_age": 3600, "max_msg_size": 20_000},
        {"deny_delete": True},
    ],
)
async def test_a_stream_made_by_the_operator(tmp_path, stream):
    with Cluster(tmp_path) as cluster:
        async with cluster.jetstream() as context:
            await context.add_stream(name="edgerec", **stream)
            await context.create_object_store("edgerec")
        await works(cluster, tmp_path)
        assert cluster.stream()["state"]["messages"] == 0


async def test_an_operators_description_signs_nothing(tmp_path):
    with Cluster(tmp_path) as cluster:
        async with cluster.jetstream() as context, replicas(cluster, tmp_path) as replica:
            await context.add_stream(name="edgerec", subjects=["edgerec.*"], description="Our news")
            await context.publish("edgerec.news", b'{"last":0}')
            one = await replica("one")
            assert one.service.log._broker.secret is None


async def test_a_small_stream_never_fills_up(tmp_path):
    with Cluster(tmp_path) as cluster:
        async with cluster.jetstream() as context, replicas(cluster, tmp_path) as replica:
            await context.add_stream(name="edgerec", max_bytes=20_000, discard="new")
            one = await replica("one")
            for _ in range(30):
                await one.send(*[{"article": "a"}] * 20)
            assert (await views(one), cluster.stream()["state"]["first_seq"] > 1) == (600, True)


@pytest.mark.parametrize(
    ("stream", "bucket", "cause"), [({"retention": "interest"}, {}, "retention"), ({}, {"ttl": 3600}, "TTL")]
)
async def test_a_stream_or_bucket_that_would_lose_data_is_refused(tmp_path, stream, bucket, cause):
    with Cluster(tmp_path) as cluster:
        async with cluster.jetstream() as context, replicas(cluster, tmp_path) as replica:
            await context.add_stream(name="edgerec", **stream)
            await context.create_object_store("edgerec", **bucket)
            with pytest.raises(UserError, match=cause):
                await replica("one")


@pytest.mark.parametrize(
    ("authorization", "given"),
    [
        ('user: ed, password: "a/b@c?d#e:f,g"', "ed:a/b@c?d#e:f,g"),
        ('user: "ed@news", password: "a/b@c"', f"{quote('ed@news')}:{quote('a/b@c', safe='')}"),
        ('user: ed, password: "100%41"', "ed:100%41"),
        ('token: "a/b+c="', "a/b+c="),
    ],
)
async def test_any_password_or_token(tmp_path, authorization, given):
    with Cluster(tmp_path, settings=f"authorization {{ {authorization} }}") as cluster:
        async with replicas(cluster, tmp_path) as replica:
            url = cluster.url.replace("//", f"//{given}@")
            one = await replica("one", {"url": f"{url},{url}"})
            await one.send({"article": "a"})


@pytest.mark.parametrize(("size", "stream", "place"), [(3, None, "Raft logs"), (1, {"deny_delete": True}, "denies")])
async def test_an_erasure_names_what_it_cannot_reach(tmp_path, size, stream, place):
    with Cluster(tmp_path, size) as cluster:
        if stream:
            async with cluster.jetstream() as context:
                await context.add_stream(name="edgerec", **stream)
        async with replicas(cluster, tmp_path) as replica:
            one = await replica("one")
            await one.send({"article": "a", "reader": "ann-4f9c"})
            status, reply = await erase(one, "ann-4f9c")
            assert (status, reply["off_disk"], place in reply["remains_in"]) == (200, False, True)
            # NATS keeps Raft logs in the system account's folder.
            assert stream or all("$SYS" in path.parts for path in cluster.files_with(b"ann-4f9c"))
