"""The graph that density peaks and granular balls both end in: nodes that stand for rows, joined to their nearest."""

from dataclasses import dataclass

import numpy as np

from fuzzyapp.arrays import Floats, Ints, Mask
from fuzzyapp.blocks import kernel
from fuzzyapp.methods.neighbours import Index, build_index, tilts

LINKS = 10


@dataclass(frozen=True, eq=False)
class Graph:
    """Connected, with each edge listed once."""

    points: Floats
    weights: Floats
    index: Index
    near: Ints
    """(m, count) each node's nearest others, nearest first."""
    reach: Floats
    """(m, count) the distances to them."""
    edges: Ints
    """(e, 2)"""
    lengths: Floats
    mutual: Mask
    """(e,) whether each end is among the other's nearest."""

    def __len__(self) -> int:
        return len(self.points)


def build_graph(points: Floats, weights: Floats, count: int = LINKS) -> Graph:
    """Find `count` neighbours, join each node to its `LINKS` nearest, and bridge separate pieces."""
    m = len(points)
    index, nodes = build_index(points), np.arange(m)
    near, reach = index.nearest_outside(points, min(count, m - 1), nodes, nodes)
    linked = near[:, :LINKS]
    pairs = np.column_stack([np.repeat(nodes, linked.shape[1]), linked.ravel()])
    pairs = np.sort(np.concatenate([pairs, _bridges(points, index, pairs)]), axis=1)
    codes, listed = np.unique(pairs[:, 0] * m + pairs[:, 1], return_counts=True)
    edges = np.column_stack(np.divmod(codes, m))
    return Graph(points, weights, index, near, reach, edges, _lengths(points, edges), listed > 1)


def _lengths(points: Floats, edges: Ints) -> Floats:
    squares = sum(np.square(values[edges[:, 0]] - values[edges[:, 1]]) for values in points.T.copy())
    return np.sqrt(squares * tilts(len(edges)))


def _bridges(points: Floats, index: Index, edges: Ints) -> Ints:
    """Join each piece to another by their closest pair, until one piece is left."""
    bridges = np.empty((0, 2), np.int64)
    while (piece := components(len(points), np.concatenate([edges, bridges]))).any():
        # The largest piece is the dearest to search from, and the others reach it anyway.
        nodes = np.flatnonzero(piece != np.bincount(piece).argmax())
        other, gap = (found[:, 0] for found in index.nearest_outside(points[nodes], 1, piece[nodes], piece))
        by_gap = np.argsort(gap * tilts(len(gap)))
        closest = by_gap[np.unique(piece[nodes[by_gap]], return_index=True)[1]]
        found = np.sort(np.column_stack([nodes[closest], other[closest]]), axis=1)
        bridges = np.concatenate([bridges, np.unique(found, axis=0)])
    return bridges


def components(count: int, edges: Ints) -> Ints:
    """(count,) the first node of the piece that each node is in."""
    return join(np.ascontiguousarray(edges), np.zeros(count, np.bool_))


@kernel
def find_root(leader: Ints, node: int) -> int:
    while leader[node] != node:
        leader[node] = leader[leader[node]]
        node = leader[node]
    return node


@kernel
def join(edges: Ints, seeds: Mask) -> Ints:
    """Join along each edge in turn, unless both sides hold a seed. Gives each node's seed, or else first node."""
    leader = np.arange(len(seeds))
    for e in range(len(edges)):
        a, b = find_root(leader, edges[e, 0]), find_root(leader, edges[e, 1])
        if seeds[b] and not seeds[a] or (b < a and not seeds[a]):
            leader[a] = b
        elif not seeds[b]:
            leader[b] = a
    for node in range(len(seeds)):
        leader[node] = find_root(leader, node)
    return leader
