"""What the speed benchmarks share. A case is a function that yields `Row`s; `speed.py` runs and prints them."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Row:
    """One line of the table. `target` is the least that `peer_seconds / seconds` should be."""

    work: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    target: float | None = None
    check: str = ""
    """How the answers compare, as in "ARI 0.99 against 0.98"."""


def timed(work: Callable[[], Any], repeats: int = 3, warm_up: Callable[[], Any] | None = None) -> tuple[float, Any]:
    """The best wall time of `repeats` calls, and the last answer. `warm_up`, or else `work`, runs once first."""
    (warm_up or work)()
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        answer = work()
        best = min(best, time.perf_counter() - start)
    return best, answer


def blobs(rows: int, columns: int, clusters: int = 8, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Unit Gaussians whose centres are at least 6 apart, with their labels."""
    rng = np.random.default_rng(seed)
    centres = rng.uniform(size=(clusters, columns))
    gaps = np.linalg.norm(centres[:, None] - centres, axis=2)[np.triu_indices(clusters, 1)]
    labels = rng.integers(clusters, size=rows)
    return 6 / gaps.min() * centres[labels] + rng.normal(size=(rows, columns)), labels
