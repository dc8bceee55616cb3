"""Density peaks by default: Gaussian density, with peaks judged by the valleys between them."""

from dataclasses import dataclass

import numpy as np

from fuzzyapp.arrays import Floats, Ints
from fuzzyapp.cache import cached, remembering
from fuzzyapp.geometry import Space
from fuzzyapp.methods import partition
from fuzzyapp.methods.graph import Graph, build_graph
from fuzzyapp.methods.graph_result import GraphResult
from fuzzyapp.methods.merge_tree import MergeTree, build_tree
from fuzzyapp.result import Choice, PeaksResult, number_by_size
from fuzzyapp.settings import PeaksSettings


@dataclass(eq=False, repr=False, kw_only=True)
class DefaultPeaks(GraphResult, PeaksResult):
    def entropy_curve(self) -> tuple[Floats, Floats, str]:
        cutoffs = self.cutoff * np.geomspace(0.1, 30, 30)
        squares = self.tree.graph.reach**2
        sums = np.array([1 + np.exp(-squares / cutoff**2).sum(axis=1) for cutoff in cutoffs])
        shares = sums / sums.sum(axis=1, keepdims=True)
        return cutoffs, -(shares * np.log(shares)).sum(axis=1), ""


@cached
def _graph(space: Space) -> Graph:
    return build_graph(space.points[space.distinct.first], space.distinct.weights, 48)


@cached
def _tree(space: Space, cutoff: float) -> tuple[MergeTree, Floats, Floats, Ints]:
    graph = _graph(space)
    rho = graph.weights + (graph.weights[graph.near] * np.exp(-((graph.reach / cutoff) ** 2))).sum(axis=1)
    levels = -np.log(rho)
    saddles = levels[graph.edges].max(axis=1)
    saddles += ~graph.mutual * graph.lengths / graph.reach[:, :10][graph.edges, -1].min(axis=1)
    above = rho[graph.near] > rho[:, None]
    first, nodes = above.argmax(axis=1), np.arange(len(graph))
    denser, delta = graph.near[nodes, first], graph.reach[nodes, first]
    for node in np.flatnonzero(~above.any(axis=1)):
        gaps = np.where(rho > rho[node], np.linalg.norm(graph.points - graph.points[node], axis=1), np.inf)
        denser[node], delta[node] = (gaps.argmin(), gaps.min()) if gaps.min() < np.inf else (-1, 0)
    delta[denser < 0] = delta.max()
    return build_tree(graph, levels, saddles), rho, delta, denser


def fit(space: Space, settings: PeaksSettings) -> PeaksResult:
    with remembering():
        choices, structured = {}, True
        cutoff = settings.cutoff
        if cutoff is None:
            cutoff = float(np.median(_graph(space).reach[:, :12][:, -1]))
            choices["cutoff"] = Choice(cutoff, "The usual distance from a row to its 12th nearest.")
        tree, rho, delta, denser = _tree(space, cutoff)
    first, of_row = space.distinct.first, space.distinct.of_row
    if settings.centres:
        found = partition.cut_around(tree, np.unique(of_row[list(settings.centres)]))
    else:
        count = settings.n_clusters
        if count is None:
            choices["n_clusters"], structured = partition.choose_count(tree)
            count = int(choices["n_clusters"].value)
        found = partition.cut(tree, count)
    labels, old = number_by_size(found.labels[of_row], len(found.centres))
    return DefaultPeaks(
        space=space,
        settings=settings,
        labels=labels,
        n_clusters=len(old),
        choices=choices,
        structured=structured,
        tree=tree,
        node_labels=labels[first],
        node_of_row=of_row,
        cutoff=cutoff,
        rho=rho[of_row],
        delta=delta[of_row],
        denser=np.where(denser < 0, -1, first[denser])[of_row],
        gamma=tree.strength[of_row],
        centres=first[found.centres[old]],
    )
