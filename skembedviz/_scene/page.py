"""What a web page shows: a map and the rows added to it, and what it explains."""

import dataclasses
import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, cast

from .._analysis import (
    Classes,
    DriftStudy,
    Findings,
    RowNeighbors,
    Statement,
    Study,
    Terms,
    findings_of,
    read_texts,
    region_statements,
)
from .._utils import Array, ColumnLike, check_same_length, column_names, format_count
from .captions import one_line
from .map_scene import map_scene
from .page_columns import PageTitles, RowSet, row_set
from .page_findings import PageFinding, page_findings
from .scene import Scene, View

MAX_PAGE_ROWS = 2_000_000
MAX_DETAILED_ROWS = 100_000  # with images; and with neighbors, terms and findings
MAX_PAGE_CELLS = 20_000_000  # of ``data``
MAX_PAGE_CHARACTERS = 100_000_000

FindingsChoice: TypeAlias = Findings | Literal["auto"] | None


class OtherMap(NamedTuple):
    """One of several maps of the same rows, which a reader switches between."""

    name: str
    points: Array
    caption: str
    about: list[Statement]
    neighbors: RowNeighbors | None


class PageScene(NamedTuple):
    """The map first, then each set that was added; and what the user gave for one."""

    sets: list[RowSet]
    caption: str
    about: list[Statement]
    name_source: str  # where the names of regions and clusters come from
    findings: list[PageFinding]
    findings_notes: list[str]  # on what was not found, or not sought
    terms: Terms | None  # of all rows, by which the page finds telling words
    is_robust: bool
    hover_text: list[str] | None
    links: list[str] | None
    own: int  # the position of the set that those two are of
    maps: Sequence[OtherMap] = ()

    @property
    def set_names(self) -> list[str]:
        """What each set is called."""
        return set_names([each.scene for each in self.sets])

    def numbered_parts(self) -> list[tuple[str, int]]:
        """Return the name and the size of each run of rows that counts from 0."""
        first = self.sets[0].study
        parts = [("", first.n_samples)]
        if isinstance(first, DriftStudy):
            parts = [("old", first.n_old), ("new", first.n_samples - first.n_old)]
        added = zip(self.set_names[1:], self.sets[1:], strict=True)
        return parts + [(name, each.study.n_samples) for name, each in added]

    def missing_inputs(self) -> str | None:
        """Say which of the columns that the map was made from are not on the page."""
        study, titles = self.sets[0].study, self.sets[0].columns
        names = [str(name) for name in study.input_columns]
        if study.vectorizer is not None or (names and set(names) <= set(titles)):
            return None
        if names and not set(names).isdisjoint(titles):
            count = len(set(names) - set(titles))
            return f"{count:,} of the columns that the map was made from"
        return "the columns that the map was made from"


def set_names(scenes: Sequence[Scene]) -> list[str]:
    """Return a different name for the map and for each set of added rows."""
    names = ["map"]
    for scene in scenes[1:]:
        name = scene.title or "added"
        names.append(f"{name} (set {len(names)})" if name in names else name)
    return names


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
        {
            name
            for study in studies
            for name in column_names(study.annotations.data) or []
        }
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


def check_findings(findings: Any, n_samples: int) -> None:
    """Raise unless these are findings of so many rows, "auto" or None."""
    if isinstance(findings, Findings):
        last = [each.rows.max(initial=0) for each in findings if each.rows is not None]
        if max(last, default=0) >= n_samples:
            raise ValueError("findings belong to another map, with more rows.")
    elif findings is not None and not (
        isinstance(findings, str) and findings == "auto"
    ):
        raise TypeError(
            'findings must be "auto", None, or what findings() returned; got '
            f"{findings!r:.60}."
        )


def _all_terms(studies: Sequence[Study]) -> Terms | None:
    """Return the terms that several rows have, over all sets; None without texts."""
    with_texts = [study for study in studies if study.texts is not None]
    if len(studies) == 1 or not with_texts:
        return with_texts[0].terms().repeated() if with_texts else None
    texts = [text for s in studies for text in s.texts or [""] * s.n_samples]
    return with_texts[0].tokenizer().terms(texts).repeated()


def _dots_statement(scenes: Sequence[Scene]) -> Statement:
    """Say how many dots there are, and what a dot and nearness mean."""
    first = scenes[0]
    noun = "image" if first.images else "row" if first.texts is None else "text"
    count = format_count(sum(len(scene.drawn_rows()) for scene in scenes), noun)
    nearness = (
        f"Dots that lie close are meant to be {noun}s that are alike in the data, "
        'or "the input".'
    )
    if first.report is None:
        nearness += " That was not checked for this map."
    axes = "The axes have no units, and long distances may mislead."
    if first.axis_labels is not None:
        axes = "Across is {}, and up is {}.".format(*first.axis_labels)
    return Statement("dots", count, f"Each dot is one {noun}. {nearness} {axes}")


def _our_names(study: Study, scene: Scene) -> str:
    if study.texts is not None:
        return (
            "Words that are far more common in that part of the map than elsewhere. "
            "They were found by counting, and not every text there has them. Zoom in "
            "for finer ones."
        )
    grounds = []
    if isinstance(scene.target, Classes):
        grounds.append("the labels that most of its rows have")
    if any(table.is_named for table in study.tables):
        grounds.append("the columns in which it differs most from the rest")
    if not grounds:
        return "The parts of the map are only numbered, from the largest."
    return f"Each part of the map is named by {', or else by '.join(grounds)}."


def _name_source(study: Study, scene: Scene) -> str:
    """Say where the names of regions and clusters come from."""
    ours = _our_names(study, scene)
    if scene.options.region_names:
        return f"The author of this map gave names to regions. As for any other: {ours}"
    return ours


def _caption(study: Study, scene: Scene) -> list[Statement]:
    """Return the part of a caption that holds whichever colors a reader chooses."""
    statements = [each for each in scene.caption if each not in scene.color_notes]
    return statements + (region_statements(study) if study.has_regions() else [])


def page_scene(
    views: Sequence[View],
    hover_text: list[str] | None = None,
    links: list[str] | None = None,
    own: int = 0,
    findings: FindingsChoice = "auto",
) -> PageScene:
    """Return the page of a map and its added rows. What is given is of set ``own``."""
    # A page draws no edges, and leaves highlighting to its reader.
    plain = {"edges": False, "highlight": None}
    views = [v._replace(options=v.options.updated(**plain)) for v in views]
    studies = [view.study for view in views]
    scenes = [map_scene(views[0])]
    scenes += [map_scene(view, scenes[0]) for view in views[1:]]
    is_small = sum(study.n_samples for study in studies) <= MAX_DETAILED_ROWS
    titles = PageTitles(studies, scenes)
    # Before the columns, of which a large page has those that are at hand.
    found = [findings if i == own else None for i in range(len(studies))]
    is_auto = isinstance(findings, str)
    if is_auto:
        found = [findings_of(study) if is_small else None for study in studies]
    prefixes = ["", *(f"{name}: " for name in set_names(scenes)[1:])]
    sets, captions = [], []
    about = [_dots_statement(scenes)]
    for study, scene, prefix in zip(studies, scenes, prefixes, strict=True):
        sets.append(rows := row_set(study, scene, titles, is_small))
        statements = _caption(study, scene)
        rows.drop_notes({statement.kind for statement in statements})
        captions += [prefix + one_line(statements)] if statements else []
        about += [dataclasses.replace(s, text=prefix + s.text) for s in statements]
    shown, notes = page_findings(sets, cast(list[Findings | None], found), prefixes)
    if is_auto and not is_small and studies[0].X is not None:
        notes = [f"Not checked, because the page has over {MAX_DETAILED_ROWS:,} rows."]
    return PageScene(
        sets=sets,
        caption=" — ".join(captions),
        about=about,
        name_source=_name_source(studies[0], scenes[0]),
        findings=shown,
        findings_notes=notes,
        terms=_all_terms(studies) if is_small else None,
        is_robust=views[own].options.limits == "robust",
        hover_text=hover_text,
        links=links,
        own=own,
    )
