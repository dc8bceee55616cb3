"""What the results of default density peaks and granular balls share: every row belongs to a node of a graph."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fuzzyapp.arrays import Floats, Ints, Rows
from fuzzyapp.geometry.distinct import find_distinct
from fuzzyapp.methods.merge_tree import MergeTree
from fuzzyapp.methods.walk import led_by, walk_memberships
from fuzzyapp.result import Result
from fuzzyapp.table import FuzzyTable


@dataclass(eq=False, repr=False, kw_only=True)
class GraphResult(Result):
    tree: MergeTree
    node_labels: Ints
    node_of_row: Ints

    @cached_property
    def _node_grades(self) -> Floats:
        return led_by(walk_memberships(self.tree, self.node_labels, self.n_clusters), self.node_labels)

    def grades(self, rows: Rows) -> Floats:
        return self._node_grades[self.node_of_row[rows]]

    def assign(self, table: FuzzyTable) -> Floats:
        points = self.space.transform(table)
        nodes = self.tree.graph.index.nearest(points, 1)[0][:, 0]
        both = find_distinct(np.concatenate([self.space.points, points]))
        twins = both.first[both.of_row[len(self.space) :]]
        fitted = twins < len(self.space)
        nodes[fitted] = self.node_of_row[twins[fitted]]
        return self._node_grades[nodes]

    def isolation(self) -> Floats:
        return self.tree.graph.reach[:, :5].mean(axis=1)[self.node_of_row]
