"""The notation applied to a whole column: in bulk where cells are alike, and one distinct text at a time otherwise."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fuzzyapp import progress
from fuzzyapp.arrays import Floats, Ints, Mask
from fuzzyapp.cache import cached
from fuzzyapp.reading.grid import Cells
from fuzzyapp.reading.notation import LARGEST, Form, parse_cell, parse_number
from fuzzyapp.reading.schema import Mark

_BLOCK = 2**16
# Below this many cells, setting up a bulk pass costs more than it saves.
_FEW = 12
_PLAIN_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?$"
# The opening, the separator and the closing of a cell that can be split in bulk.
_TEMPLATE = re.compile(
    r"(N\(|[\[(]|)-?[\d.,]*?\d(?:e[+-]?\d+)?(; ?|, ?| ?± ?| ?\+/- ?| ?– ?| - |-| to )[-\d].*?([\])]?)"
)
_TEMPLATES_PER_BLOCK = 6


@dataclass(frozen=True, eq=False)
class Scan:
    """Each cell's `Form`, and its numbers in the order written: (n, m), column-major, padded with NaN."""

    forms: Ints
    numbers: Floats

    @cached_property
    def counts(self) -> Ints:
        """How many cells have each form."""
        if len(self.forms) and self.forms.min() == self.forms.max():
            return len(self.forms) * (np.arange(len(Form)) == self.forms[0])
        return np.bincount(self.forms, minlength=len(Form))

    @property
    def present(self) -> set[Form]:
        """The forms of the cells that could be read."""
        return {form for form in Form if form > Form.BAD and self.counts[form]}

    @property
    def readable(self) -> int:
        return int(self.counts[Form.BAD + 1 :].sum())


@dataclass(frozen=True)
class Notation:
    """What it takes to read the numbers of a column."""

    decimal: Mark = "."
    unit: str = ""
    missing: tuple[str, ...] = ()


def scan(cells: Cells, notation: Notation) -> Scan:
    forms = np.empty(len(cells), np.uint8)
    numbers = np.empty((len(cells), 1), order="F")
    for start in range(0, len(cells), _BLOCK):
        chunks = cells.array.slice(start, _BLOCK).chunks
        block = chunks[0] if len(chunks) == 1 else pa.concat_arrays(chunks)
        rows = slice(start, start + len(block))
        forms[rows], found = _scan_text(block, notation) if cells.is_text else _scan_typed(block, notation)
        if len(found) > numbers.shape[1]:
            numbers, earlier = np.empty((len(cells), len(found)), order="F"), numbers[:start]
            numbers[:start] = np.nan
            numbers[:start, : earlier.shape[1]] = earlier
        numbers[rows, : len(found)] = found.T
        numbers[rows, len(found) :] = np.nan
        if start:
            progress.report(start / len(cells), f"Reading column {cells.heading}")
    if codes := [code for text in notation.missing if (code := parse_number(text, notation.decimal)) is not None]:
        absent = (forms == Form.CRISP) & np.isin(numbers[:, 0], codes)
        forms[absent], numbers[absent] = Form.MISSING, np.nan
    return Scan(forms, numbers)


remembered_scan = cached(scan)


def _scan_typed(block: pa.Array, notation: Notation) -> tuple[Ints, Floats]:
    values = block.to_numpy(zero_copy_only=False).astype(float)
    forms = np.where(np.isnan(values), Form.MISSING, np.where(np.abs(values) <= LARGEST, Form.CRISP, Form.BAD))
    return forms, np.where(forms == Form.CRISP, values, np.nan)[None]


def _scan_text(texts: pa.Array, notation: Notation) -> tuple[Ints, Floats]:
    """The forms, and the numbers as (m, n)."""
    if notation.missing:
        texts = pc.if_else(pc.is_in(pc.utf8_trim_whitespace(texts), pa.array(notation.missing, texts.type)), "", texts)
    if notation.unit:
        texts = pc.utf8_trim_whitespace(pc.replace_substring(texts, notation.unit, ""))
    forms = np.zeros(len(texts), np.uint8)
    numbers = np.full((1, len(texts)), np.nan)
    waiting = np.arange(len(texts))
    for attempt in range(_TEMPLATES_PER_BLOCK):
        if len(waiting) < _FEW:
            break
        rest = texts if len(waiting) == len(texts) else texts.take(waiting)
        form, found = _scan_alike(rest, rest[attempt * len(rest) // _TEMPLATES_PER_BLOCK].as_py(), notation.decimal)
        done = ~np.isnan(found).any(axis=0)
        if len(waiting) == len(texts) and done.all():
            return np.full(len(texts), form, np.uint8), found
        if done.any():
            numbers = _placed(numbers, waiting[done], found[:, done])
            forms[waiting[done]] = form
            waiting = waiting[~done]
    if len(waiting):
        distinct = texts.take(waiting).dictionary_encode()
        cells = [parse_cell(text, notation.decimal) for text in distinct.dictionary.to_pylist()]
        width = max(1, *(len(cell.numbers) for cell in cells))
        found = np.array([cell.numbers + (np.nan,) * (width - len(cell.numbers)) for cell in cells])
        codes = distinct.indices.to_numpy()
        numbers = _placed(numbers, waiting, found[codes].T)
        forms[waiting] = np.array([cell.form for cell in cells], np.uint8)[codes]
    return forms, numbers


def _placed(numbers: Floats, rows: Ints, found: Floats) -> Floats:
    if len(found) > len(numbers):
        numbers = np.vstack([numbers, np.full((len(found) - len(numbers), numbers.shape[1]), np.nan)])
    numbers[: len(found), rows] = found
    return numbers


def _scan_alike(texts: pa.Array, model: str, decimal: Mark) -> tuple[Form, Floats]:
    """The numbers of the cells that are written just like `model`, as (m, n), and NaN for the others."""
    form, numbers = parse_cell(model, decimal)
    if form == Form.CRISP:
        return form, _plain_numbers(texts, decimal)[None]
    template = _TEMPLATE.fullmatch(model) if numbers else None
    if template is not None and template[2] != decimal:
        opening, separator, closing = template.groups()
        # The parts found by splitting must be those that the notation itself finds.
        if _split(pa.array([model]), opening, separator, closing, len(numbers), decimal)[:, 0].tolist() == [*numbers]:
            return form, _split(texts, opening, separator, closing, len(numbers), decimal)
    return Form.BAD, np.full((1, len(texts)), np.nan)


def _split(texts: pa.Array, opening: str, separator: str, closing: str, count: int, decimal: Mark) -> Floats:
    fits: Mask = np.ones(len(texts), bool)
    if opening or closing:
        fits = pc.and_(pc.starts_with(texts, opening), pc.ends_with(texts, closing)).to_numpy(zero_copy_only=False)
        inside = pc.binary_slice(texts.cast(pa.large_binary()), len(opening), -len(closing) or 2**31)
        texts = inside.view(pa.large_string())
    elif separator == ",":
        # Without brackets, 1,234,567 is one number.
        fits[:] = False
    parts = pc.split_pattern(texts, separator)
    fits = fits & (pc.list_value_length(parts).to_numpy() == count)
    if fits.all():
        return _plain_numbers(parts.flatten(), decimal).reshape(-1, count).T
    numbers = np.full((count, len(texts)), np.nan)
    numbers[:, fits] = _plain_numbers(parts.filter(fits).flatten(), decimal).reshape(-1, count).T
    return numbers


def _plain_numbers(texts: pa.Array, decimal: Mark) -> Floats:
    """NaN for any text but a plain decimal number."""
    if decimal == ",":
        # A point is a thousands separator here, which the notation must check.
        texts = pc.replace_substring(pc.replace_substring(texts, ".", "_"), ",", ".")
    try:
        # A failed cast is slow, so a few cells go first.
        texts[:64].cast(pa.float64())
        numbers = texts.cast(pa.float64())
    except pa.ArrowInvalid:
        texts = pc.ascii_trim(texts, " ")
        numbers = pc.if_else(pc.match_substring_regex(texts, _PLAIN_NUMBER), texts, None).cast(pa.float64())
    values = numbers.to_numpy(zero_copy_only=False)
    return values if (fine := np.abs(values) <= LARGEST).all() else np.where(fine, values, np.nan)
