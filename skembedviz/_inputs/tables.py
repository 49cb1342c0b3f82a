"""From sheets to frames: one reading for each column, and the same for all files."""

import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._utils import format_count, is_list, is_missing, name_hint, plain_value
from .formats import read_sheet
from .sheets import Cells, Format, Sheet, suffix_of, warn
from .values import (
    DATES,
    FEW_VALUES,
    FLAGS,
    LISTS,
    MISSING,
    NUMBERS,
    TEXT,
    Reading,
    as_labels,
    match_number,
    objects,
    readings,
)

if TYPE_CHECKING:
    from pandas import DataFrame, Series

EMPTY = "empty"  # the kind of a column that fits beside any other
KINDS = {"i": NUMBERS, "u": NUMBERS, "f": NUMBERS, "M": DATES, "b": FLAGS}
MAX_FORMS = 6  # of the numbers in one column
CUT_VECTOR = re.compile(r"(array\()?\[[-+\d\s.,e]+ \.\.\.")


class Column(NamedTuple):
    """A column of all the files, and what the user must know if it is mapped."""

    parts: "list[Series]"  # one for each file that has it
    kind: str = TEXT
    guess: str = ""
    doubt: str = ""  # of cells that do not fit
    ambiguity: str = ""  # for which it stays text
    is_exact: bool = False  # the values say all that the cells do
    has_commas: bool = False  # as its decimal mark, in any file


def _declared(values: "Series") -> Reading:
    """Return a column whose file declares its type."""
    kind = KINDS.get(values.dtype.kind)
    if kind is None:
        first = next(iter(values.dropna()), None)
        kind = NUMBERS if isinstance(first, Decimal) else TEXT
        kind = DATES if isinstance(first, date) else kind
        kind = LISTS if is_list(first) else kind
    return Reading(EMPTY if values.isna().all() else kind, values, is_exact=True)


def _readings(sheet: Sheet, name: str, given: Format) -> list[Reading]:
    column = sheet.columns[name]
    if not isinstance(column, Cells):
        return [_declared(column)]
    cells = list(sheet.written(name))
    # The strings of Parquet were made so on purpose; those of JSON often were not.
    may_be_numbers = name not in sheet.strings or suffix_of(sheet.path) != ".parquet"
    if found := readings(cells, given.decimal, given.date_format, may_be_numbers):
        return found
    is_empty = all(cell.strip() in MISSING for cell in cells)
    return [Reading(EMPTY if is_empty else TEXT, as_labels(cells))]


def _likeliest(found: list[Reading], evidence: Sequence[Counter]) -> Reading | None:
    """Return the reading in the style that other columns prove, if there is one.

    The first count that speaks of these styles decides.
    """
    if len(found) == 1:
        return found[0]
    for proofs in evidence:
        first, second = sorted(found, key=lambda each: -proofs[each.style])[:2]
        if proofs[first.style]:
            return first if proofs[first.style] > proofs[second.style] else None
    return next((each for each in found if each.is_exact), None)


def _as_text(sheet: Sheet, name: str) -> "Series":
    cells = sheet.written(name)
    return as_labels(["" if is_missing(c) else str(plain_value(c)) for c in cells])


def _of_one_type(chosen: list[Reading], kind: str) -> "list[Series]":
    """Return the values of several files in one dtype."""
    import pandas as pd

    if len(chosen) == 1:
        return [chosen[0].values]
    ends = np.cumsum([len(each.values) for each in chosen])
    parts = [
        each.values.set_axis(range(end - len(each.values), end))
        for each, end in zip(chosen, ends, strict=True)
        if each.kind != EMPTY
    ]
    whole = pd.concat([p.astype("boolean") for p in parts] if kind == FLAGS else parts)
    if len(whole) < ends[-1]:
        whole = whole.convert_dtypes() if whole.dtype.kind in "iu" else whole
        whole = whole.reindex(range(ends[-1]))
    bounds = zip([0, *ends[:-1]], ends, strict=True)
    return [whole.iloc[start:end].reset_index(drop=True) for start, end in bounds]


def _unit_warning(name: str, labels: "Series") -> str:
    """Return a warning if a column is text only for its numbers' units or forms."""
    distinct = list(dict.fromkeys(c for c in labels[:1000] if isinstance(c, str)))
    by_form = {}
    for cell in distinct if len(distinct) > FEW_VALUES else ():
        if not (match := match_number(cell)):
            return ""
        last_mark = re.sub(r"\d", "", match["digits"])[-1:]
        by_form[match["currency"], match["unit"], last_mark] = cell
    # Digits alone are a code, such as a postcode; many forms are an identifier.
    if by_form.keys() <= {(None, None, "")} or len(by_form) > MAX_FORMS:
        return ""
    return (
        f"The column {name!r} is read as text, because it has "
        f"{' and '.join(map(repr, by_form.values()))}. If it holds numbers, write them "
        "all in one way, with no unit."
    )


def _column(
    name: str, sheets: list[Sheet], found: list[list[Reading]], chosen: list[Any]
) -> Column:
    """Return one column of all files. ``chosen`` has None where readings tie."""

    def text(**notes: Any) -> Column:
        return Column([_as_text(sheet, name) for sheet in sheets], **notes)

    if None in chosen:
        first, second = found[chosen.index(None)][:2]
        row = np.flatnonzero((first.values != second.values) & first.values.notna())[0]
        sheet = sheets[chosen.index(None)]
        cell = sheet.cell(name, row)
        how = "--decimal . or --decimal ,"
        values = [plain_value(each.values[row]) for each in (first, second)]
        if first.kind == DATES:
            how = "--date-format, such as %d/%m/%Y or %m/%d/%Y"
            values = [f"{value:%d %B %Y}" for value in values]
        return text(
            kind=first.kind,
            ambiguity=f"In the column {name!r}, {cell!r} could be {values[0]} or "
            f"{values[1]}. Pass {how}.",
        )
    kinds = {each.kind for each in chosen} - {EMPTY}
    numbers = [each.values.dropna() for each in chosen if each.kind == NUMBERS]
    if kinds == {FLAGS, NUMBERS} and all(n.isin([0, 1]).all() for n in numbers):
        kinds = {FLAGS}
    if len(kinds) > 1:
        told = [
            f"{each.kind} in {sheet.path.name}"
            for each, sheet in zip(chosen, sheets, strict=True)
        ]
        both = " and ".join(told)
        return text(doubt=f"The column {name!r} has {both}: both are taken as text.")
    if kinds <= {TEXT}:
        parts = [each.values for each in chosen]
        if CUT_VECTOR.match(str(next(iter(parts[-1].dropna()), ""))):
            cut = f'NumPy cut the vectors in {name!r} short, with "...".'
            return Column(parts, ambiguity=f"{cut} Save them as lists, or in Parquet.")
        parts = [p.astype(object) for p in parts] if len(parts) > 1 else parts
        return Column(parts, doubt=_unit_warning(name, parts[-1]))
    (kind,) = kinds
    guess = next((each.guess for each in chosen if each.guess), "")
    doubt = ""
    for each, sheet in zip(chosen, sheets, strict=True):
        if each.odd_rows:
            row = each.odd_rows[0]
            doubt = (
                f"The column {name!r} holds {kind}, but {sheet.place(row)} has "
                f"{sheet.cell(name, row)!r:.40}. Taken as missing: "
                f"{format_count(len(each.odd_rows), 'such cell')}."
            )
    is_exact = all(each.is_exact or each.kind == EMPTY for each in chosen)
    has_commas = any(each.style == "," for each in chosen)
    return Column(
        _of_one_type(chosen, kind), kind, guess, doubt, "", is_exact, has_commas
    )


@dataclass
class Tables:
    """Files as they are written, and their columns as values."""

    sheets: list[Sheet]
    columns: dict[str, Column]
    as_text: list[str] = field(default_factory=list)  # columns that stay as written

    @classmethod
    def of(cls, sheets: list[Sheet], given: Format) -> "Tables":
        """Find what the cells of each column are."""
        found = [
            {n: _readings(sheet, n, given) for n in sheet.columns} for sheet in sheets
        ]
        # A file has one decimal mark and one order of dates, and so have most pairs.
        proofs = [
            Counter(each[0].style for each in own.values() if len(each) == 1)
            for own in found
        ]
        of_all = sum(proofs, Counter())
        if given.date_format and not of_all[given.date_format]:
            raise ValueError(f"--date-format {given.date_format!r} fits no column.")
        columns = {}
        for name in dict.fromkeys(name for own in reversed(found) for name in own):
            files = [i for i, own in enumerate(found) if name in own]
            chosen = []
            for i in files:
                # Where commas part the fields, they are rarely the decimal mark too.
                usual = Counter("." * (sheets[i].separator == ","))
                chosen.append(_likeliest(found[i][name], [proofs[i], of_all, usual]))
            columns[name] = _column(
                name,
                [sheets[i] for i in files],
                [found[i][name] for i in files],
                chosen,
            )
        return cls(sheets, columns)

    def has_cells(self, name: str) -> bool:
        """Tell whether any file has a column as text, and not with a declared type."""
        return any(isinstance(sheet.columns.get(name), Cells) for sheet in self.sheets)

    def is_respelled(self, names: Sequence[str]) -> bool:
        """Tell whether a few labels, such as "3.10" or "TRUE", would change as values.

        Several columns are judged as one, for they must stay comparable.
        """
        value_of: dict[str, Any] = {}
        for name in names:
            column = self.columns[name]
            if column.kind in (TEXT, LISTS) or not self.has_cells(name):
                return False
            for sheet, values in zip(self.sheets, column.parts, strict=True):
                for cell, value in zip(sheet.written(name), values, strict=True):
                    if isinstance(cell, str) and cell.strip() not in MISSING:
                        value_of[cell.strip()] = value
                    if len(value_of) > FEW_VALUES:
                        return False
        # Where two spellings mean one value, as "True" and "1" do, it is one label.
        return len(set(value_of.values())) == len(value_of) and any(
            cell not in (str(value), str(plain_value(value)), str(value)[:10])
            for cell, value in value_of.items()
        )

    def keep_as_text(self, name: str) -> None:
        """Let a column hold its cells as they are written."""
        if name in self.as_text or not self.has_cells(name):
            return
        sheets = [sheet for sheet in self.sheets if name in sheet.columns]
        parts = [
            objects(
                None if isinstance(c, str) and not c else c for c in s.written(name)
            )
            for s in sheets
        ]
        self.columns[name] = Column(parts)
        self.as_text.append(name)

    def drop(self, name: str) -> None:
        """Forget a column that all the files have."""
        del self.columns[name]
        for sheet in self.sheets:
            del sheet.columns[name]

    def pooled(self, names: Collection[str]) -> "DataFrame":
        """Return the values of some columns, with the rows of all files."""
        import pandas as pd

        def whole(parts: "list[Series]") -> "Series":
            return parts[0] if len(parts) == 1 else pd.concat(parts, ignore_index=True)

        return pd.DataFrame({name: whole(self.columns[name].parts) for name in names})

    def frames(self) -> "list[DataFrame]":
        """Return the values of each file."""
        import pandas as pd

        parts = {name: iter(column.parts) for name, column in self.columns.items()}
        return [
            pd.DataFrame({name: next(parts[name]) for name in sheet.columns})
            for sheet in self.sheets
        ]


def read_table(
    path: str | os.PathLike | Sequence[str | os.PathLike],
    *,
    as_text: Collection[str] = (),
    metadata: str | os.PathLike | None = None,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    encoding: str = "utf-8",
) -> Any:
    """Read a table as ``skembedviz map`` does. It needs the extra ``cli``.

    Each cell is read as it is written, and a column becomes numbers, dates, booleans or
    vectors only if its cells are. :doc:`/guide/files` has the rules. The messages name
    the flags of the command, which are the parameters here.

    Parameters
    ----------
    path : path-like, or list of path-like
        CSV, TSV, JSON Lines or word2vec or GloVe text, perhaps with ".gz"; Parquet or
        ".npy"; or a folder of images. Several files get one type for each column.
    as_text : collection of str, default=()
        Columns whose cells stay as they are written.
    metadata : path-like, default=None
        A table with a row for each row of ``path``, whose columns are added.
    header : bool, default=None
        Whether the first line names the columns; by default found from the file.
    separator : str, default=None
        The character between the fields; by default found from the file.
    decimal : {".", ","}, default=None
        The decimal mark; by default found from the file.
    date_format : str, default=None
        As :meth:`datetime.datetime.strptime` takes it, for the columns that it fits.
    encoding : str, default="utf-8"
        That of a text file.

    Returns
    -------
    pandas DataFrame, or list of them
        One for each file.

    Warns
    -----
    UserWarning
        If a line is left out, a cell does not fit its column, or a column has two
        readings and so stays text.

    Examples
    --------
    >>> from pathlib import Path
    >>> from skembedviz import read_table
    >>> _ = Path("rows.csv").write_text("zip;price\\n01067;1.200,50\\n80331;#N/A\\n")
    >>> read_table("rows.csv")
         zip   price
    0  01067  1200.5
    1  80331     NaN
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ","; got {decimal!r}.')
    given = Format(header, separator, decimal, date_format, encoding)
    paths = [path] if isinstance(path, str | os.PathLike) else path
    beside = None if metadata is None else Path(metadata)
    tables = Tables.of([read_sheet(Path(p), given, beside) for p in paths], given)
    for name in [as_text] if isinstance(as_text, str) else as_text:
        if name not in tables.columns:
            hint = name_hint(name, list(tables.columns))
            raise ValueError(f"as_text has {name!r}, which is no column. {hint}")
        tables.keep_as_text(name)
    for column in tables.columns.values():
        if column.doubt or column.ambiguity:
            warn(column.doubt or f"{column.ambiguity} It stays text.")
    frames = tables.frames()
    return frames if paths is path else frames[0]
