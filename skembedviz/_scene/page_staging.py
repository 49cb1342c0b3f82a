"""From studies to the scene of a web page."""

import re
from collections.abc import Sequence

from .._analysis import (
    Study,
    read_texts,
)
from .._utils import (
    ColumnLike,
    check_same_length,
    column_names,
)
from .captions import region_lines
from .choosing import finer_levels
from .explanations import (
    explain_caption,
    explain_dots,
    name_source,
)
from .page import (
    MAX_DETAILED_ROWS,
    MAX_PAGE_CELLS,
    MAX_PAGE_CHARACTERS,
    MAX_PAGE_ROWS,
    PageScene,
    set_names,
)
from .page_columns import row_set
from .scene import Scene
from .staging import rows_scene
from .view import View


def check_page_rows(n_rows: int, has_images: bool, advice: str) -> None:
    """Refuse more rows than a page takes."""
    most = MAX_DETAILED_ROWS if has_images else MAX_PAGE_ROWS
    if n_rows > most:
        kind = " with images" if has_images else ""
        raise ValueError(
            f"A page takes at most {most:,} rows{kind}; this map has {n_rows:,}. "
            f"{advice}"
        )


def check_page(views: Sequence[View]) -> None:
    """Refuse, before any work, a map and added rows that a page could not hold."""
    if len(views[0].options.components) == 3:
        raise ValueError(
            "A page shows two components: call plot(components=(0, 1)) first."
        )
    studies = [view.study for view in views]
    has_images = any(view.images is not None for view in views)
    n = sum(study.n_samples for study in studies)
    most = MAX_DETAILED_ROWS if has_images else MAX_PAGE_ROWS
    check_page_rows(
        n,
        has_images,
        f"Subsample it: rows = np.random.default_rng(0).choice({n}, {most}, "
        "replace=False), then EmbeddingDisplay(embedding[rows], y=y[rows])"
        ".save_html(path).",
    )
    n_columns = len(
        {name for study in studies for name in column_names(study.data) or []}
    )
    if n * n_columns > MAX_PAGE_CELLS:
        raise ValueError(
            f"A page takes at most {MAX_PAGE_CELLS:,} cells of data; this map has "
            f"{n:,} rows of {n_columns:,} columns. Pass fewer columns."
        )
    for study in studies:
        _check_length(study.texts, "texts")


def _check_length(strings: list[str] | None, name: str) -> None:
    if (total := sum(map(len, strings or ()))) > MAX_PAGE_CHARACTERS:
        raise ValueError(
            f"A page takes at most {MAX_PAGE_CHARACTERS:,} characters of {name}; these "
            f"have {total:,}. Shorten them."
        )


def read_strings(
    given: ColumnLike | None, name: str, n_samples: int
) -> list[str] | None:
    """Return one string for each row, if any were given."""
    if given is None:
        return None
    strings = read_texts(given, name)
    check_same_length(n_samples, "the embedding", **{name: len(strings)})
    _check_length(strings, name)
    return strings


def read_links(given: ColumnLike | None, n_samples: int) -> list[str] | None:
    """Return one web address for each row, empty where it has none."""
    links = read_strings(given, "links", n_samples)
    for row, link in enumerate(links or ()):
        if link and not re.match(r"(?i)https?://[^\s/]", link):
            raise ValueError(
                f"links must be http or https addresses; row {row} has {link!r:.60}."
            )
    return links


def _caption(study: Study, scene: Scene) -> list[str]:
    """Return the lines of a caption that hold whichever colors a reader chooses."""
    lines = [line for line in scene.caption if line not in scene.color_notes]
    if study.has_regions(scene.options.reading):
        lines += region_lines(study, scene.options.reading)
    return lines


def page_scene(
    views: Sequence[View],
    hover_text: list[str] | None = None,
    links: list[str] | None = None,
    own: int = 0,
) -> PageScene:
    """Return the page of a map and its added rows. The strings are of one of them."""
    # A page draws no edges, and leaves highlighting to its reader.
    plain = {"edges": False, "highlight": None}
    views = [v._replace(options=v.options.updated(**plain)) for v in views]
    scenes = [rows_scene(views[0])]
    scenes += [rows_scene(view, scenes[0]) for view in views[1:]]
    is_small = sum(view.study.n_samples for view in views) <= MAX_DETAILED_ROWS
    sets = []
    captions = []
    about = [explain_dots(scenes)]
    for view, scene, name in zip(views, scenes, set_names(scenes), strict=True):
        sets.append(rows := row_set(view.study, scene, is_small))
        lines = _caption(view.study, scene)
        for notes in rows.notes.values():
            notes[:] = [note for note in notes if note not in lines]
        prefix = "" if scene.base is None else f"{name}: "
        captions += [prefix + " · ".join(lines)] if lines else []
        about += explain_caption(lines, prefix)
    levels = {}
    if is_small and "topics" in sets[0].roles:
        levels = finer_levels(views[0].study, views[0].options)
    return PageScene(
        sets=sets,
        caption=" — ".join(captions),
        about=about,
        name_source=name_source(views[0].study, scenes[0]),
        finer={count: find() for count, find in levels.items()},
        is_robust=views[own].options.limits == "robust",
        hover_text=hover_text,
        links=links,
        own=own,
    )
