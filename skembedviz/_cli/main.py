"""The arguments of the command, and its exit. Nothing slow loads before they parse."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

from .terminal import Log, show

FOUND = 3  # the exit status of --fail-on; 1 is bad input, and 2 a bad argument
EXTRAS = {
    "duckdb": 'the extra "cli": pip install duckdb pandas',
    "pandas": 'the extra "cli": pip install duckdb pandas',
    "sentence_transformers": 'the extra "models": pip install sentence-transformers',
    "transformers": 'the extra "models": pip install sentence-transformers',
    "anndata": "anndata: pip install anndata",
}
COLUMNS = {
    "--vector": "vectors to map; for .h5ad, a key of obsm",
    "--text": "texts, which name the topics, and are mapped if there are no vectors",
    "--image": "images or their paths, from the folder of INPUT",
    "--label": "labels or values to color by, which do not shape the map",
    "--prediction": "a model's predictions, which are compared with --label",
    "--id": "row labels, which are kept as they are written",
    "--group": "with --against, which rows belong together, such as a user or a day",
    "--x": "the first coordinate of a ready map",
    "--y": "its second coordinate",
}
SELECTIONS = {
    "--columns": "map only these",
    "--drop": "leave these out of the map and of every output",
    "--keep": "put these in the page, though they would be left out",
}


def _separator(text: str) -> str:
    character = "\t" if text in (r"\t", "tab") else text
    if len(character) != 1 or character in '"\r\n':
        raise argparse.ArgumentTypeError("must be one character, and no quote")
    return character


def make_parser() -> argparse.ArgumentParser:
    """Return the parser of all arguments."""
    parser = argparse.ArgumentParser(
        "skembedviz", description="Maps that say how far they can be trusted."
    )
    command = parser.add_subparsers(dest="command", required=True).add_parser(
        "map",
        help="map the rows of a file",
        description="Map the rows of a file, and say how far the map can be trusted.",
        epilog="Example: skembedviz map reviews.parquet --text body --label stars",
        allow_abbrev=False,
    )
    add = command.add_argument
    add(
        "input",
        metavar="INPUT",
        type=Path,
        help="CSV, TSV, JSON Lines or word vectors, perhaps with .gz; Parquet, .npy or "
        ".h5ad; or a folder of images whose subfolders are labels",
    )
    add(
        "-o",
        "--output",
        action="append",
        type=Path,
        metavar="FILE",
        help="may be repeated: .html (by default INPUT's name, here), .png, .pdf, "
        ".svg, .csv or .parquet (a line for each row), .json (findings and scores)",
    )
    columns = command.add_argument_group("the column that holds")
    for option, meaning in COLUMNS.items():
        columns.add_argument(option, metavar="COLUMN", help=meaning)
    add = command.add_argument_group(
        "columns, by names or patterns such as 'A?', with spaces or commas between"
    ).add_argument
    for option, meaning in SELECTIONS.items():
        add(option, nargs="+", action="extend", metavar="NAME", help=meaning)
    add = command.add_argument_group("what cannot be told from the file").add_argument
    add("--header", action=argparse.BooleanOptionalAction, help="in the first line")
    add("--separator", type=_separator, metavar="CHARACTER", help=r"such as ; or \t")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or ,")
    add("--date-format", metavar="FORMAT", help="such as %%d/%%m/%%Y")
    add("--encoding", default="utf-8", help="such as cp1252 (default: utf-8)")
    add = command.add_argument
    add("--against", type=Path, metavar="OLD", help="map what changed since this file")
    add(
        "--fail-on",
        type=lambda text: [kind.strip() for kind in text.split(",")],
        action="extend",
        metavar="KIND,...",
        help="exit with status 3 if there is a finding of such a kind, such as drift",
    )
    add("--metadata", type=Path, metavar="FILE", help="a table, a line for each vector")
    add("--model", metavar="NAME", help="a Hugging Face model for the texts or images")
    add("--basis", metavar="KEY", help="the map of an .h5ad, as a key of obsm")
    add("--regions", type=int, metavar="N", help="how many regions to find")
    add("--metric", help="by default cosine for texts and models, else euclidean")
    add("--seed", type=int, default=0, help="of the map (default: 0)")
    add("--quiet", action="store_true", help="print only warnings and errors")
    return parser


def _message(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name in EXTRAS:
        return f"This needs {EXTRAS[error.name]}"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error).strip() or type(error).__name__


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    arguments = make_parser().parse_args(argv)
    from .mapping import run

    errors: Any = sys.stderr if sys.stderr.isatty() else Log(sys.stderr)
    try:
        with warnings.catch_warnings(), redirect_stderr(errors):
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda text, *_: show(f"warning: {text}", errors)
            is_failed = run(arguments)
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        show(f"skembedviz: error: {_message(error)}", sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return FOUND if is_failed else 0
