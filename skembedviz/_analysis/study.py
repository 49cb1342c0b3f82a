"""The study: a map, all that is known of its rows, and all that follows from both."""

import dataclasses
import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, NamedTuple, Self, TypeVar, cast

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from .._neighbors import (
    EUCLIDEAN_METRICS,
    Metric,
    lacks_direction,
    make_space,
    true_distances,
)
from .._reducers import Chain, Vectorizer
from .._stats import (
    MIN_GAP_ROWS,
    Agreement,
    LabelQuality,
    are_copies_chance,
    label_agreement,
    label_quality,
    measure_gaps,
)
from .._utils import (
    Array,
    ColumnLike,
    Matrix,
    MatrixLike,
    are_equal,
    as_column,
    check_matrix,
    column_names,
    dense,
    exact_array,
    feature_names,
    format_count,
    make_rng,
    sample_groups,
    stays_on_disk,
)
from ..metrics import GapReport, QualityReport
from .annotations import Annotations, check_data, check_lengths
from .cache import ByIdentity, Cache
from .features import (
    Features,
    category_rows,
    column_spreads,
    dominance_statements,
    explained_variance,
    numeric_columns,
    projected_variance,
)
from .maps import Map, Regions
from .names import Descriptors
from .statements import (
    Statement,
    left_out_statement,
    scored_columns_statement,
    searched_rows_statement,
)
from .targets import Classes, Target, read_target
from .terms import StopWords, Terms, Tokenizer
from .texts import (
    excerpt,
    first_equal_texts,
    is_raw_text,
    read_texts,
)

ONE_BLOB = 0.8  # share of the rows in one region, past which the map shows no topics
BLOB_TOPICS = 30  # into which it is then cut
ROWS_PER_BLOB_TOPIC = 25
MAX_NAMED_REGIONS = 40  # past which a figure of topics names their parents
MEDOID_ROWS = 300  # of a group, among which the most typical one is sought
N_CHECKED_POINTS = 1000

T = TypeVar("T")
StudyT = TypeVar("StudyT", bound="Study")


class Settings(NamedTuple):
    """The options of a plot that change what is true of it, and not just its look."""

    components: Sequence[int] = (0, 1)
    n_regions: int | str = "auto"
    y_type: str = "auto"
    display_labels: Mapping | Sequence | None = None
    region_names: Mapping | Callable | None = None
    stop_words: StopWords = None

    @property
    def words_key(self) -> Hashable:
        """A key for ``stop_words``, which may be a function."""
        words = self.stop_words
        return ByIdentity(words) if callable(words) else frozenset(words or ())


class Arrows(NamedTuple):
    """The ways that some features point on a linear map."""

    names: list[str]
    vectors: Array  # how far a row moves as each grows by one standard deviation


def sample_points(embedding: MatrixLike) -> Array:
    """Return a copy of enough rows to tell if a map has been moved or replaced."""
    matrix = dense(check_matrix(embedding, "embedding", finite=False))
    return matrix[:: len(matrix) // N_CHECKED_POINTS + 1].copy()


class Fit(NamedTuple):
    """The fitted steps, what they were given, and what they made of it."""

    chain: Chain
    raw_X: Any  # X as the user passed it
    reference: MatrixLike
    reference_name: str | None  # None when the reference is ``raw_X`` itself
    points: Array  # some of the map, as the steps made it
    # The steps as they were at the fit, for their parameters can be set afterward.
    steps: Sequence[Statement]
    is_of_these_rows: bool  # whether the last step was fitted here, on these rows

    def made_input(self, X: MatrixLike | None) -> bool:
        """Tell whether ``X`` is the reference, or at least no other one."""
        if X is None or X is self.reference:
            return True
        try:
            own = check_matrix(self.reference, "X", finite=False)
            return are_equal(own, check_matrix(X, "X", finite=False))
        except (ValueError, TypeError):
            return False

    def made_map(self, embedding: MatrixLike) -> bool:
        """Tell whether ``embedding`` is where the steps put the rows."""
        return are_equal(self.points, sample_points(embedding))


def cached(compute: Callable[[StudyT], T]) -> Callable[[StudyT], T]:
    """Keep a result that depends on no settings, for all settings of one study."""

    @wraps(compute)
    def read(study: StudyT) -> T:
        return study.cache.once((compute.__name__,), lambda: compute(study))

    return read


def _holds_the_same(first: ColumnLike, second: ColumnLike) -> bool:
    """Tell whether two columns read alike, row by row."""
    if first is second:
        return True
    a, b = (exact_array(as_column(c, allows_lists=True)) for c in (first, second))
    return a.shape == b.shape and (a is b or read_texts(a) == read_texts(b))


@dataclass(frozen=True, eq=False)
class Study:
    """An immutable value, which computes each thing when it is first asked for.

    A change gives a new study. That shares the ``map`` if the change leaves it alone,
    and else its reference, so only what the change outdates is computed again.
    Subclasses are for rows that were added to a map, for two sets of rows, and for a
    panel that shows another's regions.
    """

    map: Map
    annotations: Annotations = field(default_factory=Annotations)
    fit: Fit | None = None
    settings: Settings = field(default_factory=Settings)
    cache: Cache = field(default_factory=Cache)

    def with_settings(self, settings: Settings) -> Self:
        """Return this study under other settings, with all that it has computed."""
        return dataclasses.replace(self, settings=settings)

    def with_map(self, map: Map) -> Self:
        """Return the study of the same rows on another map."""
        return dataclasses.replace(self, map=map, cache=Cache())

    def with_annotations(self, **changes: Any) -> Self:
        """Return the study with other labels, texts, data or index."""
        annotations = dataclasses.replace(self.annotations, **changes)
        return dataclasses.replace(self, annotations=annotations, cache=Cache())

    def as_kind(self, kind: type[StudyT], **fields: Any) -> StudyT:
        """Return the same map and rows as a study of another class."""
        return kind(self.map, self.annotations, self.fit, self.settings, **fields)

    # The inputs

    @property
    def n_samples(self) -> int:
        """The number of rows."""
        return self.map.n_samples

    @property
    def X(self) -> MatrixLike | None:
        """The reference, as it was given."""
        return self.map.reference.X

    @property
    def raw_X(self) -> Any:
        """``X`` as the user passed it, before any step of a Pipeline."""
        return self.X if self.fit_of_input is None else self.fit_of_input.raw_X

    @property
    def metric(self) -> Metric:
        """The metric of the reference."""
        return self.map.reference.metric

    @property
    def components(self) -> Sequence[int]:
        """The columns of the embedding that are shown."""
        return self.settings.components

    @property
    def fitted(self) -> "Study":
        """The study of the rows that the map was made from."""
        return self

    @property
    def comparable_rows(self) -> Matrix | None:
        """The input, if the distances among these rows can be had from it."""
        return self.map.matrix

    def check(self) -> None:
        """Raise unless all that goes with the map has a line for each of its rows."""
        given, n, of = self.annotations, self.n_samples, "the embedding"
        # As ``Annotations.check``, but on the texts that have been read already.
        check_lengths(n, of, given.y, texts=self.texts, index=given.index)
        check_data(given.data, n, of)

    @property
    @cached
    def fit_of_input(self) -> Fit | None:
        """``fit``, unless the reference has been replaced since."""
        return self.fit if self.fit and self.fit.made_input(self.X) else None

    @property
    @cached
    def chain(self) -> Chain | None:
        """The fitted steps, if they made this very map from this very reference."""
        fit = self.fit_of_input
        return fit.chain if fit and fit.made_map(self.map.embedding) else None

    @property
    def vectorizer(self) -> Vectorizer | None:
        """The Pipeline's reader of raw text, if it starts with one."""
        # Not cached: its analyzer may be a closure, which cannot be pickled.
        fit = self.fit_of_input
        return None if fit is None else fit.chain.vectorizer(fit.raw_X)

    @property
    @cached
    def texts(self) -> list[str] | None:
        """The text of each row: as given, or else the raw text that was embedded."""
        if self.annotations.texts is not None:
            return read_texts(self.annotations.texts)
        if vectorizer := self.vectorizer:
            return read_texts(vectorizer.texts)
        return read_texts(self.raw_X) if is_raw_text(self.raw_X) else None

    @property
    @cached
    def row_labels(self) -> Array | None:
        """The index as an array."""
        index = self.annotations.index
        if index is None:
            return None
        return exact_array(as_column(index, "index", allows_lists=True))

    @cached_property
    def target(self) -> Target:
        """``y`` as classes or as values."""
        settings = self.settings
        return read_target(self.annotations.y, settings.y_type, settings.display_labels)

    def is_users_column(self, name: Hashable, values: ColumnLike | None) -> bool:
        """Tell whether the user's column of this name holds these very values."""
        column = self.annotations.named_column(name, self.raw_X)
        if values is None or column is None:
            return False
        return _holds_the_same(column.values, values)

    @property
    @cached
    def y_column(self) -> Hashable | None:
        """The name of the column of ``data`` that ``y`` is, if it is one."""
        y, data = self.annotations.y, self.annotations.data
        names = column_names(data) or []
        if isinstance(data, Mapping):
            names = [name for name in names if data[name] is y]
        else:
            names = [name for name in names if name == getattr(y, "name", None)]
        return next((name for name in names if self.is_users_column(name, y)), None)

    @property
    @cached
    def taken_names(self) -> frozenset[Hashable]:
        """The names of the user's columns, which none of ours can have.

        A column "y" that holds the labels is no rival to our "y", nor "text" to ours.
        """
        names = set(self.annotations.column_names(self.raw_X))
        given = {"y": self.annotations.y, "text": self.annotations.texts}
        same = {n for n in names & given.keys() if self.is_users_column(n, given[n])}
        return frozenset(names - same)

    @property
    @cached
    def features(self) -> Features | None:
        """The columns that the map is scored against."""
        matrix = self.map.matrix
        if matrix is None or self.metric == "precomputed":
            return None
        names = feature_names(self.X)
        is_named = names is not None
        if names is None and self.fit_of_input is not None:
            given_names = feature_names(self.raw_X)
            names = self.fit_of_input.chain.reference_names(given_names)
            # A vocabulary that was fitted again, on more texts, has other words.
            if names is not None and len(names) != matrix.shape[1]:
                names = None
            is_named = names is not None and (
                given_names is not None
                or not all(re.fullmatch(r"x\d+", name) for name in names)
            )
        return Features(matrix, names, is_named)

    @property
    def feature_names(self) -> Sequence[str] | None:
        """The names of the columns of the reference, if they have any."""
        return None if self.features is None else self.features.names

    @property
    @cached
    def tables(self) -> list[Features]:
        """The columns that describe groups, as the user knows them."""
        numbers, raw = self.features, self.raw_X
        categories = category_rows(raw)
        if raw is not self.X or numbers is None:
            is_distances = self.metric == "precomputed" and raw is self.X
            of_raw = None if is_distances else numeric_columns(raw)
            numbers = of_raw or (None if categories else numbers)
        given = dataclasses.replace(self.annotations, data=self.describing_data)
        return given.tables(numbers, categories, self.n_samples)

    @property
    def describing_data(self) -> Any:
        """The columns of ``data`` that may describe groups."""
        return self.annotations.data

    def tokenizer(self) -> Tokenizer:
        """Return what cuts the texts into words."""
        tokenizer = Tokenizer()
        if self.annotations.texts is None and (vectorizer := self.vectorizer):
            tokenizer = Tokenizer(vectorizer.analyzer)
            # Our own rules have their own English ones, which keep "top up" whole.
            own = ENGLISH_STOP_WORDS if vectorizer.analyzer is None else frozenset()
            tokenizer = tokenizer.with_stop_words(vectorizer.stop_words - own)
        return tokenizer.with_stop_words(self.settings.stop_words)

    def terms(self) -> Terms:
        """Return the terms of all texts."""
        return self.cache.once(
            ("terms", self.settings.words_key),
            lambda: self.tokenizer().terms(self.texts or ()),
        )

    def descriptors(self) -> Descriptors:
        """Return all that can describe the groups of these rows."""
        return Descriptors(
            self.texts, self.tokenizer(), self.target, self.tables, self.terms
        )

    @property
    def has_topics(self) -> bool:
        """Whether the map is told by its texts, for want of labels."""
        given = self.annotations
        return given.texts is not None and given.y is None and self.fitted is self

    @property
    def default_column(self) -> str:
        """The name of our column that colors the map, unless another is asked for."""
        return self.named_level if self.has_topics else "y"

    # The map and its scores

    def points(self) -> Array:
        """Return the coordinates, with NaN throughout each row that is left out."""
        return self.map.points(self.components)

    @property
    def report(self) -> QualityReport | None:
        """The scores of the components that are shown."""
        return self.map.report(self.components)

    @property
    def chance_recall(self) -> float:
        """The recall of a random map; NaN without scores."""
        if (report := self.report) is None:
            return np.nan
        # A stored report may lack it, and is not one of added rows.
        n_others = (report.n_searched or report.n_samples) - 1
        return report.chance_recall or report.n_neighbors / n_others

    @property
    def reference_name(self) -> str | None:
        """What the map is scored against; None if that is plainly ``X`` itself."""
        fit = self.fit_of_input
        return (fit and fit.reference_name) or self.map.reference.name

    @property
    @cached
    def input_columns(self) -> frozenset[Hashable]:
        """The names of the columns of ``X`` that the map was made from."""
        unread = self.chain.unread_columns() if self.chain else set()
        names = column_names(self.raw_X) or []
        return frozenset(name for name in names if str(name) not in unread)

    @cached
    def supervision_statements(self) -> list[Statement]:
        """State that labels shaped the map, if they did."""
        steps = self.chain.supervised_steps() if self.chain else []
        name = getattr(self.annotations.y, "name", None)
        if steps:
            means = " and ".join(steps)
            cause = f"{means} {'was' if len(steps) == 1 else 'were'} fitted with labels"
        elif (
            name in self.input_columns
            and self.chain is not None
            and self.is_users_column(name, self.annotations.y)
        ):
            means = f"the column {excerpt(str(name), 24, 1)} of X"
            cause = f"the labels are {means}"
        else:
            return []
        return [
            Statement(
                "supervised",
                f"supervised: the labels shaped the map, through {means}",
                "Such a map can part the classes even of pure noise. That they lie "
                "apart here is no evidence that they differ.",
                {
                    "steps": steps,
                    "column": None if steps else str(name),
                    "cause": cause,
                },
            )
        ]

    def reference_statements(self) -> list[Statement]:
        """State what the map is scored against, unless that is plainly ``X`` itself."""
        name = self.reference_name
        parts, explanations = [], []
        if self.metric == "cosine":
            parts.append("by cosine")
            explanations.append(
                "Rows count as alike by the proportions of their numbers, whatever "
                "their size."
            )
        if name:
            parts.append(f"against {name}")
            explanations.append(
                "Likeness was measured on those numbers, which are not the raw data."
            )
        if not parts:
            return []
        text = " ".join(["scored", *parts])
        values = {"reference": name, "by_cosine": self.metric == "cosine"}
        return [Statement("reference", text, " ".join(explanations), values)]

    @cached
    def input_statements(self) -> list[Statement]:
        """State what in the input makes its distances mislead."""
        X = None if stays_on_disk(self.X) else self.map.matrix
        if X is None:
            return []
        statements = []
        if len(rows := np.flatnonzero(lacks_direction(X, self.metric))):
            statements.append(
                Statement(
                    "empty_rows",
                    format_count(len(rows), "empty row"),
                    "They hold nothing to compare, so their places mean nothing.",
                    {"n_rows": len(rows)},
                    rows,
                )
            )
        goes_by_variance = self.metric in (*EUCLIDEAN_METRICS, "cosine")
        if self.fitted is self and self.features is not None and goes_by_variance:
            statements += dominance_statements(self.features)
        return statements

    def scope_statements(self) -> list[Statement]:
        """State which rows and columns the scores are of, and against what."""
        statements, report = [], self.report
        if report is not None:
            if self.map.scores_other_columns(self.components):
                n_columns = np.shape(self.map.embedding)[1]
                statements.append(scored_columns_statement(report, n_columns))
            statements += self.reference_statements()
            if report.n_searched is not None:
                statements.append(searched_rows_statement(report.n_searched))
            statements += self.input_statements()
        if self.fitted is self:  # the labels of added rows shape nothing
            statements += self.supervision_statements()
        if len(self.map.drawn_rows) < self.n_samples:
            rows = np.setdiff1d(np.arange(self.n_samples), self.map.drawn_rows)
            statements.append(left_out_statement(rows))
        return statements

    def change_statements(self) -> list[Statement]:
        """State how these rows differ from others. One set alone has no others."""
        return []

    def change_methods(self) -> list[Statement]:
        """State, for a paper, how ``change_statements`` were measured."""
        return []

    def novel_rows(self) -> Array:
        """Return the positions of the rows that are unlike any fitted row."""
        return np.zeros(0, dtype=np.intp)

    def variance_ratios(self) -> Array | None:
        """Return each component's share of the reference's variance, if known."""
        chain, components = self.chain, self.components
        ratios = None if chain is None else chain.variance_ratios()
        if chain is None or ratios is None or len(ratios) <= max(components):
            return None
        scales = chain.projection_scales()
        if scales is not None and cast(Fit, self.fit).is_of_these_rows:
            return ratios[list(components)]
        # Its own shares are of other rows, of other columns, or between classes.
        if stays_on_disk(self.X) or self.features is None or self.n_samples < 2:
            return None
        matrix = self.features.matrix

        def measure() -> Array:
            if scales is None:
                return explained_variance(matrix, self.points())
            return projected_variance(matrix, self.points() * scales[list(components)])

        return self.cache.once(("variance", tuple(components)), measure)

    def axis_labels(self) -> list[str] | None:
        """Return the label of each axis, if the variance that it explains is known."""
        if (ratios := self.variance_ratios()) is None:
            return None
        return [
            f"Component {i + 1} ({ratio:.1%} of variance)"
            for i, ratio in zip(self.components, ratios, strict=True)
        ]

    def arrows(self, count: int) -> Arrows:
        """Return the ``count`` features that move a row farthest on the map."""
        chain = self.chain
        features = self.features
        if chain is None or features is None:
            raise ValueError(
                "loadings needs the fitted reducer and its input columns: make the "
                "map with from_estimator, and leave its embedding and X as they are."
            )
        shifts = self.cache.once(
            ("shifts",),
            lambda: chain.shifts(features.matrix, column_spreads(features.matrix)[1]),
        )[:, list(self.components)]
        lengths = np.linalg.norm(shifts, axis=1)
        longest = np.argsort(-lengths, kind="stable")[:count]
        longest = longest[lengths[longest] > 0]
        return Arrows([features.name(column) for column in longest], shifts[longest])

    def typical_rows(self, groups: Array) -> dict[int, int]:
        """Return the row of each group that is nearest to its others in the input."""
        X = self.comparable_rows
        metric = self.metric
        if X is None:
            X = np.nan_to_num(self.points())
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

    # Regions, clusters and labels

    def owner_of(self, grouping: str) -> "Study":
        """Return the study that finds the groups of this column for these rows."""
        return self

    def from_owner(self, labels: Array) -> Array:
        """Return for these rows what ``labels`` are for those of the owner."""
        return labels

    def _region_count(self) -> int | str:
        if self.settings.n_regions == "auto" and self.texts is not None:
            return self.cache.once(("topic count", *self.components), self._topic_count)
        return self.settings.n_regions

    def _topic_count(self) -> int | str:
        """Return "auto", or a count if the map is one blob, which has topics too."""
        labels = self.map.tree(self.components).labels("auto")
        if np.sum(labels == 0) <= ONE_BLOB * np.sum(labels >= 0):
            return "auto"
        count = min(BLOB_TOPICS, self.n_samples // ROWS_PER_BLOB_TOPIC)
        return max(count, int(labels.max()) + 1)

    def naming_rows(self, regions: Array) -> Array:
        """Return the ``regions``, with -1 for rows that have no say in their names."""
        return regions

    @property
    def n_regions(self) -> int:
        """How many regions were found."""
        return int(self.owner_of("region").regions().labels.max()) + 1

    @property
    def named_level(self) -> str:
        """The column whose names fit a figure: "region", or else "parent_region"."""
        settings = self.settings
        is_chosen = settings.n_regions != "auto" or settings.region_names is not None
        are_many = self.texts is not None and self.n_regions > MAX_NAMED_REGIONS
        return "parent_region" if are_many and not is_chosen else "region"

    def has_regions(self) -> bool:
        """Tell whether ``regions`` have been found."""
        owner = self.owner_of("region")
        if not owner.map.has_tree(owner.components):  # which a count may need
            return False
        return owner.map.has_regions(owner.components, owner._region_count())

    def regions(self) -> Regions:
        """Return the regions. Only their owner has the verdict on their gaps."""
        if (owner := self.owner_of("region")) is not self:
            return Regions(self.from_owner(owner.regions().labels), None)
        count = self._region_count()
        return self.map.regions(self.components, count, self.feature_names)

    def cluster_labels(self) -> Array:
        """Return the cluster of each row, or raise if the gaps cannot be judged."""
        if (owner := self.owner_of("cluster")) is not self:
            return self.from_owner(owner.cluster_labels())
        self.map.matrix_for("A check of clusters")
        clusters = self.map.tree(self.components).clusters
        self.regions()  # which a frame and ``region_report_`` then have
        if clusters is None:
            raise ValueError(
                f"With fewer than {MIN_GAP_ROWS} distinct rows there are too few "
                'rows to judge which gaps are real. Use "region".'
            )
        return clusters.sure

    def gaps(self, groups: Classes) -> GapReport:
        """Return the verdicts on some groups; for our own, those of their tree."""
        self.map.matrix_for("edges")
        if groups.is_generated and self.owner_of("region") is self:
            graph = self.map.graph
            clusters = self.map.tree(self.components).clusters
            where = frozenset(self.components)
        else:
            graph = self.map.reference.graph
            clusters = where = None
        return self.cache.once(
            ("gaps", where, groups.key, tuple(groups.classes)),
            lambda: GapReport(
                **measure_gaps(
                    graph, groups.classes, groups.labels, self.feature_names, clusters
                )
            ),
        )

    @property
    def is_subject(self) -> Array:
        """Whether the findings are about each row; others are only compared with."""
        return np.ones(self.n_samples, dtype=bool)

    def _originals(self, by_vectors: bool) -> Array:
        each = np.arange(self.n_samples)
        pairs = [(each, each)]
        if self.texts is not None:
            pairs.append((each, np.array(first_equal_texts(self.texts))))
        if by_vectors:
            pairs.append(self.map.reference.near_copies)
        first, second = np.hstack(pairs)
        links = sp.csr_matrix((np.ones(len(first)), (first, second)), (len(each),) * 2)
        groups = connected_components(links, directed=False)[1]
        return np.unique(groups, return_index=True)[1][groups]

    @property
    def _has_vector_copies(self) -> bool:
        # Texts that differ only in words outside a vocabulary have one vector.
        return self.map.matrix is not None and self.vectorizer is None

    @cached
    def originals(self) -> Array:
        """Return the first row of each row's group of copies, by vectors or texts."""
        return self._originals(self._has_vector_copies)

    @cached
    def notable_originals(self) -> Array:
        """Return the same, without the copies that discrete data must have."""
        if self._has_vector_copies and are_copies_chance(self.map.reference.graph):
            return self._originals(by_vectors=False)
        return self.originals()

    def labeled_pool(self) -> "Study | None":
        """Return the study that judges these labels. These rows are its last."""
        return self

    def has_agreement(self) -> bool:
        """Tell whether the ``agreement`` of ``y`` has been computed."""
        target = self.target
        return isinstance(target, Classes) and ("agreement", target.key) in self.cache

    def agreement(self, classes: Classes) -> Agreement:
        """Return what each row's neighbors say of its class."""
        self.map.matrix_for("Label agreement")
        return self.cache.once(
            ("agreement", classes.key),
            lambda: label_agreement(self.map.reference.graph, classes.labels),
        )

    def has_label_quality(self) -> bool:
        """Tell whether the ``label_quality`` of ``y`` has been computed."""
        target = self.target
        return isinstance(target, Classes) and ("quality", target.key) in self.cache

    def label_quality(self, classes: Classes) -> LabelQuality:
        """Return what a model that has not seen a row's class says of it."""
        self.map.matrix_for("Label quality")
        return self.cache.once(
            ("quality", classes.key),
            lambda: label_quality(self.map.reference.graph, classes.labels),
        )
