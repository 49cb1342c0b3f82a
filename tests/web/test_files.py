"""Saving and showing a page, without a browser."""

import re
import stat
import sys
import webbrowser
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

from skembedviz import EmbeddingDisplay


def test_a_failed_save_leaves_the_old_file(tmp_path, Z):
    def image(row):
        raise RuntimeError("no such image")

    path = tmp_path / "map.html"
    path.write_text("old")
    with pytest.raises(RuntimeError):
        EmbeddingDisplay(Z, images=image).save_html(path)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_permissions_stay_and_a_bad_path_is_named(tmp_path, Z):
    path = tmp_path / "map.html"
    path.touch(0o600)
    EmbeddingDisplay(Z).save_html(path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600 and path.stat().st_size > 10**6
    for bad in (tmp_path / "nowhere" / "map.html", tmp_path):
        with pytest.raises(OSError, match=re.escape(f"'{bad}'")):
            EmbeddingDisplay(Z).save_html(bad)


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"hover_text": ["a"]}, "hover_text has 1 row,"),
        (
            {"hover_text": dict.fromkeys(range(60), "a")},
            "hover_text must be a sequence",
        ),
        ({"links": ["javascript:alert(1)"] * 60}, "http or https.*row 0"),
        ({"links": [None, "//example.org"] * 30}, "http or https.*row 1"),
    ],
)
def test_bad_texts_and_links(tmp_path, Z, params, words):
    with pytest.raises((ValueError, TypeError), match=words):
        EmbeddingDisplay(Z).save_html(tmp_path / "map.html", **params)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("n", "params", "words"),
    [
        (10**9, {}, "at most 2,000,000 rows;.*Subsample"),
        (100_001, {"images": np.eye}, "at most 100,000 rows with images"),
        (10**6, {"data": dict.fromkeys(range(21))}, "20,000,000 cells"),
        (101, {"texts": ["x" * 10**6] * 101}, "100,000,000 characters"),
    ],
)
def test_limits(tmp_path, n, params, words):
    display = EmbeddingDisplay(np.broadcast_to(0.0, (n, 2)), **params)
    with pytest.raises(ValueError, match=words):
        display.save_html(tmp_path / "map.html")


def test_without_bokeh(tmp_path, Z, monkeypatch):
    monkeypatch.setitem(sys.modules, "bokeh.resources", None)
    with pytest.raises(ImportError, match="pip install"):
        EmbeddingDisplay(Z).save_html(tmp_path / "map.html")


def test_show_opens_a_browser_or_else_fills_a_cell(Z, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(webbrowser, "open", opened := mock.Mock(return_value=False))
    with pytest.warns(UserWarning, match="No browser"):
        EmbeddingDisplay(Z).show()
    assert Path(opened.call_args[0][0].removeprefix("file://")).stat().st_size > 10**6

    shell, cell = SimpleNamespace(kernel=None), mock.Mock()
    monkeypatch.setitem(
        sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell)
    )
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=cell))
    EmbeddingDisplay(Z).show()
    frame = cell.call_args[0][0]["text/html"]
    assert (
        frame.startswith("<iframe") and frame.count("<") == 2 and opened.call_count == 1
    )
