"""Cuts of a small dense graph.

Clustering by minimum cut trees (Flake, Tarjan and Tsioutsiouliklis) bounds the weight of every cut by the
sizes of its sides: heavy inside a cluster, light around it. Here the same bounds are tested directly, on
the few cuts that matter, since building the tree takes longer than an article may.
"""

import math

import numpy as np
from numpy.typing import NDArray

from edgerec.text.index import Weights

# Few edges are weak evidence: a cut of one edge must weigh this much more than an edge of a wide cut.
DOUBT = 1.0
# The part of the needed weight that must remain when the best connected article of a side is taken out.
WITHOUT_BRIDGE = 0.5
# A cut must also weigh this part of the edges within its sides, so that close-knit stories on one subject stay apart.
ARTICLE_COHESION = 0.3
STORY_COHESION = 0.5
# Below this no caller cares how far below.
HOPELESS = 0.5

Nodes = NDArray[np.intp]


def strength(graph: Weights, one: Nodes, other: Nodes) -> float:
    """Of the cut between two sets of nodes. It holds from 1 up, and never by one article alone."""
    edges = graph[one][:, other]
    mean = float(edges.sum()) / edges.size
    weight = mean / (1 + DOUBT / math.sqrt(edges.size))
    if weight < HOPELESS:
        return weight
    cohesions = []
    for axis, side in ((1, one), (0, other)):
        if len(side) > 1:
            pulls = edges.sum(axis)
            rest = float(pulls.sum() - pulls.max()) / (edges.size - edges.shape[axis])
            weight = min(weight, rest / WITHOUT_BRIDGE)
            cohesions.append(float(graph[side][:, side].sum()) / (len(side) * (len(side) - 1)))
    if least := min(cohesions, default=0):
        weight = min(weight, mean / least / (ARTICLE_COHESION, STORY_COHESION)[len(cohesions) - 1])
    return weight


def sparsest_cut(graph: Weights) -> tuple[Nodes, Nodes]:
    """O(n²). The lightest cut per edge along a maximum adjacency order, as in a phase of Stoer and Wagner."""
    degrees = graph.sum(axis=1)
    order = [int(degrees.argmin())]
    attachment = np.zeros(len(graph), np.float32)
    for _ in range(len(graph) - 1):
        attachment += graph[order[-1]]
        attachment[order[-1]] = -np.inf
        order.append(int(attachment.argmax()))
    nodes = np.array(order)
    inward = np.tril(graph[nodes][:, nodes]).sum(axis=1)
    cuts = np.cumsum(degrees[nodes] - 2 * inward)[:-1]
    sizes = np.arange(1, len(graph))
    size = int((cuts / (sizes * sizes[::-1])).argmin()) + 1
    return nodes[:size], nodes[size:]
