"""All that the page's script is told of a scene."""

import hashlib
import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any, cast

import numpy as np

from .._analysis import (
    N_EFFECTS,
    SMALL_EFFECT,
    WORD_RULES,
    Classes,
    RowNeighbors,
    Statement,
    free_name,
)
from .._scene import (
    MAX_DETAILED_ROWS,
    ZOOM_SLACK,
    PageScene,
    data_extent,
    joined_colorings,
)
from .._utils import Array, format_share
from .columns import class_column, color_column, compared_as
from .packing import (
    alphabetical,
    natural,
    packed,
    packed_codes,
    packed_strings,
    ranks_of,
)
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
    positions = np.concatenate([np.arange(size) for _, size in page.numbered_parts()])
    by_set = np.split(
        positions, np.cumsum([len(scene.points) for scene in scenes[:-1]])
    )
    pairs = zip(scenes, by_set, strict=True)
    parts = [own if scene.index is None else scene.index for scene, own in pairs]
    if all(part.dtype.kind in "iu" for part in parts):
        values = np.concatenate(parts, dtype=float)
        if np.abs(values).max() < 2**53:
            return {"values": packed(values), "isNumber": True}
    keys = [str(key) for part in parts for key in part]
    ranks = ranks_of(keys, natural)
    return {"texts": packed_strings(keys), "ranks": packed_codes(ranks)}


def _text_columns(page: PageScene, taken: Collection[str]) -> list[dict[str, Any]]:
    columns = {
        "text": _joined_strings(page, [each.scene.texts for each in page.sets]),
        "hover_text": _of_own_set(page, page.hover_text),
    }
    return [
        {
            "name": free_name(name, taken),
            "texts": packed_strings(texts),
            "ranks": packed_codes(ranks_of(texts, alphabetical)),
        }
        for name, texts in columns.items()
        if texts is not None
    ]


def _runs(parts: Iterable[tuple[str, int]]) -> list[dict[str, Any]]:
    """Return the name, the first row and the size of each run of rows."""
    runs, start = [], 0
    for name, size in parts:
        runs.append({"name": name, "start": start, "size": size})
        start += size
    return runs


def _sets(page: PageScene, taken: Collection[str]) -> dict[str, Any]:
    """Return where the rows of each set are, and which added ones are novel."""
    names = page.set_names
    sizes = [len(each.scene.points) for each in page.sets]
    starts = np.cumsum([0, *sizes[:-1]]).tolist()
    novel = [s.scene.novel + start for s, start in zip(page.sets, starts, strict=True)]
    column = None
    if len(names) > 1:
        codes = np.arange(len(names)).repeat(sizes)
        classes = Classes(names, codes, names, ordered=True)
        column = {"name": free_name("set", taken), **class_column(classes)}
    return {
        "sets": _runs(zip(names, sizes, strict=True)),
        "parts": _runs(page.numbered_parts()),
        "setColumn": column,
        "novel": packed_codes(np.concatenate(novel)),
    }


def _color_columns(page: PageScene) -> dict[str, Any]:
    """Return the columns that have colors, and the positions of those with a role."""
    first = page.sets[0]
    colorings = joined_colorings(page.sets)
    columns = []
    for title, coloring in colorings.items():
        order = first.scene.options.order if title == first.roles["first"] else "auto"
        column = color_column(coloring, order)
        own = next(each.columns[title] for each in page.sets if title in each.columns)
        source = (
            f"The values of the column \u201c{title}\u201d, which came with the data."
        )
        notes = list(map(str, own.notes))
        if own.comparable is not None:
            column["compared"] = compared_as(own.comparable, coloring)
        if own.computed is not None:
            source = (
                page.name_source if column.get("isGenerated") else own.computed.meaning
            )
            notes.insert(0, own.computed.meaning)
            column["ours"] = own.computed.name
        columns.append({"name": title, "notes": notes, "source": source, **column})
    titles = list(colorings)
    roles = {role: titles.index(title) for role, title in first.roles.items()}
    levels = []
    if "topics" in first.roles:  # each with the largest share of the rows that it suits
        n_topics = len(cast(Classes, colorings[first.roles["topics"]].target).classes)
        levels = [
            {"column": titles.index(title), "share": ZOOM_SLACK * n_topics / count}
            for count, title in first.levels.items()
        ]
    findings = _findings(page, titles)
    return {"columns": columns, "levels": levels, "findings": findings, "roles": roles}


def _findings(page: PageScene, titles: Sequence[str]) -> list[dict[str, Any]]:
    places: dict[Any, int] = {title: place for place, title in enumerate(titles)}
    return [
        {
            "kind": each.statement.kind,
            "text": each.statement.text,
            "explanation": each.statement.explanation,
            "rows": packed_codes(each.rows),
            "color": places.get(each.color),
            "leading": places.get(each.leading),
        }
        for each in page.findings
    ]


def _summary(page: PageScene) -> dict[str, Any]:
    """Return what the script needs to say what sets a selection apart."""
    terms = page.terms and {
        "vocabulary": packed_strings(page.terms.vocabulary),
        "counts": packed_codes(np.diff(page.terms.matrix.indptr)),
        "indices": packed_codes(page.terms.matrix.indices),
    }
    rules = {"nEffects": N_EFFECTS, "smallEffect": SMALL_EFFECT, **WORD_RULES}
    return {"terms": terms, "rules": rules, "missingInputs": page.missing_inputs()}


def _neighbors(page: PageScene, parts: Sequence[RowNeighbors | None]) -> dict[str, Any]:
    """Return the neighbors of each row, and what a reader must know of them."""
    found = [each for each in parts if each is not None]
    if len(found) < len(parts):
        note = "This page has none: the map was drawn without its input."
        if sum(len(each.scene.points) for each in page.sets) > MAX_DETAILED_ROWS:
            note = f"This page has none: it has over {MAX_DETAILED_ROWS:,} rows."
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


def _explained(statements: Sequence[Statement]) -> list[tuple[str, str]]:
    return [(each.text, each.explanation) for each in statements]


def _maps(page: PageScene) -> list[dict[str, Any]]:
    """Return each map that a reader can switch to. All have dots for the same rows."""
    if not page.maps:
        points = np.vstack([each.scene.points for each in page.sets])
        neighbors = _neighbors(page, [each.neighbors for each in page.sets])
        texts = {"name": "", "caption": page.caption, "about": _explained(page.about)}
        return [texts | _places(page, points) | neighbors]
    is_drawn = np.all([np.isfinite(each.points[:, :1]) for each in page.maps], axis=0)
    return [
        {"name": each.name, "caption": each.caption, "about": _explained(each.about)}
        | _places(page, np.where(is_drawn, each.points, np.nan))
        | _neighbors(page, [each.neighbors])
        for each in page.maps
    ]


def _map_id(manifest: dict[str, Any]) -> str:
    """Return a hash of all that an address refers to. A caption has a time in it."""
    places = [(each["x"], each["y"]) for each in manifest["maps"]]
    parts = [manifest[key] for key in ("texts", "sets", "columns", "findings")]
    return hashlib.sha256(json.dumps([places, parts]).encode()).hexdigest()[:10]


def make_manifest(page: PageScene, is_linked: bool) -> dict[str, Any]:
    """Return the page's data, ready for JSON. A widget's page ``is_linked`` to it."""
    taken = {title for each in page.sets for title in each.columns}
    links = _of_own_set(page, page.links)
    manifest = {
        "maps": _maps(page),
        "index": _index_column(page),
        "indexName": free_name("index", taken),
        "texts": _text_columns(page, taken),
        "links": links and packed_strings(links),
        "linkName": free_name("link", taken),
        "images": image_sheets(page.sets),
        "findingsNotes": page.findings_notes,
        "summary": _summary(page),
        "linkedSet": page.own if is_linked else None,
        **_sets(page, taken),
        **_color_columns(page),
    }
    return manifest | {"id": _map_id(manifest)}
