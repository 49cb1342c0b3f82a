"""A table as it is written in its file, before any cell is taken for a value."""

import gzip
import marshal
import warnings
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

if TYPE_CHECKING:
    from pandas import Series

ROW_NAMES = "rownames"  # what a nameless first column is called


class Format(NamedTuple):
    """What the user says of a text file. None is found from the file."""

    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    date_format: str | None = None
    encoding: str = "utf-8"


class Cells:
    """The texts of a column. They are kept packed, in a quarter of the memory."""

    def __init__(self, texts: Sequence[str] = ()) -> None:
        self.parts: list[bytes] = []
        self.last = ""
        self.extend(texts)

    def extend(self, texts: Sequence[str]) -> None:
        """Append some texts."""
        if texts:
            # Later versions look for repeated objects, which takes most of the time.
            self.parts.append(marshal.dumps(tuple(texts), 2))
            self.last = texts[-1]

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(marshal.loads, self.parts))


@dataclass
class Sheet:
    """The columns of one file: cells of text, or values whose type it declares."""

    path: Path
    columns: "dict[str, Cells | Series]"
    n_rows: int
    lines: Sequence[int] | None = None  # where each row starts, in a text file
    separator: str | None = None
    has_header: bool = True
    strings: set[str] = field(default_factory=set)  # columns of cells declared as text
    roles: dict[str, str] = field(default_factory=dict)  # a column for "id", and so on
    metadata: list[str] = field(default_factory=list)  # columns from another file
    guesses: list[str] = field(default_factory=list)  # to tell the user

    def written(self, name: str) -> Iterable[Any]:
        """Return the cells of a column."""
        return islice(self.columns[name], self.n_rows)

    def cell(self, name: str, row: int) -> Any:
        """Return one cell."""
        return next(islice(self.columns[name], row, None))

    def place(self, row: int) -> str:
        """Return where a row is, for a message."""
        line = "" if self.lines is None else f" (line {self.lines[row]:,})"
        return f"row {row:,}{line} of {self.path.name}"


def warn(message: str) -> None:
    """Warn of something in the user's file, to which no line of code matters."""
    warnings.warn(message, stacklevel=2)


def suffix_of(path: Path) -> str:
    """Return the suffix that tells the kind of a file, compressed or not."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_text(path: Path, encoding: str, newline: str | None = "") -> Iterator[TextIO]:
    """Open a text file, and name it in any error of decoding."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    codec = "utf-8-sig" if encoding.lower() in ("utf-8", "utf8") else encoding
    try:
        "".encode(codec)
    except LookupError:
        raise ValueError(f"--encoding {encoding} is unknown. Try cp1252.") from None
    try:
        with opener(path, "rt", encoding=codec, newline=newline) as file:
            yield file
    except UnicodeError:
        raise ValueError(
            f"{path.name} is not {encoding}. Pass its --encoding, such as cp1252 or "
            "utf-16."
        ) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path.name} cannot be decompressed: {error}") from None
