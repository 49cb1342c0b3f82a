"""All that the page's script is told of a scene."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from .._analysis import Classes, RowNeighbors
from .._scene import (
    MAX_DETAILED_ROWS,
    ZOOM_SLACK,
    PageScene,
    data_extent,
    joined_colorings,
)
from .._utils import Array, format_share
from .columns import class_column, color_column
from .packing import packed, packed_codes, packed_strings
from .ranks import alphabetical, natural, ranks_of
from .sheets import image_sheets

NO_ROW = 2**32 - 1


def _joined_strings(
    page: PageScene, parts: Sequence[Sequence[str] | None]
) -> list[str] | None:
    """Return the strings of all sets, empty for a set without; None if none has any."""
    if all(part is None for part in parts):
        return None
    strings: list[str] = []
    for each, part in zip(page.sets, parts, strict=True):
        strings += [""] * len(each.scene.points) if part is None else part
    return strings


def _of_own_set(page: PageScene, strings: list[str] | None) -> list[str] | None:
    parts = [strings if i == page.own else None for i in range(len(page.sets))]
    return _joined_strings(page, parts)


def _index_column(page: PageScene) -> dict[str, Any] | None:
    """Return the index of the rows; None if it is their positions."""
    scenes = [each.scene for each in page.sets]
    if all(scene.index is None for scene in scenes):
        return None
    parts = [np.arange(len(s.points)) if s.index is None else s.index for s in scenes]
    if all(part.dtype.kind in "iu" for part in parts):
        values = np.concatenate(parts, dtype=float)
        if np.abs(values).max() < 2**53:
            return {"values": packed(values), "isNumber": True}
    keys = [str(key) for part in parts for key in part]
    ranks = ranks_of(keys, natural)
    return {"texts": packed_strings(keys), "ranks": packed_codes(ranks)}


def _text_columns(page: PageScene) -> list[dict[str, Any]]:
    columns = {
        "text": _joined_strings(page, [each.scene.texts for each in page.sets]),
        "hover_text": _of_own_set(page, page.hover_text),
    }
    return [
        {
            "name": name,
            "texts": packed_strings(texts),
            "ranks": packed_codes(ranks_of(texts, alphabetical)),
        }
        for name, texts in columns.items()
        if texts is not None
    ]


def _sets(page: PageScene) -> dict[str, Any]:
    """Return where the rows of each set are, and which added ones are novel."""
    names = page.set_names
    sizes = [len(each.scene.points) for each in page.sets]
    starts = np.cumsum([0, *sizes[:-1]]).tolist()
    novel = [s.scene.novel + start for s, start in zip(page.sets, starts, strict=True)]
    column = None
    if len(names) > 1:
        codes = np.arange(len(names)).repeat(sizes)
        classes = Classes(names, codes, names, ordered=True)
        column = {"name": "set", **class_column(classes)}
    return {
        "sets": [
            {"name": name, "start": start, "size": size}
            for name, start, size in zip(names, starts, sizes, strict=True)
        ],
        "setColumn": column,
        "novel": packed_codes(np.concatenate(novel)),
    }


def _color_columns(page: PageScene, taken: set[str]) -> dict[str, Any]:
    """Return the columns that have colors, and the positions of those with a role.

    ``taken`` holds the names of the table's other columns.
    """
    host = page.sets[0]
    colorings = joined_colorings(page.sets)
    columns = []
    for title, coloring in colorings.items():
        name = title
        while name in taken or (name != title and name in colorings):
            name += " (column)"
        is_first = title == host.roles["first"]
        column = color_column(
            coloring, host.scene.options.order if is_first else "auto"
        )
        source = (
            f"The values of the column \u201c{name}\u201d, which came with the data."
        )
        if column.get("isGenerated"):
            source = page.name_source
        elif title == host.roles.get("suggested"):
            source = host.notes[title][0]
        notes = host.notes.get(title, [])
        columns.append({"name": name, "notes": notes, "source": source, **column})
    positions = {role: list(colorings).index(name) for role, name in host.roles.items()}
    return {"columns": columns, **positions}


def _finer_topics(page: PageScene) -> list[dict[str, Any]]:
    """Return the levels of names, each with the largest share of rows that it suits."""
    n_added = sum(len(each.scene.points) for each in page.sets[1:])
    levels = []
    for count, topics in page.finer.items():
        regions = cast(Classes, page.sets[0].colorings["region"].target)
        codes = np.pad(topics.codes, (0, n_added), constant_values=len(topics.names))
        levels.append(
            {
                "name": "topic",
                "share": ZOOM_SLACK * len(regions.classes) / count,
                "codes": packed_codes(codes),
                "names": packed_strings(topics.names),
            }
        )
    return levels


def _neighbors(page: PageScene, parts: Sequence[RowNeighbors | None]) -> dict[str, Any]:
    """Return the neighbors of each row, and what a reader must know of them."""
    found = [each for each in parts if each is not None]
    if len(found) < len(parts):
        note = "This page has none: the map was drawn without its input."
        if sum(len(each.scene.points) for each in page.sets) > MAX_DETAILED_ROWS:
            note = f"This page has none, for it has over {MAX_DETAILED_ROWS:,} rows."
        return {"neighbors": None, "neighborNote": note}
    rows = np.vstack([each.rows for each in found])
    recall = min(each.recall for each in found)
    distances = np.concatenate([each.distances for each in found])
    neighbors = {
        "k": rows.shape[1],
        "rows": packed(np.where(rows < 0, NO_ROW, rows).astype(np.uint32)),
        "oddness": packed_codes(np.argsort(np.argsort(distances))),
    }
    note = f"An approximate search, which finds {format_share(recall)} of them."
    return {"neighbors": neighbors, "neighborNote": note if recall < 1 else None}


def _places(page: PageScene, points: Array) -> dict[str, Any]:
    """Return the coordinates, about the middle and in units of the larger side.

    The first view is of this ``size``, and all dots lie within the ``extent``.
    """
    low, high = data_extent(points, page.is_robust)
    unit = (high - low).max() or 1
    places = ((points - (low + high) / 2) / unit).astype(np.float32)
    return {
        "x": packed(places[:, 0]),
        "y": packed(places[:, 1]),
        "size": np.maximum((high - low) / unit, 0.01).tolist(),
        "extent": data_extent(places, robust=False).tolist(),
    }


def _maps(page: PageScene) -> list[dict[str, Any]]:
    """Return each map that a reader can switch to. All have dots for the same rows."""
    if not page.maps:
        points = np.vstack([each.scene.points for each in page.sets])
        neighbors = _neighbors(page, [each.neighbors for each in page.sets])
        texts = {"name": "", "caption": page.caption, "about": page.about}
        return [texts | _places(page, points) | neighbors]
    is_drawn = np.all([np.isfinite(each.points[:, :1]) for each in page.maps], axis=0)
    return [
        {"name": each.name, "caption": each.caption, "about": each.about}
        | _places(page, np.where(is_drawn, each.points, np.nan))
        | _neighbors(page, [each.neighbors])
        for each in page.maps
    ]


def make_manifest(page: PageScene, is_linked: bool) -> dict[str, Any]:
    """Return the page's data, ready for JSON. A widget's page ``is_linked`` to it."""
    texts = _text_columns(page)
    links = _of_own_set(page, page.links)
    taken = {"index", *(column["name"] for column in texts)}
    taken |= {"link"} if links else set()
    taken |= {"set"} if len(page.sets) > 1 else set()
    return {
        "maps": _maps(page),
        "index": _index_column(page),
        "texts": texts,
        "links": links and packed_strings(links),
        "images": image_sheets(page.sets),
        "finerTopics": _finer_topics(page),
        "linkedSet": page.own if is_linked else None,
        **_sets(page),
        **_color_columns(page, taken),
    }
