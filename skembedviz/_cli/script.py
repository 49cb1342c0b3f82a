"""What the command tells: its choices, and the Python that does the same."""

import sys
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline


class Script:
    """Lines of Python, and remarks that are printed as they are made."""

    def __init__(self, is_quiet: bool) -> None:
        self.is_quiet = is_quiet
        self.imports: set[str] = set()
        self.lines: list[str] = []

    def say(self, remark: str) -> None:
        """Print a remark, with what the terminal cannot encode escaped."""
        if not self.is_quiet:
            encoding = sys.stdout.encoding or "utf-8"
            print(
                remark.encode(encoding, "backslashreplace").decode(encoding), flush=True
            )

    def add(self, line: str, *imports: str) -> None:
        """Append a line, which needs these statements above it."""
        if line not in self.lines[-2:]:
            self.lines.append(line)
        self.imports.update(imports)

    def source_of(self, estimator: BaseEstimator) -> str:
        """Return the call that makes an estimator, and note its import."""
        if isinstance(estimator, Pipeline) and "encoder" in estimator.named_steps:
            self.imports.add("from skembedviz import make_table_encoder")
            return "make_table_encoder()"
        if isinstance(estimator, Pipeline):
            self.imports.add("from sklearn.pipeline import make_pipeline")
            steps = "".join(f"    {self.source_of(step)},\n" for step in estimator)
            return f"make_pipeline(\n{steps})"
        module = type(estimator).__module__.partition("._")[0]
        self.imports.add(f"from {module} import {type(estimator).__name__}")
        return " ".join(repr(estimator).split())

    def __str__(self) -> str:
        imports = sorted(self.imports, key=lambda line: (line.startswith("from"), line))
        return "\n".join([*imports, "", *self.lines])


def keywords(params: dict[str, Any]) -> str:
    """Return the end of a call, for the parameters that are not None."""
    return "".join(f", {k}={v!r}" for k, v in params.items() if v is not None)
