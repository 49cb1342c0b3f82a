"""All that the page's script is told of a scene."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .._analysis import Classes, Target
from .._scene import (
    MAX_DETAILED_ROWS,
    MEANINGS,
    Coloring,
    PageScene,
    data_extent,
    joined_colorings,
)
from .._utils import format_share
from .columns import page_column
from .packing import packed, packed_codes, packed_strings
from .sheets import image_sheets

NO_ROW = 2**32 - 1


def _joined_strings(page: PageScene, parts: Sequence[Sequence[str] | None]) -> Any:
    """Return the strings of all sets, empty for a set without; None if none has any."""
    if all(part is None for part in parts):
        return None
    strings: list[str] = []
    for each, part in zip(page.sets, parts, strict=True):
        strings += [""] * len(each.scene.points) if part is None else part
    return packed_strings(strings)


def _of_own_set(page: PageScene, strings: list[str] | None) -> Any:
    parts = [strings if i == page.own else None for i in range(len(page.sets))]
    return _joined_strings(page, parts)


def _index(page: PageScene) -> Any:
    scenes = [each.scene for each in page.sets]
    if all(scene.index is None for scene in scenes):
        return None
    keys = [range(len(s.points)) if s.index is None else s.index for s in scenes]
    return _joined_strings(page, [[str(key) for key in own] for own in keys])


def _neighbors(page: PageScene) -> dict[str, Any]:
    """Return the neighbors of each row, and what a reader must know of them."""
    found = [each.neighbors for each in page.sets if each.neighbors is not None]
    if len(found) < len(page.sets):
        note = "This page has none: the map was drawn without its input."
        if sum(len(each.scene.points) for each in page.sets) > MAX_DETAILED_ROWS:
            note = f"This page has none, for it has over {MAX_DETAILED_ROWS:,} rows."
        return {"neighbors": None, "neighborNote": note}
    rows, recall = (
        np.vstack([each.rows for each in found]),
        min(each.recall for each in found),
    )
    distances = np.concatenate([each.distances for each in found])
    neighbors = {
        "k": rows.shape[1],
        "rows": packed(np.where(rows < 0, NO_ROW, rows).astype(np.uint32)),
        "oddness": packed_codes(np.argsort(np.argsort(distances))),
    }
    note = f"An approximate search, which finds {format_share(recall)} of them."
    return {"neighbors": neighbors, "neighborNote": note if recall < 1 else None}


def _places(page: PageScene) -> dict[str, Any]:
    """Return the coordinates, about the middle and in units of the larger side."""
    points = np.vstack([each.scene.points for each in page.sets])
    low, high = data_extent(points, page.is_robust)
    unit = (high - low).max() or 1
    x, y = ((points - (low + high) / 2) / unit).astype(np.float32).T
    size = np.maximum((high - low) / unit, 0.01).tolist()
    return {"x": packed(x), "y": packed(y), "size": size}


def _canvas() -> dict[str, Any]:
    """Return a Bokeh plot of one image, which fills its element and pans and zooms."""
    from bokeh.embed import json_item
    from bokeh.models import WheelZoomTool
    from bokeh.plotting import figure

    zoom = WheelZoomTool(speed=1 / 400, maintain_focus=False)
    plot = figure(
        sizing_mode="stretch_both",
        x_range=(-1, 1),
        y_range=(-1, 1),
        x_axis_type=None,
        y_axis_type=None,
        tools=["pan", zoom],
        active_scroll=zoom,
        toolbar_location=None,
        min_border=0,
        outline_line_color=None,
        background_fill_color=None,
        border_fill_color=None,
        lod_threshold=None,
    )
    blank = {
        "image": [np.zeros((1, 1), np.uint32)],
        "x": [0],
        "y": [0],
        "dw": [1],
        "dh": [1],
    }
    plot.image_rgba(source=blank, origin="top_left", **{name: name for name in blank})
    return dict(json_item(plot))


def _position(target: Target, colorings: Mapping[str, Coloring]) -> int | None:
    """Return where the coloring of ``target`` is among those of its set."""
    targets = [coloring.target for coloring in colorings.values()]
    return next((i for i, own in enumerate(targets) if own is target), None)


def make_manifest(page: PageScene) -> dict[str, Any]:
    """Return the page's data, ready for JSON."""
    host, scenes = page.sets[0], [each.scene for each in page.sets]
    colorings, first = (
        joined_colorings(page.sets),
        _position(host.scene.coloring.target, host.colorings),
    )
    columns = [
        page_column(
            name,
            coloring,
            host.scene.options.order if i == first else "auto",
            host.notes.get(name, []),
        )
        for i, (name, coloring) in enumerate(colorings.items())
    ]
    starts = np.cumsum([0, *(len(scene.points) for scene in scenes)]).tolist()
    sets = [
        {
            "name": (scene.title or "added") if start else "map",
            "start": start,
            "size": len(scene.points),
        }
        for scene, start in zip(scenes, starts, strict=False)
    ]
    novel = [scene.novel + start for scene, start in zip(scenes, starts, strict=False)]
    captions = [" · ".join(scene.caption) for scene in scenes]
    captions[1:] = [
        f"{own['name']}: {text}"
        for own, text in zip(sets[1:], captions[1:], strict=True)
    ]
    texts = {
        "text": _joined_strings(page, [scene.texts for scene in scenes]),
        "hover_text": _of_own_set(page, page.hover_text),
    }
    groups = host.scene.groups
    return {
        "plot": _canvas(),
        "caption": " — ".join(filter(None, captions)),
        "meanings": {
            name: text for name, text in MEANINGS.items() if name in colorings
        },
        "sets": sets,
        "columns": columns,
        "first": first,
        "named": _position(groups, host.colorings)
        if isinstance(groups, Classes)
        else None,
        "texts": [{"name": name, "values": own} for name, own in texts.items() if own],
        "links": _of_own_set(page, page.links),
        "index": _index(page),
        "novel": packed_codes(np.concatenate(novel)),
        "images": image_sheets(page.sets),
        **_places(page),
        **_neighbors(page),
    }
