"""Completes a schema from the cells, with a reason for each guess."""

import re
from dataclasses import replace
from typing import get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fuzzyapp import limits, progress
from fuzzyapp.arrays import Floats
from fuzzyapp.columns import Kind, Scale
from fuzzyapp.errors import DataError
from fuzzyapp.reading import notation
from fuzzyapp.reading.grid import Cells, Grid
from fuzzyapp.reading.groups import find_groups
from fuzzyapp.reading.marks import Marks
from fuzzyapp.reading.notation import Form
from fuzzyapp.reading.scales import closest_scale
from fuzzyapp.reading.scan import Scan, remembered_scan
from fuzzyapp.reading.schema import Field, Schema, kinds_for
from fuzzyapp.reading.words import distinct_texts

NUMBER_KINDS = ("crisp", "interval", "triangular", "trapezoidal", "gaussian")
_DECLARED = re.compile(rf"(.+)::({'|'.join([*get_args(get_args(Kind)[0]), 'set', 'category', 'name'])})")
_ID = re.compile(r"(?i:^|.*[ ._-])(?i:id|uuid)|.*[a-z](?:Id|ID)|(?i:id[ ._-].*)")
_NAME_LIKE = re.compile(
    r"(?i)|#|.*\bnames?|.*_name|index|idx|key|code|n[or]\.?|num|number|s\.? ?no\.?|row(?:names|id)?|case|obs"
    r"|observation|respondent|subject|participant|sample|item|object|record"
)
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
_DATE = re.compile(
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?([-/.])\d\d?\1(?:\d\d|\d{4})|(?:19|20)\d\d[-/](?:\d\d|Q\d)|\d\d/\d{4}"
    rf"|\d\d?[- ]{_MONTH}[-, ]+\d{{2,4}}|{_MONTH}[- ](?:\d\d?,? )?\d{{4}})(?:[ T,].*)?"
    r"|\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?",
    re.I,
)
_DATE_HEADING = re.compile(r"(?<![a-z])(?:date|datetime|day|timestamp|datum|fecha)(?![a-z])", re.I)
# Under such a heading, also a spreadsheet's serial number, 20240131, or seconds since 1970.
_COUNTED_DATE = re.compile(rf"{_DATE.pattern}|(?:[2-5]\d{{4}}|(?:19|20)\d{{6}}|1\d{{9}}(?:\d{{3}})?)(?:\.\d+)?", re.I)
_OUR_RESULTS = re.compile(r"(cluster|membership_\d+|cluster_name|outlier|dropped)(?: \(input\))*")
# Fewer rows than this can differ, or count up, by chance.
_TELLING_ROWS = 8


def complete_schema(grid: Grid, schema: Schema) -> Schema:
    """A field for every column. Its kind or decimal mark stays None where only the user can tell."""
    marks = Marks(grid, schema)
    fields = _all_fields(grid, schema, marks)
    exported = {"cluster", "membership_0"} <= grid.columns.keys()
    chosen = {field.role for field in fields}
    for number, field in enumerate(fields):
        progress.report(number / len(fields), "Looking at the columns")
        if field.role is None and exported and _OUR_RESULTS.fullmatch(field.name):
            field = replace(field, role="ignored", reason="A result of an earlier clustering.")
        fields[number] = _completed(field, marks)
    for role in ("name", "label"):
        rivals = [number for number, field in enumerate(fields) if field.role == role]
        if sum(field.role == role for field in schema.fields) > 1:
            raise DataError(f"Only one column can {'name the rows' if role == 'name' else 'hold the known classes'}.")
        given = {field.name for field in schema.fields if field.role == role} if role in chosen else set()
        rivals.sort(key=lambda number: _rank(fields[number], given))
        for number in rivals[1:]:
            fields[number] = replace(fields[number], role="ignored")
    return replace(schema, fields=tuple(fields))


def _rank(field: Field, given: set[str]) -> tuple[bool, ...]:
    """The user's choice comes first, then `id`, then words, which tell a reader more than numbers."""
    return (
        field.name not in given,
        field.name.casefold() != "id",
        field.kind == "crisp",
        "name" not in field.name.lower(),
    )


def _all_fields(grid: Grid, schema: Schema, marks: Marks) -> list[Field]:
    """The user's fields, the groups among the other columns, and the rest one by one, in the file's order."""
    # An option such as --ignore price may name a group that is yet to be found.
    loose = {f.name: f for f in schema.fields if f.sources == (f.name,) and None in (f.kind, f.role)}
    fields = [field for field in schema.fields if field.name not in loose]
    claimed = {source for field in fields for source in field.sources}
    free = [cells for heading, cells in grid.columns.items() if heading not in claimed]
    found = [Field(m[1], (m[0],)) for cells in free if (m := _DECLARED.fullmatch(cells.heading)) and m[1].strip()]
    found += find_groups([cells for cells in free if not _DECLARED.fullmatch(cells.heading)], marks)
    guessed = []
    for group in found:
        if any(source in loose and source != group.name for source in group.sources):
            continue
        if group.name in loose and (group.name in group.sources or group.name not in grid.columns):
            fields.append(_adopted(loose.pop(group.name), group))
        else:
            guessed.append(group)
    fields = [field for field in [*fields, *loose.values()] if _is_present(field, grid)]
    claimed = {source for field in [*fields, *guessed] for source in field.sources}
    # In a clash of names, a heading that states its kind wins, and a group gives way.
    guessed += [Field(heading) for heading in grid.columns if heading not in claimed]
    guessed.sort(key=lambda field: (not _DECLARED.fullmatch(field.sources[0]), len(field.sources)))
    names = {field.name for field in fields}
    for field in guessed:
        name = field.name
        while name in names:
            name += f" ({field.kind or 'column'})"
        names.add(name)
        fields.append(replace(field, name=name))
    places = {heading: place for place, heading in enumerate(grid.columns)}
    return sorted(fields, key=lambda field: min(places[source] for source in field.sources))


def _adopted(field: Field, group: Field) -> Field:
    if field.kind is not None:
        return replace(field, sources=group.sources, elements=group.elements)
    kept = {"kind": group.kind, "spreads": group.spreads or field.spreads, "reason": group.reason}
    return replace(field, sources=group.sources, elements=group.elements, **kept)  # type: ignore[arg-type]


def _is_present(field: Field, grid: Grid) -> bool:
    absent = [source for source in field.sources if source not in grid.columns]
    if absent and (field.role == "feature" or not field.reason):
        some = ", ".join(list(grid.columns)[:12]) + (", ..." if len(grid.columns) > 12 else "")
        raise DataError(f"The file has no column '{absent[0]}'. Its columns are: {some}.")
    return not absent


def _completed(field: Field, marks: Marks) -> Field:
    cells = marks.grid.columns[field.sources[0]]
    field = marks.settle(field)
    if len(field.sources) > 1 or field.elements:
        kind = field.kind or kinds_for(len(field.sources))[0]
        return replace(field, kind=kind, role=field.role or "feature")
    if field.kind is None and (declared := _DECLARED.fullmatch(cells.heading)):
        field = replace(field, reason="Its heading says so.", match_case=True)
        if declared[2] == "name":
            field = replace(field, role=field.role or "name")
        else:
            field = replace(field, kind=declared[2], role=field.role or "feature")  # type: ignore[arg-type]
    elif field.kind is None and field.scale is not None:
        field = replace(field, kind="linguistic")
    elif field.kind in NUMBER_KINDS and field.reason and field.role == "feature" and "::" not in cells.heading:
        # A guess that was made on another file grows to hold this one's cells.
        found = remembered_scan(cells, marks.notation(field))
        field = replace(field, kind=_widened(field.kind, found))
    if field.kind is None:
        guess = _guessed(field, cells, marks)
        if field.role is None:
            return guess
        field = replace(
            guess, role=field.role, reason=field.reason or ("" if guess.role != field.role else guess.reason)
        )
    if field.kind == "linguistic":
        field = _with_scale(field, cells, marks)
    return replace(field, role=field.role or "feature")


def _widened(kind: Kind | None, found: Scan) -> Kind | None:
    if kind == "crisp":
        return _number_kind(found)[0]
    wider = {"interval": {Form.TRIANGLE, Form.TRAPEZOID}, "triangular": {Form.INTERVAL, Form.TRAPEZOID}}
    return "trapezoidal" if found.present & wider.get(kind or "", set()) else kind


def _guessed(field: Field, cells: Cells, marks: Marks) -> Field:
    sample = _filled_sample(cells)
    guess = _by_content(field, cells, sample, marks)
    heading = cells.written
    if heading.casefold() == "label":
        return replace(guess, role="label", reason="A column named label holds the known classes.")
    if heading.casefold() == "id":
        return replace(guess, role="name", reason="A column named id names the rows.")
    if cells.heading == marks.grid.index:
        return replace(guess, role="name", reason="The DataFrame's index names the rows.")
    if guess.role == "feature" and _ID.fullmatch(heading) and (guess.kind == "category" or _whole(sample, marks)):
        role = "name" if _distinct_share(cells) == 1 else "ignored"
        return replace(guess, role=role, reason="Its heading says that it holds identifiers.")  # type: ignore[arg-type]
    return guess


def _filled_sample(cells: Cells) -> Cells:
    """The usual sample, unless the column is so sparse that it says nothing."""
    if len(cells.sample) == len(cells) or len(pc.unique(cells.sample.array)) > 1:
        return cells.sample
    filled = cells.array.filter(pc.not_equal(cells.array, "") if cells.is_text else pc.is_valid(cells.array))
    return replace(cells, array=filled if len(filled) else cells.array, key=f"{cells.key} filled").sample


def _by_content(field: Field, cells: Cells, sample: Cells, marks: Marks) -> Field:
    written = marks.notation(field)
    first = [text for text in sample.part(0, 40) if not notation.is_missing(text)]
    dates = _COUNTED_DATE if _DATE_HEADING.search(cells.written) else _DATE
    if first and 10 * sum(bool(dates.fullmatch(text.strip())) for text in first) > 7 * len(first):
        return replace(field, kind="category", role="name", reason="Dates or times, which are not clustered.")
    found = remembered_scan(sample, written)
    bad = int(found.counts[Form.BAD])
    if found.readable + bad == 0:
        return replace(field, kind="crisp", role="ignored", reason="The column is empty.")
    if found.readable < bad or _numeric_words(sample, found, first):
        return _by_words(replace(field, unit=""), cells, sample)
    if _is_numbering(cells, found, marks):
        return replace(field, kind="crisp", role="name", reason="Running numbers, which are not clustered.")
    if found.present != {Form.CRISP} or cells.is_text:
        found = remembered_scan(cells, written)
    kind, reason = _number_kind(found)
    kind = kind or ("triangular" if field.spreads else None)
    return replace(field, kind=kind, role="feature", reason=reason)


def _numeric_words(sample: Cells, found: Scan, first: list[str]) -> bool:
    """Whether text that mostly reads as numbers is really codes, classes or sets."""
    if not sample.is_text:
        return False
    padded = [text for text in first if re.fullmatch(r"0\d+", text)]
    if padded and len(padded[0]) > 2 and all(text.isdecimal() for text in first):
        return True
    if found.present == {Form.INTERVAL} and all(re.fullmatch(r"\d+-\d+", text) for text in first):
        # Part numbers and scores fall as often as they rise.
        return bool(np.sum(found.numbers[:, 0] > found.numbers[:, 1]) > max(2, 0.3 * found.readable))
    if not found.counts[Form.BAD]:
        return False
    odd = pc.value_counts(sample.array.filter(pa.array(found.forms == Form.BAD))).to_pylist()
    # Classes such as "5 or more" recur and hold a digit; ticket codes are many and all different.
    classes = all(each["counts"] >= 3 and re.search(r"\d", each["values"]) for each in odd)
    many = len(odd) >= 10 and 5 * found.counts[Form.BAD] > found.readable
    return bool(
        many or (classes and len(pc.unique(sample.array)) <= 12 and 20 * found.counts[Form.BAD] > found.readable)
    )


def _whole(sample: Cells, marks: Marks) -> bool:
    found = remembered_scan(sample, marks.notation(Field(sample.heading)))
    return found.present == {Form.CRISP} and not np.nan_to_num(found.numbers[:, 0] % 1).any()


def _is_numbering(cells: Cells, found: Scan, marks: Marks) -> bool:
    grid, values = marks.grid, found.numbers[:, 0]
    if found.counts[Form.CRISP] < len(values) or len(values) < 2 or len(grid.columns) < 2 or (values % 1).any():
        return False
    leading = cells.heading == next(iter(grid.columns))
    if _NAME_LIKE.fullmatch(cells.written) and (
        cells.written or (leading and any(c.written for c in grid.columns.values()))
    ):
        return _distinct_share(cells) == 1 and (leading or bool((np.diff(values) > 0).all()))
    # In a DataFrame the index numbers the rows, so a column that counts up was put there as data.
    if grid.typed or len(cells) < _TELLING_ROWS or not (leading or values[0] in (0, 1)):
        return False
    return bool((np.diff(values) > 0).all() and values[-1] - values[0] == len(cells) - 1 and cells.text(1).isdecimal())


def _distinct_share(cells: Cells) -> float:
    return len(pc.unique(cells.sample.array)) / len(cells.sample)


def _number_kind(found: Scan) -> tuple[Kind | None, str]:
    forms, numbers = found.present - {Form.CRISP}, found.numbers
    if not forms:
        return "crisp", "Plain numbers."
    if Form.GAUSSIAN in forms and found.counts[Form.GAUSSIAN] >= found.counts[[Form.INTERVAL, Form.TRIANGLE]].sum():
        return "gaussian", "Each cell gives a mean and a deviation."
    if Form.PAIR in forms:
        pairs = numbers[found.forms == Form.PAIR]
        if not ((pairs[:, 0] <= pairs[:, 1]).all() or (pairs[:, 1] < 0).any() or Form.INTERVAL in forms):
            return None, "Pairs of numbers that do not always rise, so they may not be intervals."
        forms = forms - {Form.PAIR} | {Form.INTERVAL}
    forms -= {Form.GAUSSIAN}
    if forms == {Form.INTERVAL}:
        return "interval", "Each cell gives a lower and an upper bound."
    if forms == {Form.SPREAD}:
        return "triangular", "Each cell gives a centre ± a spread."
    if forms == {Form.TRIANGLE} and _are_spreads(numbers[:1000][found.forms[:1000] == Form.TRIANGLE]):
        return None, "Three numbers that mostly do not rise, so they may be a centre and two spreads."
    if forms <= {Form.SPREAD, Form.TRIANGLE}:
        return "triangular", "Each cell gives a low, a middle and a high value."
    mixed = "Cells of several shapes, all of which are trapezoids."
    return "trapezoidal", "Each cell gives four knots." if forms == {Form.TRAPEZOID} else mixed


def _are_spreads(triples: Floats) -> bool:
    rising = (np.diff(triples[:, :3]) >= 0).all(axis=1)
    return bool(2 * rising.sum() < len(triples) and (triples[:, 1:3] >= 0).all())


def _by_words(field: Field, cells: Cells, sample: Cells) -> Field:
    counted = pc.value_counts(pc.utf8_trim_whitespace(sample.array if sample.is_text else sample.texts)).to_pylist()
    counts = {each["values"]: each["counts"] for each in counted if each["values"] not in notation.NO_WORD}
    filled, common = sum(counts.values()), sorted(counts, key=lambda word: -counts[word])[:50]
    if 2 * sum(counts[word] for word in common if notation.is_set(word)) >= sum(counts[word] for word in common) or (
        any(word[0] == "{" and notation.parse_set(word) for word in common)
    ):
        return replace(field, kind="set", role="feature", reason="Each cell lists elements, with or without grades.")
    if all(notation.parse_defined_word(word) for word in common):
        return replace(field, kind="linguistic", role="feature", reason="Each word comes with its own knots.")
    known = [word for word in counts if not notation.is_missing(word)]
    if len(known) <= 50:
        scale, strangers = closest_scale(known)
        # A rare stranger among the words of a scale is a slip to report. A common one makes it a category.
        if (
            len(known) - len(strangers) >= (3 if strangers else 2)
            and 10 * sum(map(counts.__getitem__, strangers)) <= filled
        ):
            reason = f"Words of the scale {scale.name}."
            return replace(field, kind="linguistic", role="feature", scale=scale, reason=reason)
    return _category_or_name(
        replace(field, kind="category"), cells, filled == len(sample) == len(counts), len(counts) / max(filled, 1)
    )


def _category_or_name(field: Field, cells: Cells, all_differ: bool, share: float) -> Field:
    hinted = _NAME_LIKE.fullmatch(cells.written) or cells.key.endswith(" 0")
    count = len(pc.unique(cells.array))
    telling = count >= _TELLING_ROWS and count > 0.1 * len(cells)
    if (all_differ and hinted and len(cells) > 1 and count > 0.9 * len(cells)) or (telling and share >= 0.9):
        return replace(field, role="name", reason="Text that differs from row to row.")
    too_many = count > limits.SET_ELEMENTS.value or count * len(cells) > limits.CELLS.value / 4
    if too_many or (count > 30 and share > 0.5):
        return replace(field, role="name", reason=f"{count:,} different texts, too many for a category.")
    return replace(field, role="feature", reason="Text that recurs, and is on no built-in scale.")


def _with_scale(field: Field, cells: Cells, marks: Marks) -> Field:
    """A scale for words that were given none, and the first code where a scale lies over numbers."""
    words = [word for word in distinct_texts(cells.sample)[0] if not notation.is_missing(word)]
    scale: Scale | None = field.scale
    if scale is None and not any(map(notation.parse_defined_word, words)):
        scale = closest_scale(words[:50])[0]
    codes = remembered_scan(cells.sample, marks.notation(field))
    if field.first_code is None and scale is not None and codes.present == {Form.CRISP}:
        codes = remembered_scan(cells, marks.notation(field))
        lowest, half = np.nanmin(codes.numbers[:, 0]), len(scale.words) // 2
        return replace(field, scale=scale, first_code=-half if -half <= lowest < 0 else int(lowest != 0))
    return replace(field, scale=scale)
