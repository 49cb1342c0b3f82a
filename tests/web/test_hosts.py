"""Where ``show`` puts a page, and the Python end of the widget."""

import os
import sys
import webbrowser
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

from skembedviz import EmbeddingDisplay


@pytest.fixture
def opened(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr(webbrowser, "open", mock.Mock(return_value=True))
    return webbrowser.open


def path_in(opened):
    return Path(opened.call_args[0][0].removeprefix("file://"))


def run_in_kernel(monkeypatch, module="ipykernel.zmqshell"):
    """Return what stands for the output of a cell."""
    shell = type("Shell", (), {"kernel": None, "__module__": module})()
    cell = mock.Mock()
    ipython = SimpleNamespace(get_ipython=lambda: shell)
    monkeypatch.setitem(sys.modules, "IPython", ipython)
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=cell))
    return cell


def test_a_script_opens_a_browser_or_says_where_the_page_is(Z, opened):
    opened.return_value = False
    with pytest.warns(UserWarning, match="No browser") as caught:
        EmbeddingDisplay(Z).show()
    assert str(path_in(opened)) in str(caught[0].message)
    assert caught[0].filename == __file__
    assert path_in(opened).read_text("utf-8").endswith("</html>\n")


def test_a_browser_from_snap_gets_a_file_that_it_can_read(Z, opened, tmp_path):
    own = tmp_path / "snap" / "firefox" / "common"
    for name in ("skembedviz-page-old", "profile"):
        (own / name).mkdir(parents=True)
        os.utime(own / name, (0, 0))
    EmbeddingDisplay(Z).show()
    assert set(own.iterdir()) == {own / "profile", path_in(opened).parent}


def test_a_notebook_gets_a_frame_and_a_console_a_reason(Z, opened, monkeypatch):
    cell = run_in_kernel(monkeypatch)
    EmbeddingDisplay(Z).show()
    output = cell.call_args[0][0]
    assert output["text/html"].startswith("<iframe")
    assert output["text/html"].count("<") == 2
    assert "save_html" in output["text/plain"] and not opened.called


def test_spyder_opens_a_browser(Z, opened, monkeypatch):
    cell = run_in_kernel(monkeypatch, "spyder_kernels.console.shell")
    EmbeddingDisplay(Z).show()
    assert path_in(opened).exists() and not cell.called


def test_marimo_gets_a_frame(Z, opened, monkeypatch):
    cell = []
    marimo = SimpleNamespace(running_in_notebook=lambda: True, Html=str, output=cell)
    monkeypatch.setitem(sys.modules, "marimo", marimo)
    EmbeddingDisplay(Z).show()
    assert cell[0].startswith("<iframe") and "\n" not in cell[0] and not opened.called


@pytest.mark.parametrize("is_databricks", [False, True])
def test_a_page_too_large_for_a_cell(Z, monkeypatch, is_databricks):
    cell = run_in_kernel(monkeypatch)
    monkeypatch.setattr("skembedviz._web.hosts.MAX_CELL", 1000)
    if is_databricks:
        monkeypatch.setenv("DATABRICKS_RUNTIME_VERSION", "16")
    with pytest.warns(UserWarning, match="too large for a notebook.*save_html"):
        EmbeddingDisplay(Z).show()
    assert cell.called != is_databricks


def test_a_widget_takes_positions_or_a_mask(Z):
    widget = EmbeddingDisplay(Z).widget()
    assert widget.selection == []
    widget.selection = np.array([5, 2, 5])
    assert widget.selection == [2, 5]
    widget.selection = np.arange(len(Z)) < 3
    assert widget.selection == [0, 1, 2]
    with pytest.raises((ValueError, IndexError), match="selection"):
        widget.selection = [len(Z)]
    assert widget.selection == [0, 1, 2]


def test_a_widget_names_its_extra_and_its_limit(Z, monkeypatch):
    with pytest.raises(ValueError, match="at most 1,000,000 rows"):
        EmbeddingDisplay(np.broadcast_to(0.0, (10**6 + 1, 2))).widget()
    monkeypatch.setitem(sys.modules, "anywidget", None)
    monkeypatch.delitem(sys.modules, "skembedviz._web.widget", raising=False)
    with pytest.raises(ImportError, match='extra "notebook"'):
        EmbeddingDisplay(Z).widget()
