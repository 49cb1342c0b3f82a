"""Showing a page where the user is: under a notebook's cell, or in a browser."""

import os
import shutil
import sys
import tempfile
import time
import warnings
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .._scene import PageScene
from .page import framed_page, save_page

MAX_CELL = 20_000_000  # characters: all that Databricks takes, and much for any host
MAX_MARIMO_CELL = 8_000_000
MAX_WIDGET_ROWS = 1_000_000  # whose positions fit the 10 MB of a message to a kernel
FOLDER_PREFIX = "skembedviz-page-"
KEPT_FOR = 86_400  # seconds, where the system does not clear a page away
NO_HTML = (
    "<An interactive map. If you see only this line, this console shows no web pages: "
    "call save_html(path), and open that file in a browser.>"
)


def _in_marimo() -> bool:
    return "marimo" in sys.modules and sys.modules["marimo"].running_in_notebook()


def _in_jupyter() -> bool:
    """Tell whether a kernel runs this, other than Spyder's, which shows no HTML."""
    shell = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    is_spyder = type(shell).__module__.startswith("spyder_kernels")
    return hasattr(shell, "kernel") and not is_spyder


def _breaks_on_large_cells() -> bool:
    """Tell whether this is Databricks, which cuts them, or Colab, which hangs up."""
    return "DATABRICKS_RUNTIME_VERSION" in os.environ or "google.colab" in sys.modules


def _warn_if_too_large(frame: str) -> None:
    most = MAX_MARIMO_CELL if _in_marimo() else MAX_CELL
    if len(frame) > most:
        warnings.warn(
            f"This page takes {len(frame) / 1e6:.1f} MB, and over {most / 1e6:.0f} MB "
            "is too large for a notebook's cell, so it may not show. Call "
            "save_html(path) and open that file, or show fewer rows.",
            stacklevel=4,
        )


def _folder_for_browser() -> Path:
    """Return a new private folder. A browser from snap can read only its own files."""
    for browser in ("firefox", "chromium"):
        own = Path.home() / "snap" / browser / "common"
        if own.is_dir():
            for old in own.glob(f"{FOLDER_PREFIX}*"):
                if old.stat().st_mtime < time.time() - KEPT_FOR:
                    shutil.rmtree(old, ignore_errors=True)
            return Path(tempfile.mkdtemp(prefix=FOLDER_PREFIX, dir=own))
    return Path(tempfile.mkdtemp(prefix=FOLDER_PREFIX))


def show_page(make_page: Callable[[], PageScene]) -> None:
    """Show the page under the cell of a notebook, or else in the browser."""
    if not (_in_marimo() or _in_jupyter()):
        path = _folder_for_browser() / "map.html"
        save_page(make_page, path)
        if not webbrowser.open(path.as_uri()):
            warnings.warn(f"No browser was found. The page is at {path}.", stacklevel=3)
        return
    frame = framed_page(make_page())
    _warn_if_too_large(frame)
    if len(frame) > MAX_CELL and _breaks_on_large_cells():
        return
    if _in_marimo():
        import marimo

        marimo.output.append(marimo.Html(frame))
    else:
        from IPython.display import display

        display({"text/html": frame, "text/plain": NO_HTML}, raw=True)


def make_widget(make_page: Callable[[], PageScene], n_samples: int) -> Any:
    """Return the page as a widget, whose selection is of its own set of rows."""
    if n_samples > MAX_WIDGET_ROWS:
        raise ValueError(
            f"A widget takes at most {MAX_WIDGET_ROWS:,} rows; this map has "
            f"{n_samples:,}. Call save_html(path), whose page saves a selection as CSV."
        )
    try:
        from .widget import MapWidget
    except ImportError as error:
        raise ImportError(
            'widget() needs anywidget, from the extra "notebook": pip install anywidget'
        ) from error
    frame = framed_page(make_page(), is_linked=True)
    _warn_if_too_large(frame)
    return MapWidget(frame, n_samples)
