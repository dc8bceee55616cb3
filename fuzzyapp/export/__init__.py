"""Results as frames, and frames as CSV and Excel files in which the user's text can never run as a formula."""

from fuzzyapp.export.delimited import csv_bytes
from fuzzyapp.export.frames import (
    assigned_frame,
    assignment_notes,
    notes_frame,
    prototypes_frame,
    rows_frame,
    settings_frame,
    summary_frame,
    written_frame,
)
from fuzzyapp.export.workbook import check_workbook_size, workbook_bytes, xlsx_bytes

__all__ = [
    "assigned_frame",
    "assignment_notes",
    "check_workbook_size",
    "csv_bytes",
    "notes_frame",
    "prototypes_frame",
    "rows_frame",
    "settings_frame",
    "summary_frame",
    "workbook_bytes",
    "written_frame",
    "xlsx_bytes",
]
