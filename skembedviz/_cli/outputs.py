"""The files that the command writes, each whole or not at all."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._analysis import as_json
from .._displays import DriftDisplay
from .._scene import caption_lines, check_page_rows
from .._utils import is_list, replacing
from .script import Script

if TYPE_CHECKING:
    from pandas import DataFrame

FIGURES = (".png", ".pdf", ".svg")
SUFFIXES = (".html", *FIGURES, ".csv", ".parquet", ".json")
FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
NEGATIVE_NUMBER = re.compile(r"-(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
DPI = 200


def check_outputs(outputs: Sequence[Path], inputs: Sequence[Path]) -> None:
    """Raise, before any work, for a file that could not or must not be written."""
    for path in outputs:
        if path.suffix.lower() not in SUFFIXES:
            raise ValueError(f"-o {path} must end in one of {', '.join(SUFFIXES)}.")
        if path.exists() and any(path.samefile(each) for each in inputs):
            raise ValueError(f"-o {path} would overwrite the input.")
        if path.is_dir() or not path.resolve().parent.is_dir():
            raise ValueError(
                f"-o {path} is a folder, or lies in one that does not exist."
            )


def check_size(n_rows: int, has_images: bool, outputs: Sequence[Path]) -> None:
    """Raise, before the fit, if a page is asked for that cannot hold the rows."""
    if any(path.suffix.lower() == ".html" for path in outputs):
        check_page_rows(n_rows, has_images, "Ask for a figure or a table with -o.")


def _as_text(cell: Any) -> Any:
    """Return a cell that a spreadsheet will not run as a formula."""
    if is_list(cell):
        cell = ", ".join(map(str, cell))
    is_formula = (
        isinstance(cell, str)
        and FORMULA.match(cell)
        and not NEGATIVE_NUMBER.fullmatch(cell)
    )
    return f"'{cell}" if is_formula else cell


def _rows(display: Any, script: Script) -> "DataFrame":
    """Return a line for each row, with its index first."""
    frame = display.to_frame(complete=True)
    script.add("rows = display.to_frame(complete=True)")
    name = frame.index.name or "row"
    while name in frame:
        name += "_id"
    return frame.reset_index(names=name)


def _summary(display: Any) -> dict[str, Any]:
    is_drift = isinstance(display, DriftDisplay)
    whole = display.map if is_drift else display
    regions = display.describe() if is_drift else display.describe("map_region")
    verdicts = whole.region_report_
    return {
        "caption": "\n".join(caption_lines(display.statements_)),
        "statements": [each.to_dict() for each in display.statements_],
        "scores": whole.report and whole.report.to_dict(),
        "drift": display.report.to_dict() if is_drift else None,
        "verdicts": verdicts and verdicts.to_dict() | {"gaps": verdicts.gaps},
        "regions": regions.reset_index(names="region").to_dict("records"),
    }


def write(display: Any, path: Path, script: Script) -> None:
    """Write what the suffix of ``path`` asks for."""
    suffix = path.suffix.lower()
    with replacing(path) as draft:
        if suffix == ".html":
            display.save_html(draft)
            script.add(f"display.save_html({str(path)!r})")
        elif suffix in FIGURES:
            display.figure_.savefig(draft, dpi=DPI)
            script.add(f"display.figure_.savefig({str(path)!r}, dpi={DPI})")
        elif suffix == ".json":
            text = json.dumps(as_json(_summary(display)), indent=1, ensure_ascii=False)
            draft.write_text(text, "utf-8")
            script.add(
                "regions = display.describe()"
                if isinstance(display, DriftDisplay)
                else 'regions = display.describe("map_region")'
            )
        else:
            _write_rows(_rows(display, script), draft, suffix)


def _write_rows(rows: "DataFrame", path: Path, suffix: str) -> None:
    if suffix == ".parquet":
        import duckdb

        duckdb.from_df(rows).write_parquet(str(path))
        return
    for name in rows:
        if rows[name].dtype.kind == "O":
            rows[name] = rows[name].map(_as_text)
    rows.rename(columns=_as_text).to_csv(path, index=False, encoding="utf-8-sig")
