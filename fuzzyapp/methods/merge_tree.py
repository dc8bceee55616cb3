"""Merges the nodes of a graph from the densest saddle down, and scores each merge. Any cut is then cheap.

A level is minus the log of density, so a lower level is a denser place.
"""

from dataclasses import dataclass

import numpy as np

from fuzzyapp.arrays import Floats, Ints
from fuzzyapp.blocks import kernel
from fuzzyapp.methods.graph import Graph, find_root, join


@dataclass(frozen=True, eq=False)
class MergeTree:
    graph: Graph
    levels: Floats
    """(m,) at each node."""
    saddles: Floats
    """(e,) the level at which each edge of the graph joins its ends."""
    merges: Ints
    """(m - 1, 2) the edges that joined two pieces, in that order."""
    strength: Floats
    """(m,) the excess mass of a node's piece when a stronger one took it over; of everything, for the last."""

    def flood(self, centres: Ints) -> Ints:
        """(m,) for each node, the position of the centre that it reaches over the densest saddles."""
        position = np.full(len(self.levels), -1)
        position[centres] = np.arange(len(centres))
        return position[join(self.merges, position >= 0)]


def build_tree(graph: Graph, levels: Floats, saddles: Floats) -> MergeTree:
    """Of edges at one level the shortest goes first, so a node joins its nearest denser neighbour."""
    order = np.lexsort((graph.lengths, saddles))
    edges = graph.edges[order]
    joined, strength = _merge(edges, saddles[order], levels, graph.weights)
    return MergeTree(graph, levels, saddles, edges[joined], strength)


@kernel
def _merge(edges: Ints, saddles: Floats, levels: Floats, weights: Floats) -> tuple[Ints, Floats]:
    m = len(levels)
    leader, mass, below, since = np.arange(m), weights.copy(), weights.copy(), levels.copy()
    joined, strength = np.empty(m - 1, np.int64), np.empty(m)
    count = a = 0
    for e in range(len(edges)):
        a, b = find_root(leader, edges[e, 0]), find_root(leader, edges[e, 1])
        if a == b:
            continue
        for side in (a, b):
            below[side] *= np.exp(since[side] - saddles[e])
            since[side] = saddles[e]
        if mass[b] - below[b] > mass[a] - below[a]:
            a, b = b, a
        strength[b] = mass[b] - below[b]
        leader[b] = a
        mass[a] += mass[b]
        below[a] += below[b]
        joined[count] = e
        count += 1
    strength[a] = mass[a]
    return joined, strength
