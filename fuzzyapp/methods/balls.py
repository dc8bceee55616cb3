"""Granular balls by default: the same fuzzy splitting, with the balls joined by a density merge tree."""

from dataclasses import dataclass, replace

import numpy as np

from fuzzyapp.geometry import Space
from fuzzyapp.methods import partition
from fuzzyapp.methods.graph import build_graph
from fuzzyapp.methods.graph_result import GraphResult
from fuzzyapp.methods.merge_tree import build_tree
from fuzzyapp.methods.neighbours import build_index
from fuzzyapp.methods.splitting import SplitRule, split_balls
from fuzzyapp.result import BallsResult, number_by_size
from fuzzyapp.sampling import seeded_rows
from fuzzyapp.settings import BallsSettings


@dataclass(eq=False, repr=False, kw_only=True)
class DefaultBalls(GraphResult, BallsResult):
    pass


def fit(space: Space, settings: BallsSettings) -> BallsResult:
    distinct = space.distinct
    points = space.points[distinct.first]
    sample = points[seeded_rows(len(points), 20_000)]
    largest = min(max(2, len(points) / (8 * np.sqrt(len(sample)))), len(points) / (settings.n_clusters or 2))
    balls = split_balls(points, distinct.weights, SplitRule(largest, sample=256))
    balls = replace(balls, of_row=balls.of_row[distinct.of_row])
    graph = build_graph(balls.centres[balls.leaves], balls.sizes[balls.leaves] * len(sample) / len(points))
    places = np.concatenate([graph.points, graph.points[graph.edges].mean(axis=1)])
    reach = build_index(sample).nearest(places, int(max(4, 0.3 * np.sqrt(len(sample)))))[1]
    levels = np.log(np.square(reach).mean(axis=1) + np.median(graph.reach[:, 0]) ** 2 / 4)
    tree = build_tree(graph, levels[: len(graph)], np.maximum(levels[len(graph) :], levels[graph.edges].max(axis=1)))
    choices, structured, count = {}, True, settings.n_clusters
    if count is None:
        choices["n_clusters"], structured = partition.choose_count(tree)
        count = int(choices["n_clusters"].value)
    found = partition.cut(tree, count)
    labels, old = number_by_size(found.labels[balls.of_row], count)
    ball_labels = np.argsort(old)[found.labels]
    return DefaultBalls(
        space=space,
        settings=settings,
        labels=labels,
        n_clusters=count,
        choices=choices,
        structured=structured,
        tree=tree,
        node_labels=ball_labels,
        node_of_row=balls.of_row,
        balls=balls,
        ball_labels=ball_labels,
        links=tree.merges[np.equal(*ball_labels[tree.merges.T])],
    )
