"""A scene as one web page that works offline: in a file, a browser or a notebook."""

import errno
import html
import json
import os
import shutil
import sys
import tempfile
import uuid
import warnings
import webbrowser
from collections.abc import Callable
from importlib import resources
from pathlib import Path
from string import Template

from .._scene import PageScene
from .manifest import make_manifest

SCRIPTS = ("data", "elements", "dots", "overlay", "panels", "main")  # in this order
FRAME = (
    '<iframe title="An interactive map" style="width: 100%; height: 680px; border: 0" '
    'sandbox="allow-scripts allow-downloads allow-popups '
    'allow-popups-to-escape-sandbox" srcdoc="{}"></iframe>'
)


def _asset(name: str) -> str:
    return (resources.files(__package__) / "assets" / name).read_text("utf-8")


def _bokeh_script() -> str:
    try:
        from bokeh.resources import Resources
    except ImportError as error:
        raise ImportError(
            'A web page needs Bokeh, from the extra "html": pip install "bokeh>=3.8"'
        ) from error
    return "\n".join(Resources("inline", components=["bokeh"], log_level="warn").js_raw)


def _render(make_page: Callable[[], PageScene]) -> str:
    bokeh, page = _bokeh_script(), make_page()
    # Without "<", nothing that a user wrote can end the element that holds it.
    manifest = json.dumps(make_manifest(page)).replace("<", "\\u003c")
    return Template(_asset("page.html")).substitute(
        title=html.escape(page.sets[0].scene.title or "Embedding"),
        style=_asset("page.css"),
        script="\n".join(_asset(f"{name}.js") for name in SCRIPTS),
        bokeh=bokeh,
        manifest=manifest,
    )


def save_page(make_page: Callable[[], PageScene], path: str | os.PathLike) -> None:
    """Write the page. An old file keeps its permissions, and survives a failure."""
    target = Path(path).resolve()
    if target.is_dir():
        raise IsADirectoryError(
            errno.EISDIR, os.strerror(errno.EISDIR), os.fspath(path)
        )
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.touch(exist_ok=False)
    except OSError as error:  # which would name the draft
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    try:
        if target.exists():
            shutil.copymode(target, draft)
        draft.write_text(_render(make_page), "utf-8")
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def show_page(make_page: Callable[[], PageScene]) -> None:
    """Show the page under the cell of a notebook, or else in the browser."""
    ipython = sys.modules.get("IPython")
    if ipython is not None and hasattr(ipython.get_ipython(), "kernel"):
        from IPython.display import display

        frame = FRAME.format(html.escape(_render(make_page)))
        display({"text/html": frame, "text/plain": "<An interactive map>"}, raw=True)
        return
    path = Path(tempfile.mkdtemp(prefix="skembedviz-"), "map.html")
    save_page(make_page, path)
    if not webbrowser.open(path.as_uri()):
        warnings.warn(f"No browser was found. The page is at {path}.", stacklevel=3)
