"""Reading against `pandas.read_csv` on the same file."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from timing import Row, timed

from fuzzyapp.reading import read_table

# Not `getrusage`, whose peak a child inherits from this process.
_PEAK = """
import sys
from fuzzyapp.reading import read_table
read_table(sys.argv[1])
print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) // 1024)
"""


def _write_triangles(path: Path, rows: int, columns: int, cells: bool) -> np.ndarray:
    """Returns the last column's values. Nearly every cell is distinct."""
    rng, table = np.random.default_rng(0), {}
    for j in range(columns):
        values = (rng.normal(50, 20, (rows, 1)) + rng.uniform(0, 3, (rows, 3)).cumsum(axis=1)).round(4)
        low, mid, high = (pa.array(part) for part in values.T)
        if cells:
            inside = pc.binary_join_element_wise(*(part.cast(pa.string()) for part in (low, mid, high)), ", ")
            table[f"x{j}"] = pc.binary_join_element_wise("(", inside, ")", "")
        else:
            table |= {f"x{j}.low": low, f"x{j}.mid": mid, f"x{j}.high": high}
    pyarrow.csv.write_csv(pa.table(table), path)
    return values


def _against_pandas(rows: int, columns: int, cells: bool, target: float | None) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        values = _write_triangles(path, rows, columns, cells)
        seconds, same = timed(lambda: np.array_equal(read_table(path).columns[-1].values, values))
        peer_seconds, _ = timed(lambda: len(pd.read_csv(path)))
        check = "the same values" if same else "DIFFERENT VALUES"
        if target is not None and sys.platform == "linux":
            peak = subprocess.run([sys.executable, "-c", _PEAK, path], capture_output=True, text=True, check=True)
            check += f"; {path.stat().st_size // 2**20} MB file, peak {peak.stdout.strip()} MB"
    work = f"Reading {rows:,} rows of {columns:,} triangles, as {'cells' if cells else 'columns'}"
    return Row(work, seconds, "pandas.read_csv", peer_seconds, target, check)


def reading_a_million_rows() -> Iterator[Row]:
    yield _against_pandas(1_000_000, 8, cells=False, target=1 / 1.5)
    yield _against_pandas(1_000_000, 8, cells=True, target=1 / 3)


def reading_other_shapes() -> Iterator[Row]:
    yield _against_pandas(100, 8, cells=True, target=None)
    yield _against_pandas(1000, 1000, cells=False, target=None)
    yield _against_pandas(1000, 1000, cells=True, target=None)


CASES = [reading_a_million_rows, reading_other_shapes]
