"""The study: a map, all that is known of its rows, and all that follows from both."""

import dataclasses
import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self, cast

import numpy as np

from .._neighbors import (
    EUCLIDEAN_METRICS,
    Metric,
    lacks_direction,
    make_space,
    true_distances,
)
from .._reducers import Chain, Vectorizer
from .._stats import (
    DRIFT_NEEDS_ROWS,
    MIN_GAP_ROWS,
    Agreement,
    label_agreement,
    measure_drift,
    measure_gaps,
)
from .._utils import (
    Array,
    ColumnLike,
    MatrixLike,
    Table,
    as_column,
    exact_array,
    feature_names,
    make_rng,
    sample_groups,
)
from ..metrics import DriftReport, GapReport
from .added import AddedMap
from .categories import as_indicators, category_rows
from .columns import DENSITY, Column, check_data, check_lengths, find_column
from .contents import Contents
from .features import (
    Features,
    column_spreads,
    explained_variance,
    numeric_columns,
    variance_note,
)
from .maps import Map, Regions
from .origin import Origin
from .results import Results
from .targets import Classes, Target, read_target
from .texts import is_raw_text, read_texts
from .words import StopWords, WordReader

TEXT_REGIONS = 30  # asked for where there are texts, so that an even blob has topics
ROWS_PER_TEXT_REGION = 25
ROWS_PER_DRIFT_REGION = 50
MEDOID_ROWS = 300  # of a group, among which the most typical one is sought
NO_CLASSES = (
    "Label agreement needs the classes of a fitted map: pass y, and "
    'y_type="categorical" if it looks continuous.'
)


class Reading(NamedTuple):
    """The options of a plot that change what is true of it, and not just its look."""

    components: Sequence[int] = (0, 1)
    n_regions: int | str = "auto"
    y_type: str = "auto"
    display_labels: Mapping | Sequence | None = None
    region_names: Mapping | Callable | None = None
    stop_words: StopWords = None


class Arrows(NamedTuple):
    """The ways that some features point on a linear map."""

    names: list[str]
    vectors: Array  # how far a row moves as each grows by one standard deviation


def key_of(target: Target) -> tuple | None:
    """Return a key that classes share only if each row has the same one."""
    if not isinstance(target, Classes):
        return None
    codes = np.ascontiguousarray(target.codes, dtype=np.intp)
    return len(target.classes), hashlib.blake2b(codes.data).digest()


@dataclass(frozen=True, eq=False)
class Study:
    """An immutable value, which computes each thing when it is first asked for.

    ``changed`` gives a new study. That shares the ``map`` if the change leaves it
    alone, and else its reference, so only what the change outdates is computed again.
    """

    map: Map
    y: ColumnLike | None = None
    given_texts: ColumnLike | None = None
    data: Table | None = None
    index: ColumnLike | None = None
    origin: Origin | None = None
    base: "Study | None" = None  # of the map that these rows were added to
    base_reading: Reading | None = None  # under which that map has its regions
    lead: "Study | None" = None  # of the same rows, whose regions this one shows
    genes: Features | None = None  # of an AnnData
    n_old: int | None = None  # if the rows are an old set and then a new one
    results: Results = field(default_factory=Results, init=False)

    def __getstate__(self) -> dict[str, Any]:
        # A vectorizer's analyzer may be a closure, which cannot be pickled.
        return {k: v for k, v in vars(self).items() if k != "vectorizer"}

    @property
    def n_samples(self) -> int:
        """The number of rows."""
        return self.map.n_samples

    @property
    def X(self) -> MatrixLike | None:
        """The reference, as it was given."""
        return self.map.reference.X

    @property
    def metric(self) -> Metric:
        """The metric of the reference."""
        return self.map.reference.metric

    def changed(self, name: str, value: Any) -> Self:
        """Return the study with another value for an input, named as on a Display."""
        if name in ("y", "texts", "data", "index"):
            field_name = "given_texts" if name == "texts" else name
            return dataclasses.replace(self, **{field_name: value})
        if name == "report":
            return dataclasses.replace(self, map=self.map.with_report(value))
        if name == "embedding":
            return dataclasses.replace(self, map=self.map.with_embedding(value))
        reference = self.map.reference
        if name == "X":
            reference = dataclasses.replace(reference, X=value, fitted_neighbors=None)
        else:
            search = dataclasses.replace(reference.search, metric=value)
            reference = dataclasses.replace(
                reference, search=search, fitted_neighbors=None
            )
        return dataclasses.replace(self, map=self.map.with_reference(reference))

    def over(self, base: "Study", reading: Reading) -> Self:
        """Return the study of these added rows, on another state of their map."""
        assert isinstance(self.map, AddedMap)
        return dataclasses.replace(
            self, map=self.map.over(base.map), base=base, base_reading=reading
        )

    def check(self) -> None:
        """Raise unless all that goes with the map has a line for each of its rows."""
        n = self.n_samples
        check_lengths(n, "the embedding", self.y, texts=self.texts, index=self.index)
        check_data(self.data, n, "the embedding")

    @cached_property
    def input_origin(self) -> Origin | None:
        """``origin``, unless the reference has been replaced since the fit."""
        origin = self.origin
        return origin if origin is not None and origin.made_input(self.X) else None

    @cached_property
    def chain(self) -> Chain | None:
        """The fitted steps, if they made this very map from this very reference."""
        origin = self.input_origin
        if origin is None or not origin.made_map(self.map.embedding):
            return None
        return origin.chain

    @property
    def given(self) -> Any:
        """``X`` as the user passed it, before any step of a Pipeline."""
        return self.X if self.input_origin is None else self.input_origin.given

    @cached_property
    def vectorizer(self) -> Vectorizer | None:
        """The Pipeline's reader of raw text, if it starts with one."""
        origin = self.input_origin
        return None if origin is None else origin.chain.vectorizer(origin.given)

    @cached_property
    def texts(self) -> list[str] | None:
        """The text of each row: as given, or else the raw text that was embedded."""
        if self.given_texts is not None:
            return read_texts(self.given_texts)
        if self.vectorizer is not None:
            return read_texts(self.vectorizer.texts)
        return read_texts(self.given) if is_raw_text(self.given) else None

    @cached_property
    def row_labels(self) -> Array | None:
        """``index`` as an array."""
        if self.index is None:
            return None
        return exact_array(as_column(self.index, "index", allows_lists=True))

    def target(self, reading: Reading) -> Target:
        """Return ``y`` as classes or as values."""
        return read_target(self.y, reading.y_type, reading.display_labels)

    @cached_property
    def features(self) -> Features | None:
        """The columns that the map is scored against."""
        matrix = self.map.matrix
        if matrix is None or self.metric == "precomputed":
            return None
        names = feature_names(self.X)
        is_named = names is not None
        if names is None and self.input_origin is not None:
            given_names = feature_names(self.given)
            names = self.input_origin.chain.reference_names(given_names)
            is_named = names is not None and (
                given_names is not None
                or not all(re.fullmatch(r"x\d+", name) for name in names)
            )
        return Features(matrix, names, is_named)

    @cached_property
    def tables(self) -> list[Features]:
        """The columns of the input as the user knows them, and ``data``; or genes."""
        if self.genes is not None:
            return [self.genes]
        own = self.features
        of_given = category_rows(self.given)
        if self.given is not self.X or own is None:
            is_distances = self.metric == "precomputed" and self.given is self.X
            numbers = None if is_distances else numeric_columns(self.given)
            own = numbers or (None if of_given else own)
        categories = as_indicators(category_rows(self.data, of_given), self.n_samples)
        tables = own, numeric_columns(self.data, own), categories
        return [table for table in tables if table]

    def column(self, key: Any, argument: str) -> Column:
        """Return the column that ``key`` names or is: of ``data``, ``X`` or a gene."""
        return find_column(
            key, self.data, self.given, self.n_samples, argument, self.genes
        )

    def reader(self, reading: Reading) -> WordReader:
        """Return what cuts the texts into words."""
        reader = WordReader()
        if self.vectorizer is not None and self.given_texts is None:
            reader = WordReader(self.vectorizer.analyzer)
            reader = reader.with_stop_words(self.vectorizer.stop_words)
        return reader.with_stop_words(reading.stop_words)

    def contents(self, reading: Reading) -> Contents:
        """Return all that the groups of these rows can be told by."""
        return Contents(
            self.texts, self.reader(reading), self.target(reading), self.tables
        )

    @cached_property
    def n_empty(self) -> int:
        """How many rows have no neighbors, for they are empty under the cosine."""
        X = self.map.matrix if self.metric == "cosine" else None
        return 0 if X is None else int(lacks_direction(X, self.metric).sum())

    @cached_property
    def variance_note(self) -> str | None:
        """What the caption says of columns that drown the others."""
        if self.features is None or self.metric not in (*EUCLIDEAN_METRICS, "cosine"):
            return None
        return variance_note(self.features)

    def _region_count(self, reading: Reading) -> int | str:
        if reading.n_regions == "auto" and self.n_old is not None:
            return min(TEXT_REGIONS, max(self.n_samples // ROWS_PER_DRIFT_REGION, 1))
        if reading.n_regions == "auto" and self.texts is not None:
            return min(TEXT_REGIONS, max(self.n_samples // ROWS_PER_TEXT_REGION, 1))
        return reading.n_regions

    def region_source(self, reading: Reading) -> tuple["Study", Reading] | None:
        """Return the study whose regions these rows take, if not their own."""
        if self.base is not None:
            own = self.base_reading or Reading()
            return self.base, own._replace(components=reading.components)
        return None if self.lead is None else (self.lead, reading)

    def borrowed(self, labels: Array, reading: Reading) -> Array:
        """Return for these rows what ``labels`` are for those of ``region_source``."""
        if isinstance(self.map, AddedMap):
            return self.map.of_nearest(labels, reading.components)
        return labels

    def has_regions(self, reading: Reading) -> bool:
        """Tell whether ``regions`` have been found."""
        if source := self.region_source(reading):
            return source[0].has_regions(source[1])
        return self.map.has_regions(reading.components, self._region_count(reading))

    def regions(self, reading: Reading) -> Regions:
        """Return the regions of the columns that are drawn."""
        if source := self.region_source(reading):
            labels = source[0].regions(source[1]).labels
            return Regions(self.borrowed(labels, reading), None)
        count = self._region_count(reading)
        return self.map.regions(reading.components, count, self.column_names)

    @property
    def column_names(self) -> Sequence[str] | None:
        """The names of the columns of the reference, if they have any."""
        return None if self.features is None else self.features.names

    def gaps(self, groups: Classes, reading: Reading) -> GapReport:
        """Return the verdicts on some groups; for our own, those of their tree."""
        if self.base is not None:
            raise ValueError("edges are of the fitted rows: ask their map for them.")
        self.map.matrix_for("edges")
        if groups.is_generated and self.lead is None:
            graph = self.map.graph
            clusters = self.map.tree(reading.components).clusters
            where = frozenset(reading.components)
        else:
            graph = self.map.reference.graph
            clusters = where = None
        return self.results.once(
            ("gaps", where, key_of(groups), tuple(groups.classes)),
            lambda: GapReport(
                **measure_gaps(
                    graph, groups.classes, groups.labels, self.column_names, clusters
                )
            ),
        )

    def cluster_labels(self, reading: Reading) -> Array:
        """Return the cluster of each row, or raise if the gaps cannot be judged."""
        if self.base is not None and (source := self.region_source(reading)):
            return self.borrowed(source[0].cluster_labels(source[1]), reading)
        self.map.matrix_for("A check of clusters")
        clusters = self.map.tree(reading.components).clusters
        if self.lead is None:
            self.regions(reading)  # which a frame and ``region_report_`` then have
        if clusters is None:
            raise ValueError(
                f"With fewer than {MIN_GAP_ROWS} distinct rows there are too few "
                'rows to judge which gaps are real. Use "region".'
            )
        return clusters.sure

    def drift(self) -> DriftReport:
        """Return the test of the old rows against the new ones."""
        self.map.matrix_for("Drift")
        if self.metric == "precomputed":
            raise ValueError(DRIFT_NEEDS_ROWS)
        graph, n_old = self.map.reference.graph, cast(int, self.n_old)
        return self.map.results.once(
            ("drift", n_old), lambda: DriftReport(**measure_drift(graph, n_old))
        )

    def density(self) -> Array:
        """Return how dense the input is at each row; 1 is usual."""
        if self.base is not None:
            raise ValueError(
                "input_density is of the fitted rows: ask their map for it."
            )
        self.map.matrix_for(DENSITY)
        return self.map.reference.density

    def has_agreement(self, target: Target) -> bool:
        """Tell whether ``agreement`` has been computed."""
        return ("agreement", key_of(target)) in self.results

    def agreement(self, target: Target) -> Agreement:
        """Return what each row's neighbors say of its class."""
        if self.base is not None or not isinstance(target, Classes):
            raise ValueError(NO_CLASSES)
        self.map.matrix_for("Label agreement")
        return self.results.once(
            ("agreement", key_of(target)),
            lambda: label_agreement(self.map.reference.graph, target.labels),
        )

    def variance_ratios(self, components: Sequence[int]) -> Array | None:
        """Return each component's share of the reference's variance, if known."""
        chain = self.chain
        ratios = None if chain is None else chain.variance_ratios()
        if chain is None or ratios is None or len(ratios) <= max(components):
            return None
        if not chain.has_ratios_of_other_rows:
            return ratios[list(components)]
        if self.features is None:
            return None
        matrix = self.features.matrix
        return self.results.once(
            ("variance", tuple(components)),
            lambda: explained_variance(matrix, self.map.points(components)),
        )

    def arrows(self, components: Sequence[int], count: int) -> Arrows:
        """Return the ``count`` features that move a row farthest in these columns."""
        chain = self.chain
        features = self.features
        if chain is None or features is None:
            raise ValueError(
                "loadings needs the fitted reducer and its input columns: make the "
                "map with from_estimator, and leave its embedding and X as they are."
            )
        shifts = self.results.once(
            ("shifts",),
            lambda: chain.shifts(features.matrix, column_spreads(features.matrix)[1]),
        )[:, list(components)]
        lengths = np.linalg.norm(shifts, axis=1)
        longest = np.argsort(-lengths, kind="stable")[:count]
        longest = longest[lengths[longest] > 0]
        return Arrows([features.name(column) for column in longest], shifts[longest])

    def typical_rows(self, groups: Array, reading: Reading) -> dict[int, int]:
        """Return the row of each group that is nearest to its others in the input."""
        X = self.map.matrix
        metric = self.metric
        if X is None or (self.base and metric == "precomputed"):
            X = np.nan_to_num(self.map.points(reading.components))
            metric = "euclidean"
        rng = make_rng(self.map.reference.search.seed)
        rows = sample_groups(groups, MEDOID_ROWS, rng)
        rows = rows[np.argsort(groups[rows], kind="stable")]
        space = make_space(X, rows, metric)
        typical = {}
        for group in np.unique(groups[rows]).tolist():
            own = np.flatnonzero(groups[rows] == group)
            distances = space.block(own, slice(own[0], own[-1] + 1))
            total = true_distances(distances, metric).sum(axis=1)
            typical[group] = int(rows[own[total.argmin()]])
        return typical
