"""The arguments of the command, and its exit. Nothing slow loads before they parse."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

EXTRAS = {
    "duckdb": 'the extra "cli": pip install duckdb pandas',
    "pandas": 'the extra "cli": pip install duckdb pandas',
    "sentence_transformers": 'the extra "models": pip install sentence-transformers',
    "anndata": "anndata: pip install anndata",
}
COLUMNS = {
    "--vector": "vectors to map; for .h5ad, a key of obsm",
    "--text": "texts, which name the topics, and are mapped if there are no vectors",
    "--image": "images or their paths, from the folder of INPUT",
    "--label": "labels or values to color by, which do not shape the map",
    "--id": "row labels, which are kept as they are written",
    "--x": "the first coordinate of a ready map",
    "--y": "its second coordinate",
}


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
        help="CSV, TSV, Parquet, JSON Lines, .npy, .h5ad, or a folder of images whose "
        "subfolders are labels",
    )
    add(
        "-o",
        "--output",
        action="append",
        type=Path,
        metavar="FILE",
        help="may be repeated: .html (by default INPUT's name, here), .png, .pdf, "
        ".svg, .csv or .parquet (a line for each row), .json (scores and regions)",
    )
    columns = command.add_argument_group("the column that holds")
    for option, meaning in COLUMNS.items():
        columns.add_argument(option, metavar="COLUMN", help=meaning)
    add("--against", type=Path, metavar="OLD", help="map what changed since this file")
    add("--model", metavar="NAME", help="embed the texts with sentence-transformers")
    add("--metric", help="by default cosine for texts, and otherwise euclidean")
    add("--seed", type=int, default=0, help="of the map (default: 0)")
    add("--encoding", default="utf-8", help="of a CSV, such as cp1252 (default: utf-8)")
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

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda text, *_: print(
                f"warning: {text}", file=sys.stderr
            )
            run(arguments)
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        print(f"skembedviz: error: {_message(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
