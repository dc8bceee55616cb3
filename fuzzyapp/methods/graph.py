"""The graph that density peaks and granular balls both end in: nodes that stand for rows, joined to their nearest."""

from dataclasses import dataclass

import numpy as np

from fuzzyapp.arrays import Floats, Ints, Mask
from fuzzyapp.blocks import kernel
from fuzzyapp.methods.neighbours import Index, build_index, tilts

_MOST_LINKS = 10
_FEWEST_LINKS = 3
# An edge as long as its ends' neighbourhoods are wide carries exp(-4) of the flow of a very short one.
_FLOW_DECAY = 4
# For each further row that a node stands for.
_INNER_FLOW = 0.25


@dataclass(frozen=True, eq=False)
class Graph:
    """Connected, with each edge listed once."""

    points: Floats
    weights: Floats
    index: Index
    near: Ints
    """(m, links) each node's nearest others, nearest first."""
    reach: Floats
    """(m, links) the distances to them."""
    edges: Ints
    """(e, 2)"""
    lengths: Floats
    stretch: Floats
    """(e,) how far each edge reaches beyond the tighter of its ends' neighbourhoods, in units of that one."""
    flows: Floats
    """(e,) how strongly each edge ties its ends: by their weights, and by its shortness for where it lies."""

    volumes: Floats
    """(m,) the flow at each node: along its edges, and among the rows that it stands for."""

    def __len__(self) -> int:
        return len(self.points)


def build_graph(points: Floats, weights: Floats) -> Graph:
    """Join each of two or more distinct points to its nearest, and bridge separate pieces."""
    m = len(points)
    index, nodes = build_index(points), np.arange(m)
    # In a small table a cluster may hold no more than the root of the rows.
    links = min(m - 1, int(np.clip(np.sqrt(m), _FEWEST_LINKS, _MOST_LINKS)))
    near, reach = index.nearest_outside(points, links, nodes, nodes)
    pairs = np.column_stack([np.repeat(nodes, links), near.ravel()])
    pairs = np.sort(np.concatenate([pairs, _bridges(points, index, pairs)]), axis=1)
    edges = np.column_stack(np.divmod(np.unique(pairs[:, 0] * m + pairs[:, 1]), m))
    lengths = _lengths(points, edges)
    one, other = lengths / reach[edges.T, -1]
    flows = np.exp(-_FLOW_DECAY * one * other) * np.sqrt(weights[edges[:, 0]] * weights[edges[:, 1]])
    stretch = np.maximum(np.maximum(one, other) - 1, 0)
    volumes = np.bincount(edges.ravel(), np.repeat(flows, 2)) + _INNER_FLOW * np.maximum(weights - 1, 0)
    return Graph(points, weights, index, near, reach, edges, lengths, stretch, flows, volumes)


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
    """(count,) the piece that each node is in, numbered by first node."""
    return np.unique(join(np.ascontiguousarray(edges), np.zeros(count, np.bool_))[0], return_inverse=True)[1]


@kernel
def _find_root(leader: Ints, node: int) -> int:
    while leader[node] != node:
        leader[node] = leader[leader[node]]
        node = leader[node]
    return node


@kernel
def join(edges: Ints, seeds: Mask) -> tuple[Ints, Mask]:
    """Join along each edge in turn, unless both sides hold a seed.

    Gives each node's seed, or else the first node of its piece; and which edges joined two pieces.
    """
    leader, used = np.arange(len(seeds)), np.empty(len(edges), np.bool_)
    for e in range(len(edges)):
        a, b = _find_root(leader, edges[e, 0]), _find_root(leader, edges[e, 1])
        used[e] = a != b and not (seeds[a] and seeds[b])
        if not seeds[a] and (seeds[b] or b < a):
            leader[a] = b
        elif not seeds[b]:
            leader[b] = a
    for node in range(len(seeds)):
        leader[node] = _find_root(leader, node)
    return leader, used


def flood(count: int, edges: Ints, centres: Ints) -> Ints:
    """(count,) for each node, the position of the centre that the edges, taken in turn, join it to first."""
    position = np.full(count, -1)
    position[centres] = np.arange(len(centres))
    return position[join(edges, position >= 0)[0]]
