"""Which columns the c-means paper's symmetric triangles cannot hold as they are."""

import numpy as np

from fuzzyapp.cache import cached
from fuzzyapp.columns import Numbers
from fuzzyapp.geometry.space import Space


@cached
def asymmetric_columns(space: Space) -> list[str]:
    columns = (space.table[embedding.name] for embedding in space.embeddings)
    return [column.name for column in columns if isinstance(column, Numbers) and not _symmetric_triangles(column)]


def _symmetric_triangles(column: Numbers) -> bool:
    if column.kind in ("crisp", "gaussian"):
        return column.kind == "crisp"
    a, b, c, d = column.knots().T
    return not ((c > b) | (np.abs((d - c) - (b - a)) > 1e-6 * (d - a))).any()
