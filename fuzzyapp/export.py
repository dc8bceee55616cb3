"""Results as frames, and frames as CSV and Excel files in which the user's text can never run as a formula."""

import io
import math
import re
import tempfile
from collections.abc import Mapping
from datetime import date, datetime, time
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fuzzyapp import limits, progress
from fuzzyapp.arrays import Floats, Ints, Mask
from fuzzyapp.blocks import map_blocks
from fuzzyapp.columns import number_text
from fuzzyapp.errors import DataError
from fuzzyapp.figures.style import Names, cluster_name
from fuzzyapp.params import params_of
from fuzzyapp.result import Result
from fuzzyapp.table import FuzzyTable, Source
from fuzzyapp.wording import method_title, value_text

EXCEL_ROWS = 1_048_576
EXCEL_COLUMNS = 16_384

# What a spreadsheet would run, unless it is only a signed number.
_FORMULA = r"^(\s*[=+\-@]\s*\S|[\t\r])"
_SIGNED_NUMBER = r"^\s*[+-][\d.,]*\d[\d.,]*([eE][+-]?\d+)?%?\s*$"
# Text that loses nothing as an Excel number: no leading zeros, and no whole number past Excel's 15 digits.
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][+-]?[0-9]{1,2})?")


def rows_frame(result: Result, names: Names | None = None) -> pd.DataFrame:
    """Every input row in order with its own columns, then `cluster` and `membership_0`, `membership_1`, ...

    `cluster_name`, `outlier` and `dropped` (the reason) follow where they apply. A row that joined a group
    gets its group's result. An input column with one of these headings is kept, as "cluster (input)".
    """
    return _labelled(result.table, result.labels, result.memberships, names, result.outliers)


def assigned_frame(result: Result, table: FuzzyTable, names: Names | None = None) -> pd.DataFrame:
    """`rows_frame` for new rows, placed in the clusters that were found. Read them with `read_like`."""
    limits.MEMBERSHIPS.check(len(table) * result.n_clusters, "The assignment", "Assign fewer rows at a time.")
    memberships = result.assign(table)
    return _labelled(table, memberships.argmax(axis=1), memberships, names, np.zeros(len(table), bool))


def prototypes_frame(result: Result, names: Names | None = None) -> pd.DataFrame:
    """One row per cluster: its name, its size, and its mean fuzzy value in our own layout."""
    from fuzzyapp.reading import to_frame

    ours = pd.DataFrame(
        {
            "cluster": np.arange(result.n_clusters),
            "cluster_name": _titles(result.n_clusters, names),
            "rows": result.sizes,
        }
    )
    return pd.concat([ours, _stepping_aside(to_frame(result.prototypes), ours)], axis=1)


def notes_frame(result: Result) -> pd.DataFrame:
    """How the result came about: its settings, then its notes."""
    notes = pd.DataFrame({"item": "Note", "value": list(result.notes), "reason": ""})
    return pd.concat([settings_frame(result), notes], ignore_index=True)


def settings_frame(result: Result) -> pd.DataFrame:
    """The method, and each setting that the user changed or the method chose, with its reason."""
    settings, changed = result.settings, result.settings.changed()
    lines = [("Method", method_title(settings), "")]
    for name, param in params_of(settings).items():
        if name in result.choices:
            lines.append((param.label, number_text(result.choices[name].value, 4), result.choices[name].reason))
        elif name != "published" and (name in changed or name == "vagueness"):
            lines.append(
                (param.label, value_text(getattr(settings, name)), "Given." if name in changed else "Default.")
            )
    return pd.DataFrame(lines, columns=["item", "value", "reason"])


def _labelled(
    table: FuzzyTable, labels: Ints, memberships: Floats, names: Names | None, outliers: Mask
) -> pd.DataFrame:
    source = table.source or _own_source(table)
    rows, dropped = source.rows, source.rows < 0
    count = memberships.shape[1]
    ours: dict[str, Any] = {"cluster": pd.arrays.IntegerArray(labels[rows], dropped) if dropped.any() else labels[rows]}
    for cluster in range(count):
        ours[f"membership_{cluster}"] = np.where(dropped, np.nan, memberships[rows, cluster])
    if (titles := _titles(count, names)) != _titles(count, None):
        ours["cluster_name"] = pd.array(titles, "str").take(np.where(dropped, -1, labels[rows]), allow_fill=True)
    if outliers.any():
        ours["outlier"] = pd.arrays.BooleanArray(outliers[rows], dropped)
    if dropped.any():
        ours["dropped"] = pd.Series(dict(source.dropped), range(len(rows)), "str")
    found = pd.DataFrame(ours, copy=False)
    return pd.concat([_stepping_aside(source.frame.reset_index(drop=True), found), found], axis=1)


def _titles(count: int, names: Names | None) -> list[str]:
    return [(names or {}).get(cluster) or cluster_name(cluster) for cluster in range(count)]


def _own_source(table: FuzzyTable) -> Source:
    from fuzzyapp.reading import to_frame

    return Source(to_frame(table), np.arange(len(table)))


def _stepping_aside(theirs: pd.DataFrame, ours: pd.DataFrame) -> pd.DataFrame:
    """Our headings are fixed, since programs read them; it is the input's that give way."""
    taken, renamed = {*theirs.columns, *ours.columns}, {}
    for heading in ours.columns.intersection(theirs.columns):
        free = heading
        while free in taken:
            free += " (input)"
        renamed[heading] = free
    return theirs.rename(columns=renamed)


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8 CSV. Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    columns = [_arrow(column) for _, column in frame.items()]

    def lines(start: int, stop: int) -> bytes:
        return _csv_lines([column[start:stop] for column in columns])

    progress.report(0, "Writing the CSV file")
    header = _csv_lines([pa.array([str(heading)]) for heading in frame.columns])
    return b"".join([header, *map_blocks(lines, len(frame), max(256, 250_000 // len(columns)))])


def _arrow(column: pd.Series) -> pa.Array:
    # Arrow takes one type per column, and would write every date with its midnight.
    return pa.array(column if column.dtype.kind in "biuf" else column.astype("str"), from_pandas=True)


def _csv_lines(columns: list[pa.Array]) -> bytes:
    # Arrow's own writer quotes every text cell, which is each number of a file that was read as text.
    cells = [_csv_cells(column) for column in columns]
    lines = pc.binary_join_element_wise(*cells, ",", null_handling="replace")
    return "\n".join([*lines.to_pylist(), ""]).encode()


def _csv_cells(column: pa.Array) -> pa.Array:
    cells = column.cast(pa.string())
    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        return cells
    if pc.any(risky := pc.match_substring_regex(cells, _FORMULA)).as_py():
        risky = pc.and_not(risky, pc.match_substring_regex(cells, _SIGNED_NUMBER))
        cells = pc.if_else(risky, pc.binary_join_element_wise("'", cells, ""), cells)
    # Semicolons and tabs are quoted too: where they separate cells, they could start a formula.
    if pc.any(quoted := pc.match_substring_regex(cells, r'[",;\t\r\n]')).as_py():
        cells = pc.if_else(
            quoted, pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', ""), cells
        )
    return cells


def xlsx_bytes(result: Result, names: Names | None = None) -> bytes:
    """A workbook with sheets for the rows, the prototypes and the notes."""
    source = result.table.source
    check_sheet_size(len(result.labels if source is None else source.rows), result.n_clusters)
    sheets = {"rows": rows_frame(result, names), "prototypes": prototypes_frame(result, names)}
    return workbook_bytes(sheets | {"notes": notes_frame(result)})


def check_sheet_size(rows: int, columns: int) -> None:
    """Refuse what Excel would cut short. The headings take a row too."""
    for amount, most, counts in ((rows, EXCEL_ROWS - 1, "rows"), (columns, EXCEL_COLUMNS, "columns")):
        if amount > most:
            raise DataError(f"An Excel sheet holds at most {most:,} {counts}, and this has {amount:,}. Use CSV.")


def workbook_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    """An XLSX file with one sheet per frame. Text is stored as text, and numbers as numbers."""
    import xlsxwriter

    for frame in sheets.values():
        check_sheet_size(*frame.shape)
    file = io.BytesIO()
    # Rows stream through a private folder, which goes even when the work is cancelled.
    with tempfile.TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "remove_timezone": True, "use_zip64": True}
        book = xlsxwriter.Workbook(file, options)
        for title, frame in sheets.items():
            _write_sheet(book, title, frame)
        book.close()
    return file.getvalue()


def _write_sheet(book: Any, title: str, frame: pd.DataFrame) -> None:
    sheet, bold = book.add_worksheet(title), book.add_format({"bold": True})
    day, moment = (book.add_format({"num_format": form}) for form in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"))

    def write(row: int, place: int, cell: Any) -> None:
        if isinstance(cell, float) and math.isfinite(cell):
            sheet.write_number(row, place, cell)
        elif isinstance(cell, bool):
            sheet.write_boolean(row, place, cell)
        elif isinstance(cell, date) and cell.year >= 1900:
            sheet.write_datetime(
                row, place, cell, moment if isinstance(cell, datetime) and cell.time() != time() else day
            )
        elif _PLAIN_NUMBER.fullmatch(text := str(cell)):
            sheet.write_number(row, place, float(text))
        elif text and sheet.write_string(row, place, text):
            raise DataError(f"Row {row:,} has more text in one cell than Excel can hold. Use CSV.")

    sheet.freeze_panes(1, 0)
    for place, (heading, column) in enumerate(frame.head(50).items()):
        longest = max(len(str(cell)) for cell in [heading, *([] if column.dtype.kind == "f" else column)])
        sheet.set_column(place, place, min(max(longest + 2, 11), 70))
        sheet.write_string(0, place, str(heading), bold)
    block = max(1, 50_000 // frame.shape[1])
    for start in range(0, len(frame), block):
        progress.report(start / len(frame), "Writing the workbook")
        part = frame.iloc[start : start + block]
        cells = np.where(part.isna(), "", part.to_numpy(object)).tolist()
        for row, line in enumerate(cells, start + 1):
            for place, cell in enumerate(line):
                write(row, place, cell)
