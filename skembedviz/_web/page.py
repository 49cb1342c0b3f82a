"""A scene as one web page that works offline."""

import html
import json
import os
import re
from collections.abc import Callable
from importlib import resources
from string import Template

from .._scene import PageScene
from .._utils import replacing
from .manifest import make_manifest

# The scripts become one module, in this order.
SCRIPTS = (
    *("data", "columns", "ranges", "words", "query", "search", "sorting", "filters"),
    *("state", "colors", "elements", "telling", "effects"),
    *("camera", "raster", "dots", "room", "names", "thumbnails", "map", "tooltip"),
    *("chips", "classes", "bar", "key", "findings", "summary", "detail", "list", "csv"),
    *("gestures", "keyboard", "controls", "host", "address", "main"),
)
STYLES = ("base", "map", "panels", "layout")
FRAME = (
    '<iframe title="An interactive map" style="width: 100%; height: 760px; border: 0" '
    'sandbox="allow-scripts allow-downloads allow-popups '
    'allow-popups-to-escape-sandbox" srcdoc="{}"></iframe>'
)


def read_asset(name: str) -> str:
    """Return one of the files that a page is made of."""
    return (resources.files(__package__) / "assets" / name).read_text("utf-8")


def _bundle(names: tuple[str, ...], suffix: str) -> str:
    """Return files as one, less their indents and the lines that are only a comment."""
    source = "\n".join(read_asset(name + suffix) for name in names)
    return re.sub(r"^\s*(?://.*\n\s*)*", "", source, flags=re.MULTILINE)


def _title(page: PageScene) -> str:
    names = " · ".join(each.name for each in page.maps)
    return names or page.sets[0].scene.title or "Embedding"


def _render(page: PageScene, is_linked: bool = False) -> str:
    # Without "<", nothing that a user wrote can end the element that holds it.
    manifest = json.dumps(make_manifest(page, is_linked)).replace("<", "\\u003c")
    return Template(read_asset("page.html")).substitute(
        title=html.escape(_title(page)),
        style=_bundle(STYLES, ".css"),
        script=_bundle(SCRIPTS, ".js"),
        manifest=manifest,
    )


def framed_page(page: PageScene, is_linked: bool = False) -> str:
    """Return the page as an element for a notebook, which it cannot reach into."""
    # On one line, for marimo joins the lines of what it is given.
    source = html.escape(_render(page, is_linked)).replace("\n", "&#10;")
    return FRAME.format(source)


def save_page(make_page: Callable[[], PageScene], path: str | os.PathLike) -> None:
    """Write the page. An old file keeps its permissions, and survives a failure."""
    with replacing(path) as draft:
        draft.write_text(_render(make_page()), "utf-8")
