"""Bytes, to a grid of cells, to a schema that is guessed and can be changed, to a table that obeys it."""

import os
from dataclasses import replace
from typing import IO, Any, Unpack

import pandas as pd

from fuzzyapp.columns import Numbers
from fuzzyapp.errors import DataError
from fuzzyapp.reading.files import RawFile
from fuzzyapp.reading.options import Options, with_options
from fuzzyapp.reading.reader import Problem, Reading, examine_source
from fuzzyapp.reading.scales import SCALES
from fuzzyapp.reading.schema import Average, Correction, Field, Grouping, Schema, Tolerance
from fuzzyapp.reading.writing import to_frame
from fuzzyapp.table import FuzzyTable

__all__ = [
    "SCALES",
    "Average",
    "Correction",
    "Field",
    "Grouping",
    "Input",
    "Options",
    "Problem",
    "RawFile",
    "Reading",
    "Schema",
    "Tolerance",
    "examine",
    "read_like",
    "read_table",
    "to_frame",
    "with_options",
]

Input = str | os.PathLike[str] | IO[Any] | RawFile | pd.DataFrame


def read_table(source: Input, *, schema: Schema | None = None, **options: Unpack[Options]) -> FuzzyTable:
    """Read a path, an open file or a DataFrame. What `schema` and the `Options` leave open is guessed.

    >>> read_table("cars.xlsx", sheet="2024", label="segment", ignore=["notes"], kinds={"doors": "category"})

    `table.source.schema` holds every choice that was made, and `table.notes` every repair.
    """
    return _table_of(examine(source, with_options(schema or Schema(), **options)))


def examine(source: Input, schema: Schema | None = None) -> Reading:
    """How the source reads. A fault in its content does not raise: it is the reading's `error`."""
    return examine_source(_opened(source), schema or Schema())


def read_like(source: Input, table: FuzzyTable) -> FuzzyTable:
    """New rows, read as `table` was. Columns that it lacks are ignored, and names and classes are optional."""
    source = _opened(source)
    own = table.source.schema if table.source is not None else None
    schema = own or Schema(tuple(_field_like(table, name) for name in table.kinds))
    grid = examine_source(source, schema, ()).grid
    if grid is None:
        # The new file need not be laid out like the old one.
        schema = replace(schema, sheet=None, encoding=None, delimiter=None, skip_rows=None, footer_rows=None)
    elif own is not None:
        fields = [
            field if grid.columns.keys() >= set(field.sources) else _by_name(field)
            for field in schema.fields
            if field.role == "feature" or grid.columns.keys() >= set(field.sources)
        ]
        schema = replace(schema, fields=tuple(fields))
    return _table_of(examine_source(source, schema, [field.name for field in schema.fields]))


def _field_like(table: FuzzyTable, name: str) -> Field:
    column = table[name]
    if isinstance(column, Numbers):
        return Field(name, role="feature", scale=column.scale)
    return Field(name, kind="set" if column.kind == "set" else "category")


def _by_name(field: Field) -> Field:
    """The same feature in whatever layout the new rows have it."""
    return Field(field.name, role="feature", scale=field.scale, tolerance=field.tolerance)


def _opened(source: Input) -> RawFile | pd.DataFrame:
    return source if isinstance(source, pd.DataFrame) else RawFile.of(source)


def _table_of(reading: Reading) -> FuzzyTable:
    if reading.table is None:
        raise DataError(reading.error)
    return reading.table
