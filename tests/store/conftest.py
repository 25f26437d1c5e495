import pytest
from support.cluster import Cluster, replicas


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path) as started:
        yield started


@pytest.fixture
async def replica(cluster, tmp_path):
    async with replicas(cluster, tmp_path) as start:
        yield start
