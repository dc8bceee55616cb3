"""What each cluster is, why a row is in it, and which columns made it so."""

from fuzzyapp.explain.influence import MidpointComparison, column_shares, midpoint_comparison
from fuzzyapp.explain.profiling import Profile, Trait, profiles
from fuzzyapp.explain.rows import RowExplanation, ambiguous_rows, explain_row, typical_rows

__all__ = [
    "MidpointComparison",
    "Profile",
    "RowExplanation",
    "Trait",
    "ambiguous_rows",
    "column_shares",
    "explain_row",
    "midpoint_comparison",
    "profiles",
    "typical_rows",
]
