"""CSV and TSV: the separator, the header and the quotes, and then the cells."""

import csv
import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._utils import format_count
from .sheets import ROW_NAMES, Cells, Format, Sheet, open_text, suffix_of, warn
from .values import MISSING, match_number, readings

SEPARATORS = "\t;|,"  # of two that fit, the first is less likely to be in a cell
SAMPLE_CHARACTERS = 2**20
SAMPLE_ROWS = 100
CELLS_AT_ONCE = 2**19
TOTAL = re.compile(r"(?i)(grand )?(totals?|sum)\W*")

Row = list[str]


class Layout(NamedTuple):
    """Where the table lies in its file."""

    dialect: dict[str, Any]  # of ``csv.reader``
    first_line: int  # of the rows, from 0
    names: list[str]  # empty for a column that has none
    has_header: bool


class _BadLine(ValueError):
    """A line that is no row of the table, at least with these quotes."""


@contextmanager
def _any_field_size() -> Iterator[None]:
    before = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def _excerpt(row: Row) -> str:
    text = ", ".join(row)
    return repr(text[:50] + "…" * (len(text) > 50))


def _sample(lines: Sequence[str], dialect: dict[str, Any]) -> dict[int, Row]:
    """Return the first rows that are not blank, by the line that they start on."""
    reader, rows, start = csv.reader(lines, **dialect), {}, 0
    for row in islice(reader, SAMPLE_ROWS):
        if "".join(row).strip():
            rows[start] = row
        start = reader.line_num
    return rows


def _usual_width(rows: dict[int, Row]) -> tuple[int, float]:
    """Return the most common number of fields, and the share of rows that have it."""
    width, count = (Counter(map(len, rows.values())).most_common(1) or [(1, 0)])[0]
    return width, count / max(len(rows), 1)


def _separator(lines: Sequence[str], suffix: str) -> str:
    """Return the one that cuts most rows into the same number of fields."""
    shares = {}
    for separator in SEPARATORS + " " * (suffix == ".txt"):
        dialect = {"delimiter": separator, "skipinitialspace": separator != "\t"}
        width, share = _usual_width(_sample(lines, dialect))
        # Spaces, and commas in a TSV, are more often part of a text.
        is_unlikely = separator == " " or (suffix == ".tsv" and separator != "\t")
        if width > 1 and share >= (0.95 if is_unlikely else 0.5):
            shares[separator] = share
    return max(
        shares, key=shares.__getitem__, default="," if suffix == ".csv" else "\t"
    )


def _is_number(cell: str) -> bool:
    return match_number(cell.strip()) is not None


def _number_columns(rows: Sequence[Row]) -> list[int]:
    """Return the columns in which these rows have numbers, and nothing else."""

    def has_numbers(cells: Sequence[str]) -> bool:
        known = [cell for cell in cells if cell.strip() not in MISSING]
        return bool(known) and all(map(_is_number, known))

    return [i for i, cells in enumerate(zip(*rows, strict=True)) if has_numbers(cells)]


def _texts_above_numbers(row: Row, below: Sequence[Row]) -> list[bool]:
    """Tell, for each column of numbers, whether this row has a text there."""
    cells = (row[i].strip() for i in _number_columns(below))
    return [cell not in MISSING and not _is_number(cell) for cell in cells]


def _is_header(first: Row, below: Sequence[Row]) -> bool | None:
    """Tell whether the first row names the columns; None if that cannot be told."""
    columns = _number_columns(below)
    cells = [cell for i in columns if (cell := first[i].strip()) not in MISSING]
    try:
        numbers = np.array([cell.replace(",", ".") for cell in cells], dtype=float)
    except ValueError:
        return True
    if not len(numbers) or not first[0].strip():
        return True

    # Numbers name columns too: pandas counts them, and years or wavelengths rise.
    def have_fractions(row: Row) -> bool:
        return any(re.search(r"[.,]\d", row[i]) for i in columns)

    steps = np.diff(numbers)
    rises = len(steps) > 0 and (steps > 0).all()
    is_regular = len(steps) > 6 or (len(steps) > 1 and np.ptp(steps) < 1e-9)
    if have_fractions(first):
        return None if rises and is_regular else False
    if rises and (is_regular or all(map(have_fractions, below))):
        return True
    return False if len(steps) > 2 and not rises else None


def _layout(path: Path, given: Format, guesses: list[str]) -> Layout:
    with open_text(path, given.encoding) as file:
        lines = file.readlines(SAMPLE_CHARACTERS)
    separator = given.separator
    if lines and (hint := re.fullmatch(r"sep=(.)\s*?", lines[0])):  # Excel's
        separator, lines[0] = separator or hint[1], "\n"
    separator = separator or _separator(lines, suffix_of(path))
    dialect: dict[str, Any] = {"delimiter": separator}
    rows = _sample(lines, dialect | {"skipinitialspace": separator != "\t"})
    if not rows:
        raise ValueError(f"{path.name} is empty.")
    width = _usual_width(rows)[0]
    start, *later = (line for line, row in rows.items() if len(row) == width)
    above = [line for line in rows if line < start]
    # Spaces after a separator belong to the cell, unless even the header has them.
    dialect["skipinitialspace"] = separator == " " or (
        separator != "\t" and lines[start].count(f"{separator} ") >= max(width - 1, 1)
    )
    first, below = rows[start], [rows[line] for line in later[:20]]

    has_header = given.header
    is_one_short = bool(above) and len(rows[above[-1]]) == width - 1
    is_comment = bool(above) and lines[above[-1]].startswith("#")
    names_numbers = any(_texts_above_numbers(first, below))
    if is_one_short and has_header is not False and not (names_numbers or is_comment):
        # R names no column for its row names. Or else each row ends in a separator.
        has_header, names = True, rows[above.pop()]
        ends_blank = not any(row[-1].strip() for row in (first, *below))
        first, first_line = [*names, ""] if ends_blank else ["", *names], start
    else:
        if has_header is None:
            has_header = _guessed_header(path, first, below, guesses)
            if not has_header and above and not is_comment:
                raise ValueError(_other_width(path, above[-1], rows[above[-1]], width))
        n_lines = 1 + sum(len(re.findall("\r\n?|\n", cell)) for cell in first)
        first_line = start + n_lines * has_header
        if has_header and given.header is None:
            _check_header(path, first, below, start)
    if above:
        warn(
            f"{format_count(len(above), 'line')} above the table in {path.name} "
            f"left out, from {lines[above[0]].strip()!r:.40} on."
        )
    names = [name.strip() if has_header else "" for name in first]
    return Layout(dialect, first_line, names, has_header)


def _guessed_header(path: Path, first: Row, below: list[Row], told: list[str]) -> bool:
    is_header = _is_header(first, below)
    line = f"The first line of {path.name}, {_excerpt(first)},"
    if is_header is None:
        raise ValueError(
            f"{line} could be a header or a row. Pass --header or --no-header."
        )
    if not is_header:
        told.append(f"{line} is taken for a row; --header makes it the header.")
    elif _number_columns(below) and not any(_texts_above_numbers(first, below)):
        told.append(f"{line} is taken for the header; --no-header makes it a row.")
    return is_header


def _check_header(path: Path, header: Row, below: list[Row], line: int) -> None:
    """Raise if a title, or a second line of names or units, would pass for data."""
    is_used = [any(map(str.strip, cells)) for cells in zip(*below, strict=True)]
    names = [name for name, used in zip(header, is_used, strict=False) if used]
    if 2 * sum(not name.strip() for name in names[1:]) >= len(names) > 0:
        raise ValueError(
            f"Line {line + 1} of {path.name} names too few columns for a header. "
            "Delete any title above the header, or pass --header if this is it."
        )
    are_texts = _texts_above_numbers(below[0], below[1:]) if len(below) > 3 else []
    if sum(are_texts) >= max(len(are_texts) / 2, 2):
        raise ValueError(
            f"The line below the header of {path.name}, {_excerpt(below[0])}, "
            "has texts where the rows have numbers. Keep one line of names, or pass "
            "--header if this is a row."
        )


def _other_width(path: Path, line: int, row: Row, width: int) -> str:
    return (
        f"Line {line + 1:,} of {path.name} has {format_count(len(row), 'field')}, but "
        f"most have {width:,}: {_excerpt(row)}. Mend it, put quotes around "
        "a cell that holds the separator, or pass the right --separator."
    )


def _read_rows(
    path: Path, encoding: str, layout: Layout, is_multiline: bool, **quotes: Any
) -> tuple[list[Cells], Sequence[int], int]:
    """Return the columns, the line of each row, and how many rows were empty."""
    width = len(layout.names)
    columns, lines, n_empty = [Cells() for _ in range(width)], array("q"), 0
    rows: list[Row] = []

    def pack() -> None:
        for column, cells in zip(columns, zip(*rows, strict=True), strict=False):
            column.extend(cells)
        rows.clear()

    line = layout.first_line
    with open_text(path, encoding) as file:
        rest = islice(file, line, None)
        if layout.dialect["delimiter"] == " ":
            rest = map(str.strip, rest)  # type: ignore[assignment]
        reader = csv.reader(rest, strict=True, **layout.dialect, **quotes)
        try:
            for row in reader:
                end = layout.first_line + reader.line_num
                # Dashes fill the empty cells of a table, as in a row of units.
                blanks = ("", "-") if len(row) > 1 else ("",)
                if all(cell.strip() in blanks for cell in row):
                    n_empty += len(row) > 1
                elif len(row) != width or (end > line + 1 and not is_multiline):
                    raise _BadLine(_other_width(path, line, row, width))
                else:
                    rows.append(row)
                    lines.append(line + 1)
                    if len(rows) * width >= CELLS_AT_ONCE:
                        pack()
                line = end
        except csv.Error:
            raise _BadLine(
                f"A quote from line {line + 1:,} of {path.name} on is not closed where "
                'its cell ends. Inside quotes, write " as "".'
            ) from None
    pack()
    return columns, lines, n_empty


def _read_with_any_quotes(
    path: Path, encoding: str, layout: Layout
) -> tuple[list[Cells], Sequence[int], int]:
    """Return the first reading in which every row has all its fields."""
    doubled: dict[str, Any] = {}
    escaped = {"escapechar": "\\"}  # as R's write.table does it
    bare = {"quoting": csv.QUOTE_NONE}
    attempts = [(True, doubled), (True, escaped)]
    if layout.dialect["delimiter"] == "\t":
        # Many a TSV has no quoting, and there two stray quotes would swallow the rows
        # between them. So lines that each have all the fields are each a row.
        lines = [(False, doubled), (False, escaped), (False, bare)]
        attempts = lines + attempts if len(layout.names) > 1 else attempts + lines
    errors = []
    for is_multiline, quotes in attempts:
        try:
            return _read_rows(path, encoding, layout, is_multiline, **quotes)
        except _BadLine as error:
            errors.append(str(error))
    raise ValueError(errors[attempts.index((True, doubled))])


def _named(path: Path, layout: Layout, columns: list[Cells]) -> dict[str, Cells]:
    """Return the columns under distinct names, but for those with no name or cell."""
    named: dict[str, Cells] = {}
    for position, (given, cells) in enumerate(zip(layout.names, columns, strict=True)):
        if not given and not any(map(str.strip, cells)):
            continue
        is_first = layout.has_header and position == 0
        name = given or (ROW_NAMES if is_first else f"column{position}")
        while name in named or (name != given and name in layout.names):
            name += "_"
        if given and name != given:
            warn(f"A second column {given!r} of {path.name} is called {name!r}.")
        named[name] = cells
    return named


def _warn_of_swallowed_rows(sheet: Sheet, width: int) -> None:
    """Warn if a cell spans lines that each look like a row, as by two stray quotes."""
    spans = [i for i, (a, b) in enumerate(pairwise(sheet.lines or ())) if b > a + 1]
    for name in sheet.columns if spans and width > 2 else ():
        cells = list(sheet.written(name))
        for row in spans:
            inner = cells[row].splitlines()[1:-1]
            counts = {line.count(sheet.separator) for line in inner}
            if len(inner) > 2 and counts == {width - 1}:
                warn(
                    f"The cell {name!r} in {sheet.place(row)} holds lines that look "
                    "like rows. Is its quote a stray one?"
                )
                return


def _drop_total(sheet: Sheet, last: Row, decimal: str | None) -> None:
    """Leave out a last row that says "Total", if it has the sum of some column."""
    if not TOTAL.fullmatch(next((c.strip() for c in last if c.strip()), "")):
        return
    place = sheet.place(sheet.n_rows - 1)
    for name, cell in zip(sheet.columns, last, strict=True):
        cells = list(sheet.written(name))
        if TOTAL.fullmatch(cell.strip()) and cells.count(cell) > 1:
            return  # it is one of the labels
        for reading in readings(cells, decimal) if _is_number(cell) else ():
            if reading.values.dtype.kind not in "if":
                continue
            values = reading.values.astype(float).to_numpy()
            # The sum may be of numbers with more digits than are shown.
            slack = 1e-3 * np.nansum(np.abs(values[:-1]))
            if abs(np.nansum(values[:-1]) - values[-1]) < slack:
                warn(f"The total in {place} is left out.")
                sheet.n_rows -= 1
                return
    warn(f"The last row, {place}, says it is a total but has no sum. It is mapped.")


def read_delimited(path: Path, given: Format) -> Sheet:
    """Return the cells of a CSV or a TSV."""
    guesses: list[str] = []
    with _any_field_size():
        layout = _layout(path, given, guesses)
        columns, lines, n_empty = _read_with_any_quotes(path, given.encoding, layout)
    if n_empty:
        warn(f"{format_count(n_empty, 'empty row')} of {path.name} left out.")
    named = _named(path, layout, columns)
    separator = layout.dialect["delimiter"]
    sheet = Sheet(path, dict(named), len(lines), lines, separator, layout.has_header)
    sheet.guesses = guesses
    _warn_of_swallowed_rows(sheet, len(columns))
    if lines:
        _drop_total(sheet, [cells.last for cells in named.values()], given.decimal)
    return sheet
