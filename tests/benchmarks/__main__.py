"""Run each benchmark beside its peers, in a process of its own."""

import argparse
import os
import subprocess
import sys
from importlib.metadata import version

import matplotlib
from threadpoolctl import threadpool_info

from . import (  # noqa: F401
    analysis,
    change,
    displays,
    jobs,
    labels,
    pages,
    projections,
    reports,
    tsne,
    verdicts,
)
from .datasets import Datasets
from .harness import CASES

parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
parser.add_argument(
    "folder", help="holds Fashion-MNIST and WordNet; on Debian, /usr/share"
)
parser.add_argument("cases", nargs="*", help=f"by default all of: {', '.join(CASES)}")
parser.add_argument(
    "--shapes",
    help="a folder with a CSV file for each clustering problem, by default the same: "
    "columns x0, x1, ... and one or more answers truth0, ..., in which 0 is noise",
)
parser.add_argument(
    "--tables",
    help="a folder with banking77.csv (a column text), credit_data.csv, ames.csv and "
    "weather.csv, by default the same",
)
parser.add_argument("--here", action="store_true", help="run in this process")
arguments = parser.parse_args()
if unknown := set(arguments.cases) - set(CASES):
    parser.error(f"unknown cases {sorted(unknown)}; there are {list(CASES)}")

if arguments.here:
    matplotlib.use("agg")
    sys.stdout.reconfigure(line_buffering=True)
    for name in arguments.cases or CASES:
        CASES[name](Datasets(arguments.folder, arguments.shapes, arguments.tables))
else:
    kernels = {library.get("architecture") for library in threadpool_info()} - {None}
    packages = "numpy scipy numba scikit-learn matplotlib"
    packages += " openTSNE umap-learn pacmap manifolds-rs zadu datashader cleanlab"
    print(f"{os.cpu_count()} cores; BLAS kernels for {', '.join(kernels)}")
    print(", ".join(f"{name} {version(name)}" for name in packages.split()), flush=True)
    command = [sys.executable, "-m", __package__, "--here"]
    command += ["--tables", arguments.tables or arguments.folder]
    command += ["--shapes", arguments.shapes or arguments.folder, arguments.folder]
    sys.exit(
        max(subprocess.call([*command, name]) for name in arguments.cases or CASES)
    )
