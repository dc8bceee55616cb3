"""CSV, TSV and space-separated text as columns."""

import codecs
import csv
import io
import re
from array import array

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.csv

from fuzzyapp import limits, progress
from fuzzyapp.arrays import Ints
from fuzzyapp.errors import DataError
from fuzzyapp.reading.files import TEXT, RawFile, Sheet, check_size

_HEAD_BYTES = 2**18
_DECLARED = re.compile(rb'"?sep=([,;\t|: ])"?[,;\t]*(?:\r\n?|\n)', re.I)
# A quoted cell, or else a fuzzy cell in brackets.
_ENCLOSED = re.compile(r'"(?:[^"]|"")*+"|N?[\[({][^\[\](){}"\t\r\n]{1,2000}[\])}]')
_SPACED_SIGN = re.compile(r"(?<=\d) +(?:±|\+/-|[-–]|to|\.\.) +(?=-?\d)")


def text_sheet(file: RawFile, encoding: str | None, delimiter: str | None) -> Sheet:
    data = _as_utf8(file, encoding)
    if declared := _DECLARED.match(data):
        data, delimiter = data[declared.end() :], declared[1].decode() if delimiter is None else delimiter
    lines = re.split(r"\r\n?|\n", data[:_HEAD_BYTES].decode(errors="ignore"))
    lines = [line for line in (lines[:-1] or lines if len(data) > _HEAD_BYTES else lines) if line.strip()][:60]
    if not lines:
        raise DataError(f"'{file.name}' is empty.")
    if delimiter is None:
        delimiter = _find_delimiter(lines)
    # A file of one column is split at a control character that text never holds.
    separator = delimiter or "\x1f"
    head = "\n".join(lines)
    if _protected(head, separator) != head:
        data = _protected(data.decode(), separator).encode()
    try:
        columns, widths = None, None
        if separator != " " and f'{separator} "' not in head:
            columns = _split(data, separator, len(next(csv.reader(io.StringIO(head), delimiter=separator))))
        if columns is None:
            data, widths = _padded(data, separator)
            columns = _split(data, ",", int(widths.max()))
    except csv.Error as error:
        raise DataError(f"'{file.name}' is not a readable table: {error}. Look for a quote left open.") from error
    if columns is None:
        raise DataError(f"'{file.name}' is not a readable table: a line is too long.")
    return Sheet(columns, delimiter=delimiter, widths=widths)


def _as_utf8(file: RawFile, encoding: str | None) -> bytes:
    data = file.data
    encoding = (
        encoding
        or chardet.detect(data, max_bytes=len(data) + 1, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    )
    if encoding is None:
        raise DataError(f"'{file.name}' is not a table. Use CSV, TSV, plain text, XLSX, XLS, ODS or Parquet.")
    try:
        name = codecs.lookup(encoding).name
        if name in ("punycode", "idna"):
            raise LookupError(name)
        return data if name == "ascii" and data.isascii() else data.decode(name).removeprefix("\ufeff").encode()
    except (LookupError, ValueError) as error:
        raise DataError(f"'{file.name}' is not text in '{encoding}'. Name its encoding (--encoding).") from error


def _find_delimiter(lines: list[str]) -> str:
    """Commas, semicolons and spaces also occur inside fuzzy cells, so those are hidden from the detector."""
    import clevercsv

    masked = _SPACED_SIGN.sub("", _ENCLOSED.sub("0", "\n".join(lines))).replace("'", "").replace('"', "")
    rows = [line[:2000].strip(" ") for line in masked.split("\n") if not line.startswith("#")] or [masked[:2000]]
    # Under a heading without it, the comma of "1,5" and the semicolons of "1;2;3" are notation.
    worded = "".join(row for row in rows if re.search(r"[^\W\deE]|(?<!\d)[eE]", row)) or masked
    candidates = [sign for sign in ",;\t|" if sign in worded and 2 * sum(sign in row for row in rows) >= len(rows) - 4]
    spaced = 2 * sum(bool(re.search(r"\d +[-+.\d]|^\S+ +[-+.]?\d", row)) for row in rows) >= len(rows)
    if spaced and " " in worded and all(2 * sum(sign in row for row in rows) <= len(rows) for sign in candidates):
        return " "
    if len(candidates) < 2:
        return "".join(candidates)
    sample = "\n".join(rows[: max(8, 20_000 // max(map(len, rows)))])
    dialect = clevercsv.Detector().detect(sample, delimiters=candidates, method="consistency")
    return dialect.delimiter if dialect and dialect.delimiter else candidates[0]


def _protected(text: str, separator: str) -> str:
    """Quotes cells such as [1, 2] that were typed without quotes in a file of commas."""

    def quoted(match: re.Match[str]) -> str:
        before, after = text[max(0, match.start() - 8) : match.start()], text[match.end() : match.end() + 8]
        spare = "" if separator == " " else " "
        edges = before.rstrip(spare)[-1:] + after.lstrip(spare)[:1]
        alone = all(edge in separator + "\r\n" for edge in edges)
        return f'"{match[0]}"' if alone and match[0][0] != '"' and separator in match[0] else match[0]

    return _ENCLOSED.sub(quoted, text)


def _split(data: bytes, separator: str, width: int) -> tuple[pa.ChunkedArray, ...] | None:
    """None if the lines differ in their number of cells, or a quote is left open."""
    check_size(0, width)
    names = list(map(str, range(width)))
    quoted = b'"' in data
    if quoted and data.count(b'"') % 2:
        return None
    batches, rows = [], 0
    try:
        for batch in pyarrow.csv.open_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, block_size=max(4 * limits.MB, 4096 * width)),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
        ):
            check_size(rows := rows + len(batch), width)
            batches.append(batch)
            progress.report(len(batches) * 4 * limits.MB / len(data), "Reading the file")
    except pa.ArrowInvalid:
        return None
    return tuple(pa.Table.from_batches(batches).columns)


def _padded(data: bytes, separator: str) -> tuple[bytes, Ints]:
    """The same cells as regular CSV, with short lines filled out, and how many cells each line had."""
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
    source = (line.strip(" \t\r\n") + "\n" for line in text) if separator == " " else text
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    lines, widths, width = [], array("l"), 1
    for cells in reader:
        joined = ",".join(cells)
        if joined.count(",") >= len(cells) or '"' in joined or "\n" in joined or "\r" in joined:
            if reader.line_num > len(lines) + 1 and cells[-1].count(separator) > cells[-1].count("\n") >= 1:
                raise csv.Error(f"a cell in row {len(lines) + 1} runs on into the rows below")
            joined = ",".join('"' + cell.replace('"', '""') + '"' for cell in cells)
        lines.append(joined)
        widths.append(len(cells) or 1)
        if len(cells) > width or len(lines) % 50_000 == 0:
            check_size(len(lines), width := max(width, len(cells)))
            progress.report(text.buffer.tell() / len(data), "Reading the file")
    padded = io.BytesIO()
    for line, count in zip(lines, widths, strict=True):
        padded.write(f"{line}{',' * (width - count)}\n".encode())
    return padded.getvalue(), np.array(widths)
