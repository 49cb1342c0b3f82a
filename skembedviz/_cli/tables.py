"""Reading a table with DuckDB, so that no row and no digit is lost in silence."""

import codecs
import re
import tempfile
import warnings
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from .script import Script

if TYPE_CHECKING:
    from pandas import DataFrame

DELIMITED = (".csv", ".tsv", ".txt")
JSON = "read_json($1, sample_size=-1)"
READERS = {
    ".parquet": "read_parquet($1)",
    ".jsonl": JSON,
    ".ndjson": JSON,
    ".json": JSON,
}
# Left to guess, DuckDB would drop a row that starts with "#".
CSV_OPTIONS = """header=true, comment='', quote='"', escape='"', sample_size=-1"""
KEPT_AS_TEXT = ("HUGEINT", "BOOLEAN", "TIME")
MISSING = [
    "",
    "NA",
    "N/A",
    "#N/A",
    "n/a",
    "NaN",
    "nan",
    "NULL",
    "null",
    "None",
    "-",
    "?",
]
WHOLE = (
    r"[-+]?(?:0|[1-9]\d{0,14})"  # a longer one, or one with a leading zero, is an id
)
WITH_POINT = rf"(?:{WHOLE}(?:\.\d*)?|[-+]?\.\d+)(?:[eE][-+]?\d+)?|-?[iI]nf(?:inity)?"
WITH_COMMA = rf"{WHOLE}(?:,\d+)?(?:[eE][-+]?\d+)?"
IN_THOUSANDS = r"[-+]?(?:0|[1-9]\d{0,2}(?:,\d{3})*)"
MOSTLY = 0.9  # of the cells of a column that is meant to hold numbers
DRESSED = r"[-+−(]?[$€£]?\s?\d[\d.,'\s]*[$€£%]?\)?"


def _query(query: str, path: Path) -> "DataFrame":
    import duckdb

    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
            return database.execute(query, [_pattern_of(path)]).df()
    except duckdb.Error as error:
        cause = re.split(r"\n\n|Possible [Ff]ix|The search space", str(error))[
            0
        ].strip()
        if "not utf-8" in cause:
            cause = "It is not UTF-8. Pass --encoding, such as cp1252 or utf-16."
        if "parsing dialect" in cause.lower():
            cause = (
                "Its lines differ in their fields or their ends, or a quote is open."
            )
        raise ValueError(f"{path.name} cannot be read. {cause:.400}") from None


def _pattern_of(path: Path) -> str:
    """Return a path as DuckDB takes it, which reads some signs as a pattern."""
    return re.sub(r"[\[*?]", r"[\g<0>]", str(path))


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _check_header(path: Path, names: list[str]) -> None:
    """Raise if what was taken for the header is none."""
    if len(names) == 1 and (separator := re.search("[,;\t]", names[0])):
        _query(
            f"FROM read_csv($1, {CSV_OPTIONS}, skip=0, delim={_quoted(separator[0])})",
            path,
        )
        raise ValueError(f"The lines of {path.name} have different numbers of fields.")
    n_nameless = sum(bool(re.fullmatch(r"column\d+", name)) for name in names[1:])
    if 2 * n_nameless >= len(names) or all(
        re.fullmatch(r"-?\d*\.\d+(_\d+)?", n) for n in names
    ):
        raise ValueError(
            f"{path.name} has no header in its first line, which starts with "
            f"{names[0]!r:.40}. Delete any title above the header, or add a header."
        )


def _csv_reader(path: Path, texts: Collection[str]) -> str:
    """Return the call that reads a CSV, with these columns as they are written."""
    sniffed = _query(f"FROM sniff_csv($1, {CSV_OPTIONS})", path).iloc[0]
    types = {column["name"]: column["type"] for column in sniffed["Columns"]}
    _check_header(path, list(types))
    if n_skipped := sniffed["SkipRows"]:
        warnings.warn(
            f"The first {n_skipped} line(s) of {path.name} have fewer fields than the "
            f"rest, and are left out. The header is taken to be {list(types)[:6]}.",
            stacklevel=1,
        )
    if "DATE" in types.values() and not str(sniffed["DateFormat"]).startswith("%Y"):
        warnings.warn(f"Dates are read as {sniffed['DateFormat']}.", stacklevel=1)
    kept = [n for n, own in types.items() if n in texts or own in KEPT_AS_TEXT]
    listed = ", ".join(f"{_quoted(name)}: 'VARCHAR'" for name in kept)
    return f"read_csv($1, {CSV_OPTIONS}" + (f", types={{{listed}}})" if kept else ")")


def _read_numbers(table: "DataFrame", name: str, variable: str, script: Script) -> None:
    """Make numbers of a text column that has only those, and marks such as "NA"."""
    import pandas as pd

    if pd.api.types.infer_dtype(table[name]) != "string":
        return
    cells = table[name].dropna().str.strip()
    cells = cells[~cells.isin(MISSING)]
    is_number = cells.str.fullmatch(f"{DRESSED}|{WITH_POINT}|{WITH_COMMA}")
    if not is_number.sum() > MOSTLY * len(cells):
        return
    has_commas = (
        cells.str.fullmatch(WITH_COMMA).all()
        and not cells.str.fullmatch(IN_THOUSANDS).all()
    )
    if has_commas or cells.str.fullmatch(WITH_POINT).all():
        table[name] = pd.to_numeric(table[name].str.replace(",", "."), errors="coerce")
        column = f"{variable}[{name!r}]"
        line = (
            f'{column} = pd.to_numeric({column}.str.replace(",", "."), errors="coerce")'
        )
        script.add(line, "import pandas as pd")
    elif len(odd := cells[~cells.str.fullmatch(rf"\d+|{WITH_POINT}")]):
        odd = odd if is_number.all() else cells[~is_number]
        warnings.warn(
            f"The column {name!r} is taken as text, for it has {odd.iloc[0]!r}. If it "
            "holds numbers, write them as 1234.5, with no unit and no other separator.",
            stacklevel=1,
        )


def read_table(
    path: Path, encoding: str, texts: Collection[str], variable: str, script: Script
) -> "DataFrame":
    """Return the rows of a file. The columns ``texts`` stay as they are written."""
    suffix = path.suffix.lower()
    if suffix not in (*DELIMITED, *READERS):
        raise ValueError(
            f"{path.name} is of no known kind. INPUT is a folder of images, or ends in "
            f"{', '.join([*DELIMITED, *READERS])}, .npy or .h5ad."
        )
    if path.stat().st_size == 0:
        raise ValueError(f"{path.name} is empty.")
    try:
        is_utf8 = (
            codecs.lookup(encoding).name.startswith("utf-8") or suffix == ".parquet"
        )
    except LookupError:
        raise ValueError(f"--encoding {encoding} is unknown. Try cp1252.") from None
    with tempfile.TemporaryDirectory() as folder:
        source, shown = path, repr(_pattern_of(path))
        if not is_utf8:  # DuckDB knows few encodings
            source, shown = Path(folder, path.name), "str(copy)"
            source.write_bytes(path.read_bytes().decode(encoding).encode())
            script.add(
                f"copy = Path(tempfile.mkdtemp(), {path.name!r})", "import tempfile"
            )
            text = f"Path({str(path)!r}).read_bytes().decode({encoding!r})"
            script.add(f"copy.write_bytes({text}.encode())", "from pathlib import Path")
        query = f"FROM {READERS.get(suffix) or _csv_reader(source, texts)}"
        table = _query(query, source)
    literal = repr(query) if "\\" in query or '"""' in query else f'"""{query}"""'
    script.add(
        f"{variable} = duckdb.execute({literal}, [{shown}]).df()", "import duckdb"
    )
    if (is_empty := table.isna().all(axis=1)).any():
        warnings.warn(
            f"{is_empty.sum():,} empty row(s) of {path.name} are left out.",
            stacklevel=1,
        )
        table = table[~is_empty].reset_index(drop=True)
        script.add(f'{variable} = {variable}.dropna(how="all").reset_index(drop=True)')
    if table.empty:
        raise ValueError(f"{path.name} has no rows.")
    if re.fullmatch(r"(?i)\s*(grand )?(total|sum)\W*", str(table.iloc[-1, 0])):
        warnings.warn(
            "The last row looks like a total, and is mapped too.", stacklevel=1
        )
    for name in table if suffix in DELIMITED else ():
        if name not in texts:
            _read_numbers(table, name, variable, script)
    return table
