"""The rules of the package as a whole."""

import ast
import importlib
import inspect
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import skembedviz

# A package may import from those on later lines.
LAYERS = [
    {"__main__"},
    {"_cli"},
    {"_displays", "_inputs"},
    {"_mpl", "_web"},
    {"_scene"},
    {"_analysis"},
    {"_jl", "_tsne"},
    {"metrics"},
    {"_stats"},
    {"_reducers"},
    {"_neighbors"},
    {"_utils", "exceptions"},
]
DRAWING = set().union(*LAYERS[:5])  # these alone may know matplotlib
SOURCE = Path(skembedviz.__file__).parent
FILES = sorted(set(SOURCE.rglob("*.py")) - {SOURCE / "__init__.py"})


def imports(code, package):
    """Yield the dotted name of everything that this code imports, in parts."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from ([*module.split("."), alias.name] for alias in node.names)


def is_exported(package, names):
    """Tell whether ``names`` is one object, not a module, of a package's own front."""
    front = vars(importlib.import_module(f"skembedviz.{package}"))
    (name, *deeper) = names or ["_"]
    is_named = not deeper and not name.startswith("_") and name in front
    return is_named and not inspect.ismodule(front[name])


def broken_rules(code, layer):
    """Return the imports that code in this layer must not make."""
    line = next(i for i, names in enumerate(LAYERS) if layer in names)
    below = set().union(*LAYERS[line + 1 :])
    broken = []
    for top, *rest in imports(code, f"skembedviz.{layer}"):
        if top == "skembedviz":
            package, *names = rest or [""]
            fine = package == layer or (
                package in below and is_exported(package, names)
            )
        elif top in ("matplotlib", "mpl_toolkits") and layer not in DRAWING:
            fine = False
        else:
            has_axes = {"axes", "figure", "pyplot"} & set(rest)
            is_private = any(part.startswith("_") for part in rest)
            fine = not (is_private or (has_axes and layer == "_scene"))
        if not fine:
            broken.append(".".join([top, *rest]))
    return broken


@pytest.mark.slow
@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(SOURCE)))
def test_imports_point_down_and_are_exported(path):
    layer = path.relative_to(SOURCE).parts[0].removesuffix(".py")
    assert broken_rules(path.read_text("utf-8"), layer) == []


@pytest.mark.parametrize(
    ("layer", "code"),
    [
        ("_jl", "from ..metrics._reports import DistortionReport"),
        ("_jl", "from ..metrics import _reports"),
        ("_jl", "from .._utils import parallel"),
        ("_jl", "from .._utils.parallel import slices"),
        ("_jl", "import skembedviz._utils"),
        ("_jl", "from .._tsne import FastTSNE"),
        ("_web", "from .._mpl import draw_map"),
        ("_neighbors", "from ..metrics import quality_report"),
        ("_stats", "from ..metrics import QualityReport"),
        ("metrics", "import matplotlib"),
        ("_analysis", "from matplotlib import dates"),
        ("_scene", "from matplotlib.axes import Axes"),
        ("_utils", "from sklearn.utils import _safe_indexing"),
    ],
)
def test_the_import_rules_catch_each_kind_of_breach(layer, code):
    assert len(broken_rules(code, layer)) == 1


@pytest.mark.slow
def test_importing_changes_nothing_and_loads_nothing_optional():
    code = """
import sys
import numpy, sklearn.decomposition, sklearn.compose
before = set(sys.modules)
import skembedviz
assert "matplotlib" not in sys.modules
import matplotlib
def state():
    style = dict(dict.items(matplotlib.rcParams))
    return style, list(matplotlib.colormaps), sklearn.get_config(), numpy.geterr()
expected = state()
from skembedviz import *
assert state() == expected
optional = {"matplotlib.pyplot", "dask", "pandas", "polars", "tqdm", "numba"}
optional |= {"anywidget"}
assert not optional & (set(sys.modules) - before)
"""
    subprocess.run([sys.executable, "-W", "error::UserWarning", "-c", code], check=True)


def test_public_names():
    assert set(skembedviz.__all__) <= set(dir(skembedviz))
    with pytest.raises(AttributeError, match="EmbeddingDisplays"):
        _ = skembedviz.EmbeddingDisplays


def test_metrics_holds_only_its_public_names():
    shown = [name for name in dir(skembedviz.metrics) if not name.startswith("_")]
    assert shown == sorted(skembedviz.metrics.__all__)
