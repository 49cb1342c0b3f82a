"""The files that the command writes, each whole or not at all."""

import csv
import io
import json
import os
import re
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, compress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._analysis import SIGNIFICANT, Findings, as_json, free_name
from .._displays import DriftDisplay
from .._inputs import Tables, objects, write_parquet
from .._scene import caption_lines, check_page_rows
from .._utils import column_names, is_list, is_missing, replacing
from ..metrics import DriftReport
from .terminal import Script

if TYPE_CHECKING:
    from pandas import DataFrame, Series

FIGURES = (".png", ".pdf", ".svg")
SUFFIXES = (".html", *FIGURES, ".csv", ".parquet", ".json")
FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
SIGNED_NUMBER = re.compile(r"\s*[-+]([$€£¥₹]?[\d.,' ]*([eE][-+]?\d+)?[%$€£¥₹]?|[iI]nf)")
DPI = 200
MAX_ROWS = 10_000  # of a finding in the JSON; those of the clusters are all rows


class OwnColumns(NamedTuple):
    """The user's columns that a table of the rows repeats, as they were written."""

    tables: Tables
    names: list[str]
    rows: Sequence[Any]  # the positions of those that are mapped, for each file
    id: str | None = None
    mapped: Collection[str] = ()

    def _mapped(self, parts: Iterable[Iterable[Any]]) -> Iterator[Any]:
        def of_file(cells: Iterable[Any], rows: Any, n_rows: int) -> Iterable[Any]:
            if len(rows) == n_rows:
                return cells
            return compress(cells, np.isin(np.arange(n_rows), rows))

        sizes = [sheet.n_rows for sheet in self.tables.sheets]
        return chain.from_iterable(map(of_file, parts, self.rows, sizes))

    def written(self, name: str) -> Iterator[Any]:
        """Return the cells of a column; mapped numbers get our decimal point."""
        column = self.tables.columns[name]
        if name in self.mapped and column.has_commas and not column.doubt:
            return self._mapped(column.parts)
        return self._mapped(sheet.written(name) for sheet in self.tables.sheets)

    def typed(self, name: str) -> "Series":
        """Return a column as values if they say all that its cells do, or as text."""
        import pandas as pd

        column, sheets = self.tables.columns[name], self.tables.sheets
        is_declared_text = any(name in sheet.strings for sheet in sheets)
        if self.tables.has_cells(name) and (is_declared_text or not column.is_exact):
            return objects(_text(cell) or None for cell in self.written(name))
        parts = [p.iloc[rows] for p, rows in zip(column.parts, self.rows, strict=True)]
        return pd.concat(parts, ignore_index=True)


def wants_page(outputs: Sequence[Path]) -> bool:
    """Tell whether one of the outputs is a page."""
    return any(path.suffix.lower() == ".html" for path in outputs)


def check_inputs_stay(outputs: Sequence[Path], inputs: Iterable[Path]) -> None:
    """Raise if an output is one of these files, under any name."""
    existing = [path for path in outputs if path.exists()]
    for each in inputs if existing else ():
        for path in existing:
            if os.path.exists(each) and path.samefile(each):
                raise ValueError(f"-o {path} would overwrite the input {each}.")


def check_outputs(outputs: Sequence[Path], inputs: Sequence[Path]) -> None:
    """Raise, before any work, for a file that could not or must not be written."""
    check_inputs_stay(outputs, inputs)
    for path in outputs:
        if path.suffix.lower() not in SUFFIXES:
            raise ValueError(f"-o {path} must end in one of {', '.join(SUFFIXES)}.")
        if path.is_dir() or not path.resolve().parent.is_dir():
            raise ValueError(
                f"-o {path} is a folder, or lies in one that does not exist."
            )
        try:
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
        except OSError as error:
            raise ValueError(
                f"-o {path} cannot be written: {error.strerror}. Choose another folder."
            ) from None


def check_size(n_rows: int, has_images: bool, outputs: Sequence[Path]) -> None:
    """Raise, before the fit, if a page is asked for that cannot hold the rows."""
    if wants_page(outputs):
        check_page_rows(n_rows, has_images, "Ask for a figure or a table with -o.")


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bytes | bytearray):
        return cell.hex()
    if isinstance(cell, dict):
        return json.dumps(cell, ensure_ascii=False, default=_text)
    if is_list(cell):
        return ", ".join(map(_text, cell))
    return "" if is_missing(cell) else str(cell)


def _guarded(cell: Any) -> str:
    """Return a cell as text that a spreadsheet will not run as a formula."""
    text = _text(cell)
    is_formula = FORMULA.match(text) and not SIGNED_NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text


def _our_columns(display: Any, own: OwnColumns | None, is_parquet: bool) -> "DataFrame":
    """Return what the Display computed, after the row's position if it has no id."""
    frame = display.to_frame(complete=True)
    theirs = [] if own is None else own.names
    # The labels and the texts come out under the user's names.
    repeated = {*theirs, "y", "map_y", "text", "map_text"} if own else set()
    data = (display.map if isinstance(display, DriftDisplay) else display).data
    repeated -= set(theirs) - set(column_names(data) or ())
    frame = frame[[name for name in frame if name not in repeated]]
    if own is None or own.id is None:
        frame = frame.reset_index(names=free_name(frame.index.name or "row", frame))
    # DuckDB would rename the user's "Region" beside our "region".
    taken = {*theirs, *(name.lower() for name in theirs if is_parquet)}
    return frame.reset_index(drop=True).rename(columns=lambda n: free_name(n, taken))


def _write_rows(display: Any, own: OwnColumns | None, path: Path) -> None:
    """Write a line for each row: its id, our columns, and the user's."""
    import pandas as pd

    is_parquet = path.suffix.lower() == ".parquet"
    ours = _our_columns(display, own, is_parquet)
    # Not the Series, which would yield a float32 with the digits of a float64.
    columns: dict[str, Any] = {n: v if is_parquet else v.array for n, v in ours.items()}
    if own is not None:
        theirs = {n: (own.typed if is_parquet else own.written)(n) for n in own.names}
        first = {own.id: theirs[own.id]} if own.id is not None else {}
        columns = first | columns | theirs
    if is_parquet:
        write_parquet(pd.DataFrame(columns), path)
        return
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_guarded, columns))
        writer.writerows(
            zip(*(map(_guarded, c) for c in columns.values()), strict=True)
        )


def _lines(table: dict[str, Any] | None) -> list[dict[str, Any]]:
    """Return a dict of columns as a list of records."""
    table = table or {}
    return [
        dict(zip(table, line, strict=True))
        for line in zip(*table.values(), strict=True)
    ]


def _drift(report: DriftReport) -> dict[str, Any]:
    differ = None if report.p_value is None else report.p_value < SIGNIFICANT
    tables = {"columns": _lines(report.columns), "floods": _lines(report.floods)}
    return {"differ": differ, **report.to_dict(), **tables}


def _summary(display: Any, findings: Findings) -> dict[str, Any]:
    is_drift = isinstance(display, DriftDisplay)
    whole = display.map if is_drift else display
    regions = display.describe() if is_drift else display.describe("map_region")
    verdicts = whole.region_report_
    told = findings.to_dict()
    for finding in told["findings"]:
        finding["n_rows"] = len(finding["rows"])
        finding["rows"] = finding["rows"][:MAX_ROWS]
    return told | {
        "caption": "\n".join(caption_lines(display.statements_)),
        "statements": [each.to_dict() for each in display.statements_],
        "scores": whole.report and whole.report.to_dict(),
        "drift": _drift(display.report) if is_drift else None,
        "verdicts": verdicts and verdicts.to_dict() | {"gaps": verdicts.gaps},
        "regions": regions.reset_index(names="region").to_dict("records"),
    }


def _write(
    display: Any,
    own: OwnColumns | None,
    findings: Findings,
    path: Path,
    draft: Path,
    script: Script,
) -> None:
    suffix = path.suffix.lower()
    if suffix == ".html":
        display.save_html(draft, findings=findings)
        script.add(f"display.save_html({str(path)!r}, findings=findings)")
    elif suffix in FIGURES:
        # In memory, for the PDF backend hides a failed write behind another error.
        figure = io.BytesIO()
        display.figure_.savefig(figure, format=suffix[1:], dpi=DPI)
        draft.write_bytes(figure.getvalue())
        script.add(f"display.figure_.savefig({str(path)!r}, dpi={DPI})")
    elif suffix == ".json":
        text = json.dumps(
            as_json(_summary(display, findings)), indent=1, ensure_ascii=False
        )
        draft.write_text(text, "utf-8")
        by = "" if isinstance(display, DriftDisplay) else '"map_region"'
        script.add(f"regions = display.describe({by})")
    else:
        _write_rows(display, own, draft)
        script.add("rows = display.to_frame(complete=True)")


def write(
    display: Any, own: OwnColumns | None, findings: Findings, path: Path, script: Script
) -> None:
    """Write what the suffix of ``path`` asks for."""
    try:
        with replacing(path) as draft:
            _write(display, own, findings, path, draft, script)
    except OSError as error:  # which would name the draft, or nothing
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
