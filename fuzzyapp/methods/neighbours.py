"""Exact neighbour search among some thousands of points, and the graph that joins them.

Points are grouped in cells, and a cell that cannot hold a near enough point is passed over. Nothing here looks at
one coordinate alone, so the order of the columns does not matter.
"""

from dataclasses import dataclass

import numpy as np

from fuzzyapp.arrays import Floats, Ints
from fuzzyapp.blocks import kernel, map_blocks, vector_kernel
from fuzzyapp.sampling import seeded_rows

_CELL_SIZE = 128
_QUERIES_PER_TASK = 1024
# Far above rounding error and far below anything that matters.
_TILT = 1e-7


def tilts(count: int) -> Floats:
    """Fixed factors just above 1, one for each point, that break ties of distance before rounding error can."""
    return 1 + _TILT * np.random.default_rng(0).random(count)


@vector_kernel
def squared_distances(columns: Floats, start: int, stop: int, centre: Floats, squares: Floats) -> None:
    """Write into `squares` how far `centre` is from a run of the (d, n) points."""
    for i in range(stop - start):
        squares[i] = 0
    for j in range(len(centre)):
        values, at = columns[j, start:stop], centre[j]
        for i in range(len(values)):
            squares[i] += (values[i] - at) ** 2


@dataclass(frozen=True, eq=False)
class Index:
    """Made by `build_index`. Arrays are in cell order, and `order` gives each place's point."""

    columns: Floats
    tilts: Floats
    order: Ints
    starts: Ints
    pivots: Floats
    radii: Floats

    def nearest(self, queries: Floats, count: int) -> tuple[Ints, Floats]:
        """For (q, d) queries, the (q, count) nearest points and their distances, nearest first."""
        return self._search(queries, min(count, len(self.order)), np.full(len(queries), -1), self.order)

    def nearest_outside(self, queries: Floats, count: int, own: Ints, groups: Ints) -> tuple[Ints, Floats]:
        """`nearest`, among the points whose entry in `groups` differs from the query's in `own`."""
        return self._search(queries, count, own, groups[self.order])

    def _search(self, queries: Floats, count: int, own: Ints, groups: Ints) -> tuple[Ints, Floats]:
        queries = np.ascontiguousarray(queries)
        places, squares = np.zeros((len(queries), count), np.int64), np.full((len(queries), count), np.inf)
        cells = self.columns, self.tilts, groups, self.starts, self.pivots, self.radii

        def search(start: int, stop: int) -> None:
            _search_cells(*cells, queries[start:stop], own[start:stop], places[start:stop], squares[start:stop])

        map_blocks(search, len(queries), _QUERIES_PER_TASK)
        return self.order[places], np.sqrt(squares)


def build_index(points: Floats) -> Index:
    count = len(points)
    pivots = points[seeded_rows(count, max(1, count // _CELL_SIZE))]
    cell, reach = np.zeros(count, np.int64), np.full(count, np.inf)
    if len(pivots) > 1:
        cell, reach = (found[:, 0] for found in build_index(pivots).nearest(points, 1))
    order = np.argsort(cell, kind="stable")
    radii = np.zeros(len(pivots))
    np.maximum.at(radii, cell, reach)
    starts = np.searchsorted(cell[order], np.arange(len(pivots) + 1))
    return Index(points[order].T.copy(), tilts(count)[order], order, starts, pivots.T.copy(), radii)


@kernel
def _search_cells(
    columns: Floats,
    tilts: Floats,
    groups: Ints,
    starts: Ints,
    pivots: Floats,
    radii: Floats,
    queries: Floats,
    own: Ints,
    places: Ints,
    found: Floats,
) -> None:
    cells, last = len(radii), places.shape[1] - 1
    to_pivot, squares = np.empty(cells), np.empty(len(tilts))
    for q in range(len(queries)):
        squared_distances(pivots, np.int64(0), cells, queries[q], to_pivot)
        best, place = found[q], places[q]
        closest = np.inf
        # The few closest cells go first, so that the bound is tight for the others.
        for step in range(-min(3, cells), cells):
            cell = max(step, 0)
            if step < 0:
                for other in range(cells):
                    if to_pivot[other] < to_pivot[cell]:
                        cell = other
            away, to_pivot[cell] = np.sqrt(to_pivot[cell]), np.inf
            closest = min(closest, away)
            bound = max(away - radii[cell], (away - closest) / 2) * (1 - _TILT)
            if away == np.inf or bound * bound > best[last]:
                continue
            start, stop = starts[cell], starts[cell + 1]
            squared_distances(columns, start, stop, queries[q], squares)
            worst = best[last]
            for i in range(stop - start):
                if squares[i] < worst and groups[start + i] != own[q]:
                    square, slot = squares[i] * tilts[start + i], last
                    if square < worst:
                        while slot > 0 and best[slot - 1] > square:
                            best[slot], place[slot] = best[slot - 1], place[slot - 1]
                            slot -= 1
                        best[slot], place[slot] = square, start + i
                        worst = best[last]
