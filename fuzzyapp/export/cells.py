"""A frame's cells as Arrow text, so that a file is put together a block of rows at a time and not cell by cell."""

from collections.abc import Callable
from typing import TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

BLOCK_CELLS = 1_000_000

Cells: TypeAlias = pa.Array | pa.ChunkedArray


def arrow_columns(frame: pd.DataFrame) -> list[Cells]:
    """Numbers and booleans as they are, and all else as text. Missing cells are null."""
    plain = (column if column.dtype.kind in "biuf" else column.astype("str") for _, column in frame.items())
    return [pa.array(column, from_pandas=True) for column in plain]


def heading_cells(frame: pd.DataFrame) -> list[Cells]:
    return [pa.array([str(heading)], pa.large_string()) for heading in frame.columns]


def is_text(column: Cells) -> bool:
    return pa.types.is_large_string(column.type)


def glued(*parts: Cells | str) -> Cells:
    """Cell by cell; null where any part is."""
    return pc.binary_join_element_wise(*parts, "")


def where_matching(cells: Cells, pattern: str, change: Callable[[Cells], Cells]) -> Cells:
    """`change` applied to the cells that match, at no cost when none does."""
    matching = pc.match_substring_regex(cells, pattern)
    return pc.if_else(matching, change(cells), cells) if pc.any(matching).as_py() else cells
