"""Cuts a merge tree into clusters, and chooses how many."""

from dataclasses import dataclass

import numpy as np

from fuzzyapp.arrays import Ints
from fuzzyapp.methods.merge_tree import MergeTree
from fuzzyapp.result import Choice


@dataclass(frozen=True, eq=False)
class Partition:
    labels: Ints
    centres: Ints


def choose_count(tree: MergeTree) -> tuple[Choice, bool]:
    scores = np.append(np.sort(tree.strength)[::-1][1:100], 0) + 6
    counts = 2 + np.argsort(scores[1:] / scores[:-1])
    reason = "The peaks' strength drops most sharply after this many."
    return Choice(int(counts[0]), reason, tuple(counts[1:3].tolist())), True


def cut(tree: MergeTree, count: int) -> Partition:
    return cut_around(tree, np.argsort(-tree.strength, kind="stable")[:count])


def cut_around(tree: MergeTree, centres: Ints) -> Partition:
    return Partition(tree.flood(centres), centres)
