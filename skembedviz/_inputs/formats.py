"""From a path to its sheet, by its suffix; and JSON, word vectors and arrays."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from .._utils import Array, format_count, is_list
from .delimited import read_delimited
from .images import read_folder
from .parquet import read_parquet
from .sheets import ROW_NAMES, Cells, Format, Sheet, open_text, suffix_of
from .values import objects

DELIMITED = (".csv", ".tsv", ".txt")
JSON = (".jsonl", ".ndjson", ".json")
WORD_VECTORS = (".txt", ".vec")
VECTOR = "vector"  # the name of the column, where the file has none for it
JSON_FORMS = "It must have one object on each line, or one array of objects."
COUNTS = re.compile(r"(\d+) (\d+)\s*")  # word2vec's first line: rows and dimensions
WORD_AND_NUMBERS = re.compile(r"(\S+)(?: -?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?){2,}\s*")
FIRST_COLUMNS = (ROW_NAMES, "Unnamed: 0")  # which hold the row names of R or pandas


def _records(text: str) -> list[dict[str, Any]]:
    """Return the objects in a JSON text, with their fractions as they are written."""

    def as_list(parsed: Any) -> list[Any]:
        is_many = isinstance(parsed, list) and all(isinstance(p, dict) for p in parsed)
        found = parsed if is_many and parsed else [parsed]
        return [each if isinstance(each, dict) else {"value": each} for each in found]

    records = as_list(json.loads(text))
    if any(isinstance(v, float) for record in records for v in record.values()):
        written = as_list(
            json.loads(text, parse_float=_Fraction, parse_constant=_Fraction)
        )
        for record, texts in zip(records, written, strict=True):
            record |= {k: v for k, v in texts.items() if isinstance(v, _Fraction)}
    return records


class _Fraction(str):
    """A number of JSON, as its text."""


def _json_rows(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each record with its line. An array of them may span the whole file."""
    with open_text(path, encoding, newline=None) as file:
        for line, text in enumerate(file, start=1):
            is_array = re.match(r"\s*\[\s*(\{|$)", text)
            try:
                records = (
                    _records(text + file.read() if is_array else text)
                    if text.strip()
                    else []
                )
            except json.JSONDecodeError as error:
                line += (error.lineno - 1) * bool(is_array)
                raise ValueError(
                    f"Line {line:,} of {path.name} is not JSON ({error.msg}). "
                    + JSON_FORMS
                ) from None
            yield from ((line, record) for record in records)


def _json_text(value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    # Half an emoji, as in a text that was cut, stays the escape that the file has.
    return (
        "" if value is None else str(value).encode(errors="backslashreplace").decode()
    )


def read_json(path: Path, encoding: str) -> Sheet:
    """Return the keys of JSON objects as columns."""
    found: dict[str, dict[int, Any]] = {}
    lines = []
    for row, (line, record) in enumerate(_json_rows(path, encoding)):
        lines.append(line)
        for key, value in record.items():
            if isinstance(value, list) and set(map(type, value)) == {float}:
                value = np.array(value)  # which takes a quarter of the memory
            found.setdefault(key, {})[row] = value
    if len(lines) == 1 and all(isinstance(v[0], dict | list) for v in found.values()):
        raise ValueError(f"{path.name} holds a single value. {JSON_FORMS}")
    has_own_lines = len(set(lines)) == len(lines)
    sheet = Sheet(path, {}, len(lines), lines if has_own_lines else None)
    for name, by_row in found.items():
        values = [by_row.get(row) for row in range(len(lines))]
        if any(is_list(value) or isinstance(value, dict) for value in values):
            sheet.columns[name] = objects(values)
        else:
            sheet.columns[name] = Cells([*map(_json_text, values)])
            if str in map(type, values):
                sheet.strings.add(name)
    return sheet


def _has_word_vectors(path: Path, encoding: str) -> bool:
    """Tell whether each line is a word and numbers, as in word2vec and GloVe."""
    with open_text(path, encoding) as file:
        lines = [line for line in islice(file, 20) if line.strip()]
    has_counts = bool(lines and COUNTS.fullmatch(lines[0]))
    matches = [WORD_AND_NUMBERS.fullmatch(line) for line in lines[has_counts:]]
    words = [match[1] for match in matches if match and "." in match[0]]
    are_numbers = all(re.fullmatch(r"[-+.\deE]*\d", word) for word in words)
    return len(words) == len(matches) > 0 and (has_counts or not are_numbers)


def read_word_vectors(path: Path, encoding: str) -> Sheet:
    """Return the columns "word" and "vector" of a word2vec or GloVe text file."""
    words, vectors, lines = [], [], []
    with open_text(path, encoding, newline="\n") as file:
        first = file.readline()
        counts = COUNTS.fullmatch(first)
        width = int(counts[2]) if counts else len(first.rstrip().split(" ")) - 1
        for line, text in enumerate(chain(["" if counts else first], file), start=1):
            if not text.strip():
                continue
            word, *numbers = text.rstrip().rsplit(" ", width)  # a word may have spaces
            try:
                vectors.append(np.array(numbers, np.float32).reshape(width))
            except ValueError:
                raise ValueError(
                    f"Line {line:,} of {path.name} is not a word and {width:,} "
                    f"numbers: {text!r:.60}. Fix or delete it."
                ) from None
            words.append(word)
            lines.append(line)
    if counts and int(counts[1]) != len(words):
        raise ValueError(
            f"{path.name} has {len(words):,} vectors, but its first line says "
            f"{int(counts[1]):,}. If it was cut short on purpose, delete that line."
        )
    columns = {"word": objects(words), VECTOR: objects(vectors)}
    return Sheet(path, columns, len(words), lines, roles={"id": "word"})


def read_array(path: Path) -> Array:
    """Return the matrix in a .npy file."""
    try:
        X = np.load(path)
    except (ValueError, EOFError) as error:
        raise ValueError(f"{path.name} is no array of numbers: {error}") from None
    if getattr(X, "ndim", None) != 2 or X.dtype.kind not in "biuf":
        raise ValueError(
            f"{path.name} must have one row of numbers for each sample; its shape is "
            f"{np.shape(X)}, of {getattr(X, 'dtype', 'several arrays')}."
        )
    return X


def _read_by_suffix(path: Path, given: Format) -> Sheet:
    suffix = suffix_of(path)
    if path.is_dir():
        return read_folder(path)
    if path.stat().st_size == 0:
        raise ValueError(f"{path.name} is empty.")
    if path.suffix.lower() == ".npy":
        X = read_array(path)
        return Sheet(path, {VECTOR: objects(X)}, len(X))
    if path.suffix.lower() == ".parquet":
        return read_parquet(path)
    if suffix in JSON:
        return read_json(path, given.encoding)
    may_be_words = suffix in WORD_VECTORS and not (given.header or given.separator)
    if suffix == ".vec" or (may_be_words and _has_word_vectors(path, given.encoding)):
        return read_word_vectors(path, given.encoding)
    if suffix in DELIMITED:
        return read_delimited(path, given)
    raise ValueError(
        f"{path.name} has an unknown format. INPUT is a folder of images, or ends in "
        f".parquet, .npy, .h5ad or, perhaps before .gz, {', '.join(DELIMITED + JSON)} "
        "or .vec."
    )


def _add_metadata(sheet: Sheet, path: Path, given: Format) -> None:
    """Put another file's columns beside those of a sheet, row by row."""
    given = given._replace(header=None, separator=None)
    if suffix_of(path) in (".tsv", ".txt"):
        with open_text(path, given.encoding, newline=None) as file:
            lines = [line.rstrip("\n") for line in file]
        # As TensorBoard's projector has it, a single column has no header.
        if len(lines) == sheet.n_rows and not any("\t" in line for line in lines):
            more = Sheet(path, {"label": Cells(lines)}, len(lines))
            has_repeats = 2 * len(set(lines)) <= len(lines)
            more.roles = {"label" if has_repeats else "id": "label"}
        else:
            more = read_sheet(path, given._replace(header=True))
    else:
        more = read_sheet(path, given._replace(header=True))
    if more.n_rows != sheet.n_rows:
        raise ValueError(
            f"{path.name} has {format_count(more.n_rows, 'row')} below its header, but "
            f"{sheet.path.name} has {sheet.n_rows:,}. --metadata needs one for each."
        )
    if both := [name for name in more.columns if name in sheet.columns]:
        raise ValueError(f"{path.name} and {sheet.path.name} both have {both[:10]}.")
    sheet.columns |= more.columns
    sheet.strings |= more.strings
    sheet.roles |= more.roles
    sheet.metadata += more.columns


def read_sheet(path: Path, given: Format, metadata: Path | None = None) -> Sheet:
    """Return what a file or a folder holds, as it is written."""
    sheet = _read_by_suffix(path, given)
    if sheet.n_rows == 0 or not sheet.columns:
        raise ValueError(f"{path.name} has no rows.")
    if (first := next(iter(sheet.columns))) in FIRST_COLUMNS:
        sheet.roles.setdefault("id", first)
    if metadata is not None:
        _add_metadata(sheet, metadata, given)
    return sheet
