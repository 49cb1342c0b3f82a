"""Parquet, read and written by DuckDB so that no digit and no null is lost."""

import errno
import glob
import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .sheets import ROW_NAMES, Cells, Sheet
from .values import objects

if TYPE_CHECKING:
    from pandas import DataFrame, Series

# On the way to pandas these become floats or gain a time, so they travel as text.
EXACT_TYPES = {
    "DECIMAL": Decimal,
    "HUGEINT": int,
    "UHUGEINT": int,
    "UUID": str,
    "DATE": date.fromisoformat,
}
NAMELESS_INDEX = "__index_level_0__"


@contextmanager
def _database() -> Iterator[Any]:
    import duckdb

    # It must download nothing, and must judge a column of objects by all of them.
    config: Any = {"autoinstall_known_extensions": False}
    with duckdb.connect(config=config) as database:
        database.execute(f"SET pandas_analyze_sample = {2**31}")
        database.execute("SET enable_progress_bar = false")
        yield database


def _cause(error: Exception) -> str:
    return f"{str(error).splitlines()[0]:.300}"


def _read(path: Path) -> tuple["DataFrame", dict[str, str], dict[str, Any]]:
    """Return the rows, the type of each column, and what pandas noted of them."""
    import duckdb

    # DuckDB takes a path as a glob pattern.
    pattern = glob.escape(str(path.resolve()))
    try:
        with _database() as database:
            # By default a folder called "kind=x" would overwrite the column "kind".
            rows = database.read_parquet(pattern, hive_partitioning=False)
            types = [str(each).partition("(")[0] for each in rows.types]
            is_list = [str(each).endswith("]") for each in rows.types]
            types = ["LIST" if a else b for a, b in zip(is_list, types, strict=True)]
            selected = [
                f"#{i}" + "::VARCHAR" * (own in EXACT_TYPES)
                for i, own in enumerate(types, start=1)
            ]
            # Unlike a relation, a query is not held in memory beside its frame.
            query = (
                f"SELECT {', '.join(selected)} "
                "FROM read_parquet($1, hive_partitioning = false)"
            )
            frame = database.execute(query, [pattern]).df()
            frame.columns = rows.columns
            query = "SELECT value FROM parquet_kv_metadata($1) WHERE key = 'pandas'"
            notes = database.execute(query, [pattern]).fetchone()
            named = dict(zip(rows.columns, types, strict=True))
    except duckdb.Error as error:
        raise ValueError(f"{path.name} cannot be read. {_cause(error)}") from None
    return frame, named, json.loads(notes[0]) if notes else {}


def _unmasked(cell: Any) -> Any:
    """Return a list with NaN or None for its nulls, which a mask would let pass."""
    if not isinstance(cell, np.ma.MaskedArray):
        return cell
    is_numbers = cell.dtype.kind in "iuf"
    return np.ma.filled(cell.astype(float), np.nan) if is_numbers else cell.tolist()


def _column(values: "Series", own_type: str, zone: str | None) -> "Cells | Series":
    import pandas as pd

    if values.dtype.kind == "M" and (zone or "TZ" in own_type or "ZONE" in own_type):
        # Parquet stores UTC, and pandas notes the zone that the times were written in.
        return pd.to_datetime(values, utc=True).dt.tz_convert(zone or "UTC")
    if values.dtype.kind != "O":
        return values
    cells = values.astype(object).where(values.notna(), None)
    if own_type == "VARCHAR":
        return Cells([cell or "" for cell in cells])
    convert: Any = bytes if own_type == "BLOB" else EXACT_TYPES.get(own_type, _unmasked)
    return objects(None if cell is None else convert(cell) for cell in cells)


def read_parquet(path: Path) -> Sheet:
    """Return the columns of a Parquet file, with the types that it declares."""
    frame, types, notes = _read(path)
    zones = {
        each.get("field_name"): (each.get("metadata") or {}).get("timezone")
        for each in notes.get("columns", ())
    }
    sheet = Sheet(path, {}, len(frame))
    for stored, values in frame.items():
        name = (
            ROW_NAMES if stored == NAMELESS_INDEX and ROW_NAMES not in frame else stored
        )
        sheet.columns[name] = column = _column(values, types[stored], zones.get(stored))
        if isinstance(column, Cells):
            sheet.strings.add(name)
        if stored == NAMELESS_INDEX or notes.get("index_columns") == [stored]:
            sheet.roles["id"] = name
        elif stored.startswith("__index_level_"):
            sheet.metadata.append(name)
    return sheet


def write_parquet(rows: "DataFrame", path: Path) -> None:
    """Write a frame, without its index."""
    import duckdb

    try:
        with _database() as database:
            database.from_df(rows).write_parquet(str(path), use_tmp_file=False)
    except duckdb.IOException as error:
        system_message = _cause(error).rpartition(": ")[2].partition('"')[0]
        raise OSError(errno.EIO, system_message) from None
    except duckdb.Error as error:
        raise ValueError(f"The rows do not fit into Parquet. {_cause(error)}") from None
