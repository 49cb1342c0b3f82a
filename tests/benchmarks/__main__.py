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
parser.add_argument("--here", action="store_true", help="run in this process")
arguments = parser.parse_args()
if unknown := set(arguments.cases) - set(CASES):
    parser.error(f"unknown cases {sorted(unknown)}; there are {list(CASES)}")

if arguments.here:
    matplotlib.use("agg")
    sys.stdout.reconfigure(line_buffering=True)
    for name in arguments.cases or CASES:
        CASES[name](Datasets(arguments.folder))
else:
    kernels = {library.get("architecture") for library in threadpool_info()} - {None}
    packages = "numpy scipy numba scikit-learn matplotlib"
    packages += " openTSNE umap-learn pacmap zadu datashader cleanlab"
    print(f"{os.cpu_count()} cores; BLAS kernels for {', '.join(kernels)}")
    print(", ".join(f"{name} {version(name)}" for name in packages.split()), flush=True)
    command = [sys.executable, "-m", __package__, "--here", arguments.folder]
    sys.exit(
        max(subprocess.call([*command, name]) for name in arguments.cases or CASES)
    )
