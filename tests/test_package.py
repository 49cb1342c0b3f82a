"""The rules of the package as a whole."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import skembedviz

LAYERS = ["_plot", "_jl", "_tsne", "metrics", "_utils", "exceptions"]
SOURCE = Path(skembedviz.__file__).parent
FILES = sorted(set(SOURCE.rglob("*.py")) - {SOURCE / "__init__.py"})


def imports(path):
    """Yield the dotted name of everything that a file imports, in parts."""
    package = ".".join(path.relative_to(SOURCE.parent).parent.parts)
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from ([*module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(SOURCE)))
def test_imports_point_down_and_are_public(path):
    layer = path.relative_to(SOURCE).parts[0].removesuffix(".py")
    allowed = LAYERS[LAYERS.index(layer) :]
    for top, *rest in imports(path):
        if top == "skembedviz":
            assert rest[0] in allowed
        else:
            assert not any(part.startswith("_") for part in rest)
            assert layer == "_plot" or top not in ("matplotlib", "mpl_toolkits")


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
optional = {"matplotlib.pyplot", "bokeh", "dask", "pandas", "polars", "tqdm"}
assert not optional & (set(sys.modules) - before)
"""
    subprocess.run([sys.executable, "-W", "error::UserWarning", "-c", code], check=True)


def test_public_names():
    assert set(skembedviz.__all__) <= set(dir(skembedviz))
    with pytest.raises(AttributeError, match="EmbeddingDisplays"):
        _ = skembedviz.EmbeddingDisplays
