"""Picks a method for the table at hand, and says why."""

from dataclasses import dataclass

from fuzzyapp.cache import cached, remembering
from fuzzyapp.geometry import Geometry, build_space
from fuzzyapp.methods.cmeans_count import choose_count, is_structured
from fuzzyapp.table import FuzzyTable


@dataclass(frozen=True)
class Recommendation:
    method: str
    reason: str


@cached
@remembering()
def recommend(table: FuzzyTable, n_clusters: int | None = None, geometry: Geometry | None = None) -> Recommendation:
    space = build_space(table, geometry)
    if len(table) < 200 or is_structured(space, int(choose_count(space, 0).value), 0):
        return Recommendation("cmeans", "Round clusters describe this table well.")
    return Recommendation("peaks", "The rows form no round clusters, so density is the better guide.")
