"""Ties the rows of a table to the nodes of a graph, so that the work after it does not grow with the rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fuzzyapp.arrays import Floats, Ints
from fuzzyapp.geometry import Space
from fuzzyapp.methods.splitting import SplitRule, split_balls
from fuzzyapp.result import Balls, number_by_size
from fuzzyapp.sampling import seeded_rows

# A ball's two centres are placed from this many of its rows: more would not move them enough to matter.
_SPLIT_SAMPLE = 256
_GAP_ROWS = 1 << 14


@dataclass(frozen=True, eq=False)
class Sample:
    """Distinct rows, as evidence for tests and fits. A weight is how often its row was really seen."""

    points: Floats
    weights: Floats
    nodes: Ints

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, positions: Ints) -> Self:
        return type(self)(self.points[positions], self.weights[positions], self.nodes[positions])

    def thinned(self, most: int, seed: int) -> Self:
        return self.take(seeded_rows(len(self), most, seed))


@dataclass(frozen=True, eq=False)
class Cover:
    """Equal rows share a node. Nodes are numbered in the order of their first rows."""

    points: Floats
    """(m, d) where each node lies."""
    weights: Floats
    of_row: Ints
    """(n,) each row's node."""

    def numbered(self, groups: Ints, count: int) -> tuple[Ints, Ints]:
        """`number_by_size` for the (m,) groups of the nodes."""
        return number_by_size(groups, count, self.weights)

    def sample(self, space: Space, most: int, seed: int) -> Sample:
        taken = seeded_rows(len(space.distinct), most, seed)
        rows = space.distinct.first[taken]
        return Sample(space.points[rows], space.distinct.weights[taken], self.of_row[rows])

    def gaps(self, space: Space) -> Floats:
        """(n,) how far each row lies from its node."""
        gaps = np.empty(len(space))
        for start in range(0, len(space), _GAP_ROWS):
            rows = slice(start, start + _GAP_ROWS)
            offsets = space.points[rows] - self.points.take(self.of_row[rows], axis=0)
            gaps[rows] = np.einsum("ij,ij->i", offsets, offsets)
        return np.sqrt(gaps)


def cover_with_balls(space: Space, largest: float) -> tuple[Cover, Balls]:
    """Split until no ball has more than `largest` distinct rows. The nodes are the final balls' centres."""
    distinct = space.distinct
    repeats = len(distinct) < len(space)
    points = space.points[distinct.first] if repeats else space.points
    balls = split_balls(points, distinct.weights, SplitRule(largest, sample=_SPLIT_SAMPLE))
    first = np.full(len(balls.leaves), len(points))
    np.minimum.at(first, balls.of_row, np.arange(len(points)))
    order = np.argsort(first)
    leaves, of_point = balls.leaves[order], np.argsort(order)[balls.of_row]
    of_row = of_point[distinct.of_row] if repeats else of_point
    sizes = balls.sizes * (len(space) / balls.sizes[0])
    return (
        Cover(balls.centres[leaves], balls.sizes[leaves], of_row),
        Balls(balls.centres, balls.radii, sizes, balls.parents, balls.oversize, leaves, of_row),
    )
