"""What the command prints: its choices, and the Python that does the same."""

import io
import re
import sys
from collections.abc import Collection, Iterable
from typing import Any, TextIO

# Controls but the line feed, and the marks that turn the direction of a line.
CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
STYLES = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
MAX_LISTED = 50


def show(text: object, stream: TextIO) -> None:
    """Print with what a terminal would obey, or could not encode, escaped."""
    plain = CONTROLS.sub(lambda match: repr(match[0])[1:-1], str(text))
    encoding = stream.encoding or "utf-8"
    print(
        plain.encode(encoding, "backslashreplace").decode(encoding),
        file=stream,
        flush=True,
    )


def listed(names: Iterable[str]) -> str:
    """Return names for a sentence."""
    names = [name.replace("\n", "\\n") for name in names]
    more = f" and {len(names) - MAX_LISTED:,} more" * (len(names) > MAX_LISTED)
    return ", ".join(names[:MAX_LISTED]) + more


class Log(io.TextIOBase):
    """A stream that is no terminal. It gets only the last state of a progress bar."""

    def __init__(self, stream: TextIO) -> None:
        self.stream, self.line = stream, ""

    def write(self, text: str) -> int:
        *lines, rest = (self.line + text).split("\n")
        self.line = rest.rpartition("\r")[2]
        for line in lines:
            show(STYLES.sub("", line.rpartition("\r")[2]).rstrip(), self.stream)
        return len(text)


class Script:
    """Lines of Python, and remarks that are printed as they are made."""

    def __init__(self, is_quiet: bool) -> None:
        self.is_quiet = is_quiet
        self.imports: set[str] = set()
        self.ours: set[str] = set()
        self.lines: list[str] = []

    def say(self, remark: str) -> None:
        """Print a remark."""
        if not self.is_quiet:
            show(remark, sys.stdout)

    def add(self, line: str, *imports: str) -> None:
        """Append a line, which needs these statements above it."""
        if line not in self.lines[-2:]:
            self.lines.append(line)
        self.imports.update(imports)

    def name(self, public: Any) -> str:
        """Return the name of a class or a function, and note its import."""
        module = public.__module__.partition("._")[0]
        if module == "skembedviz":
            self.ours.add(public.__name__)
        else:
            self.imports.add(f"from {module} import {public.__name__}")
        return public.__name__

    def call(self, public: Any, *arguments: str, **params: Any) -> str:
        """Return a call with this code, and with those ``params`` that are not None."""

        def code(value: Any) -> str:
            return self.name(value) if callable(value) else repr(value)

        given = [f"{k}={code(v)}" for k, v in params.items() if v is not None]
        name = public if isinstance(public, str) else self.name(public)
        return f"{name}({', '.join([*arguments, *given])})"

    def __str__(self) -> str:
        ours = f"from skembedviz import {', '.join(sorted(self.ours))}"
        imports = sorted(self.imports, key=lambda line: (line.startswith("from"), line))
        return "\n".join([*imports, ours, "", *self.lines])


def selection(variable: str, names: list[str], of: Collection[str]) -> str:
    """Return the shorter code for these columns of a frame, which has ``of``."""
    chosen = set(names)
    others = [name for name in of if name not in chosen]
    if len(names) <= len(others):
        return f"{variable}[{names!r}]"
    return f"{variable}.drop(columns={others!r})" if others else variable
