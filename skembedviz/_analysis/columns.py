"""The columns that we compute for each row, and the names that they answer to.

``color_by``, ``to_frame``, ``describe``, hover, the page and the command all read the
table ``COLUMNS``. A new score is a function and one record there.
"""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import Any, Literal, NamedTuple, cast

import numpy as np

from .._stats import RowScores
from .._utils import Array, format_count
from .annotations import UserColumn
from .drift import DriftStudy
from .groups import (
    finer_counts,
    finer_names,
    named_groups,
    region_classes,
    region_labels,
    region_statements,
)
from .maps import row_scores
from .statements import Statement, approximation_statements, novelty_statement
from .study import Study
from .targets import Classes

PREFIX = "map_"  # of our column, where the user has one of its name


class ColumnType(Enum):
    """What the values of a column are, from which follow its colors and its dtype."""

    TARGET = auto()  # y, as the user gave it
    CLASS = auto()  # one of the classes of y
    GROUP = auto()  # the number of a region or a cluster, which has a name too
    CATEGORY = auto()  # one of a few words
    SCORE = auto()  # from 0 to 1
    RANK_SCORE = auto()  # from 0 to 1, and seldom under 0.9
    OUTLIER_SCORE = auto()  # from 0, and seldom over 1
    SHARE = auto()  # from 0 to 1, and of note on either side of its baseline
    POSITION = auto()  # of another row
    DENSITY = auto()  # as a ratio to what is usual


class Computed(NamedTuple):
    """The values of a column, and what a reader of its colors must know."""

    values: Array | Classes  # NaN, or the group -1, where a row has none
    baseline: float | None = None  # what chance gives, or what is usual
    statements: Sequence[Statement] = ()


class Need(NamedTuple):
    """Something that a column cannot be computed without."""

    is_met: Callable[[Study], bool]
    message: str  # which follows the name of the column


def _has_labeled_rows(study: Study) -> bool:
    return isinstance(study.target, Classes) and study.target.counts[:-1].sum() > 1


INPUT = Need(
    lambda study: all(each.map.matrix is not None for each in (study, study.fitted)),
    "needs the input rows: pass X to the Display, as finite numbers.",
)
REPORT = Need(
    lambda study: study.report is not None,
    "needs scores: pass X, and leave n_neighbors set.",
)
CLASSES = Need(
    _has_labeled_rows,
    'needs the classes of two rows or more: pass y, and y_type="categorical" if it '
    "looks continuous.",
)
FITTED_CLASSES = Need(
    lambda study: study.labeled_pool() is not None,
    "of added rows needs the classes of the fitted rows too, and an X that holds rows "
    "rather than distances.",
)
FITTED_ROWS = Need(
    lambda study: study.fitted is study,
    "exists only for the fitted rows. Use the base map.",
)


@dataclass(frozen=True, eq=False)
class ComputedColumn:
    """One value for each row, which we compute.

    Attributes
    ----------
    name : str
        What it is called in a frame, and as ``color_by``.
    dtype : ColumnType
        What its values are.
    meaning : str
        A sentence for a reader who has never seen it.
    function : callable
        From a study to the values. It is called once for each state of what it
        ``needs``, unless there is an ``at_hand``.
    needs : sequence of Need
        What it cannot be computed without.
    worst : {"low", "high"} or None
        Which end of a score deserves a look.
    at_hand : callable or None
        For a column that comes with other work: its values if that has been done, and
        else None. That work has its own cache.
    has_data : callable or None
        Whether the rows are enough for it, if few can be too few.
    is_measured : bool
        Whether it follows from the input or the map, and is not a fact of the rows.
    is_standard : bool
        Whether a page and the command's table have it unasked.
    study_class : type
        The studies that have it.
    title : str
        What a page and a figure call it, if not its name with spaces.
    """

    name: str
    dtype: ColumnType
    meaning: str
    function: Callable[[Any], Computed]
    needs: Sequence[Need] = ()
    worst: Literal["low", "high"] | None = None
    at_hand: Callable[[Any], Computed | None] | None = None
    has_data: Callable[[Study], bool] | None = None
    is_measured: bool = True
    is_standard: bool = True
    study_class: type[Study] = Study
    title: str = ""

    def __reduce__(self) -> tuple:
        # By name, for columns are told apart by identity.
        return _column_named, (self.name,)

    def is_possible(self, study: Study) -> bool:
        """Tell whether ``compute`` would succeed."""
        are_met = all(need.is_met(study) for need in self.needs)
        return are_met and (self.has_data is None or self.has_data(study))

    def _key(self, study: Study) -> tuple[Hashable, ...]:
        """Return its key in the cache of the map, which outlasts new annotations."""
        labels = cast(Classes, study.target).key if CLASSES in self.needs else None
        components = frozenset(study.components) if REPORT in self.needs else None
        return "column", self.name, labels, components

    def compute(self, study: Study) -> Computed:
        """Return the values for every row, or raise that something is lacking."""
        for need in self.needs:
            if not need.is_met(study):
                if need is INPUT:  # for the cause, which the reference knows
                    study.map.matrix_for(f"The column {self.name!r}")
                raise ValueError(f"The column {self.name!r} {need.message}")
        if self.at_hand is not None:
            return self.function(study)
        return study.map.cache.once(self._key(study), lambda: self.function(study))

    def known(self, study: Study) -> Computed | None:
        """Return the values if they need no further work; they may be of a sample."""
        if self.at_hand is not None:
            return self.at_hand(study)
        if CLASSES in self.needs and not CLASSES.is_met(study):
            return None
        return study.map.cache.get(self._key(study))

    def title_beside(self, taken: Collection[Hashable]) -> str:
        """Return what a reader sees it called, beside the user's columns."""
        title = self.title or self.name.replace("_", " ")
        is_free = title not in taken and self.name not in taken
        return title if is_free else free_name(self.name, taken)


def _when(is_done: Callable[[Study], bool], function: Callable) -> Callable:
    """Return an ``at_hand`` for a column that costs little once ``is_done``."""
    return lambda study: function(study) if is_done(study) else None


def _of_scores(scores: RowScores, baseline: float, *more: Statement) -> Computed:
    notes = approximation_statements("colors", scores.neighbor_recall)
    return Computed(scores.values, baseline, [*more, *notes])


def _labels(study: Study) -> Computed:
    return Computed(cast(Array, study.annotations.y))


def _sampled(name: str, study: Study) -> Computed | None:
    """Return a score of the report, for the rows that it has."""
    if study.report is None:
        return None
    chance = study.chance_recall if name == "recall" else 0.5
    return Computed(row_scores(study.report, name, study.n_samples), chance)


def _recall(study: Study) -> Computed:
    return _of_scores(study.map.recall(study.components), study.chance_recall)


def _known_recall(study: Study) -> Computed | None:
    is_whole = study.map.has_full_recall(study.components)
    return _recall(study) if is_whole else _sampled("recall", study)


def _region(study: Study) -> Computed:
    return Computed(region_labels(study), None, region_statements(study))


def _region_name(study: Study) -> Computed:
    return Computed(region_classes(study))


def _parent_region(study: Study) -> Computed:
    labels = named_groups(study, "parent_region").labels
    n_parents = int(labels.max()) + 1
    shown = Statement(
        "parent_regions",
        f"the regions are drawn in {format_count(n_parents, 'larger part')}",
        "Each name stands for one or several regions. Zoom in for theirs.",
        {"n_parents": n_parents},
    )
    return Computed(labels, None, [*region_statements(study), shown])


def _parent_name(study: Study) -> Computed:
    return Computed(named_groups(study, "parent_region").classes())


def _has_two_levels(study: Study) -> bool:
    """Tell whether there are topics, which a table has at both their levels."""
    owner = study.owner_of("region")
    return owner.texts is not None and owner.has_regions()


def _cluster(study: Study) -> Computed:
    return Computed(study.cluster_labels(), None, region_statements(study))


def _has_clusters(study: Study) -> bool:
    report = study.owner_of("cluster").regions().report
    return report is not None and report.cluster_labels is not None


def _novelty(study: Study) -> Computed:
    scores = study.map.novelty()
    if study.fitted is not study:  # whose caption has the count under any colors
        return _of_scores(scores, 1)
    explanation = "They are farther from their neighbors than 99% of the rows are."
    return _of_scores(scores, 1, novelty_statement(scores.values, "other", explanation))


def _in_pool(study: Study) -> tuple[Study, Classes, slice]:
    """Return the study that judges the labels, its classes, and these rows in it."""
    pool = cast(Study, study.labeled_pool())
    return pool, cast(Classes, pool.target), slice(-study.n_samples, None)


def _label_agreement(study: Study) -> Computed:
    pool, classes, rows = _in_pool(study)
    values, recall = pool.agreement(classes).scores
    return _of_scores(RowScores(values[rows], recall), classes.chance_agreement)


def _label_quality(study: Study) -> Computed:
    pool, classes, rows = _in_pool(study)
    values, recall = pool.label_quality(classes).scores
    return Computed(values[rows], None, approximation_statements("colors", recall))


def _suggested_y(study: Study) -> Computed:
    pool, classes, rows = _in_pool(study)
    return Computed(classes.with_labels(pool.label_quality(classes).suggested[rows]))


def _has_labeled_neighbors(study: Study) -> bool:
    pool, classes, _ = _in_pool(study)
    return (classes.labels[pool.map.reference.graph.order] >= 0).sum() > 1


def _copy_of(study: Study) -> Computed:
    originals = study.originals()
    is_copy = originals != np.arange(len(originals))
    return Computed(np.where(is_copy, originals, np.nan))


def _input_density(study: Study) -> Computed:
    reference = study.map.reference
    return _of_scores(RowScores(reference.density, reference.graph.found.recall), 1)


def _set(study: DriftStudy) -> Computed:
    return Computed(study.sets())


def _change(study: DriftStudy) -> Computed:
    return Computed(study.changes())


def _new_share(study: DriftStudy) -> Computed:
    report = study.drift()
    return Computed(np.r_[report.scores, report.new_scores], report.new_share)


Y = ComputedColumn(
    "y",
    ColumnType.TARGET,
    "",
    _labels,
    at_hand=_labels,
    is_standard=False,
    title="label",
)
RECALL = ComputedColumn(
    "recall",
    ColumnType.SCORE,
    "The share of a row's nearest input neighbors that the map keeps.",
    _recall,
    needs=[REPORT],
    worst="low",
    at_hand=_known_recall,
)
REGION = ComputedColumn(
    "region",
    ColumnType.GROUP,
    "A patch of the map. The gaps between regions need not be real.",
    _region,
    at_hand=_when(Study.has_regions, _region),
)
PARENT_REGION = ComputedColumn(
    "parent_region",
    ColumnType.GROUP,
    "One or several regions that lie together, on the map and in the input.",
    _parent_region,
    at_hand=_when(_has_two_levels, _parent_region),
    is_standard=False,
)
CLUSTER = ComputedColumn(
    "cluster",
    ColumnType.GROUP,
    "A part of the map that lies apart from the others in the input too.",
    _cluster,
    needs=[INPUT],
    at_hand=_when(
        lambda study: study.owner_of("cluster").has_regions() and _has_clusters(study),
        _cluster,
    ),
    has_data=_has_clusters,
)
NOVELTY = ComputedColumn(
    "novelty",
    ColumnType.OUTLIER_SCORE,
    "How far a row is from its three nearest fitted rows. 99% of those are below 1.",
    _novelty,
    needs=[INPUT],
    worst="high",
    at_hand=_when(lambda study: study.map.has_novelty, _novelty),
    has_data=lambda study: study.fitted.map.reference.graph.distinct.graph.k > 0,
)
LABEL_AGREEMENT = ComputedColumn(
    "label_agreement",
    ColumnType.SCORE,
    "How far a row's input neighbors share its label, from 0 to 1.",
    _label_agreement,
    needs=[CLASSES, INPUT, FITTED_CLASSES],
    worst="low",
    at_hand=_when(lambda study: study.has_agreement(), _label_agreement),
    has_data=_has_labeled_neighbors,
)
LABEL_QUALITY = ComputedColumn(
    "label_quality",
    ColumnType.SCORE,
    "How likely a row's label is to be right, from 0 to 1.",
    _label_quality,
    needs=[CLASSES, INPUT, FITTED_CLASSES],
    worst="low",
    at_hand=_when(lambda study: study.has_label_quality(), _label_quality),
    has_data=_has_labeled_neighbors,
)
SUGGESTED_Y = ComputedColumn(
    "suggested_y",
    ColumnType.CLASS,
    "The likeliest label of a row, by a model that has not seen its own.",
    _suggested_y,
    needs=[CLASSES, INPUT, FITTED_CLASSES],
    at_hand=_when(
        lambda study: study.has_label_quality() or study.has_agreement(), _suggested_y
    ),
    has_data=_has_labeled_neighbors,
    title="suggested label",
)
# In the order of a frame.
COLUMNS = (
    Y,
    ComputedColumn(
        "trustworthiness",
        ColumnType.RANK_SCORE,
        "Are map neighbors near in the input? 1 is yes; a random map has 0.5.",
        partial(_sampled, "trustworthiness"),  # type: ignore[arg-type]
        needs=[REPORT],
        worst="low",
        at_hand=partial(_sampled, "trustworthiness"),
    ),
    ComputedColumn(
        "continuity",
        ColumnType.RANK_SCORE,
        "Are input neighbors near on the map? 1 is yes; a random map has 0.5.",
        partial(_sampled, "continuity"),  # type: ignore[arg-type]
        needs=[REPORT],
        worst="low",
        at_hand=partial(_sampled, "continuity"),
    ),
    RECALL,
    REGION,
    ComputedColumn(
        "region_name",
        ColumnType.CATEGORY,
        "The name of a row's region.",
        _region_name,
        at_hand=_when(Study.has_regions, _region_name),
        is_standard=False,  # a page shows the regions by their names
    ),
    PARENT_REGION,
    ComputedColumn(
        "parent_name",
        ColumnType.CATEGORY,
        "The name of a row's parent region.",
        _parent_name,
        at_hand=_when(_has_two_levels, _parent_name),
        is_standard=False,
    ),
    CLUSTER,
    NOVELTY,
    LABEL_AGREEMENT,
    LABEL_QUALITY,
    SUGGESTED_Y,
    ComputedColumn(
        "copy_of",
        ColumnType.POSITION,
        "The position of the first row that this one repeats, exactly or nearly.",
        _copy_of,
        needs=[FITTED_ROWS, INPUT],
        at_hand=_when(lambda study: ("originals",) in study.cache, _copy_of),
    ),
    ComputedColumn(
        "input_density",
        ColumnType.DENSITY,
        "How many times nearer a row's 10 input neighbors are than is usual.",
        _input_density,
        needs=[FITTED_ROWS, INPUT],
        is_standard=False,
    ),
    ComputedColumn(
        "set",
        ColumnType.CATEGORY,
        "Which of the two sets a row is from.",
        _set,
        at_hand=_set,
        is_measured=False,
        study_class=DriftStudy,
    ),
    ComputedColumn(
        "change",
        ColumnType.CATEGORY,
        "Whether the row's region holds a larger or a smaller share of the new rows "
        'than of the old, beyond chance. "same" means that no change was found.',
        _change,
        at_hand=_change,
        study_class=DriftStudy,
    ),
    ComputedColumn(
        "new_share",
        ColumnType.SHARE,
        "The share of new rows around a row. Gray is the share among all.",
        _new_share,
        at_hand=_new_share,
        study_class=DriftStudy,
        title="share of new rows",
    ),
)


def _subtopics(count: int, study: Study) -> Computed:
    names = finer_names(study.owner_of("region"), count)
    return Computed(names.with_labels(study.from_owner(names.labels)))


def subtopic_columns(study: Study) -> dict[int, ComputedColumn]:
    """Return a column for each level of topics below the regions, by their number."""
    return {
        count: ComputedColumn(
            f"subtopic_{level}" if level > 1 else "subtopic",
            ColumnType.CATEGORY,
            "A part of a region, which is named on the map once you zoom in.",
            partial(_subtopics, count),
            at_hand=partial(_subtopics, count),  # for the names have their own cache
        )
        for level, count in enumerate(finer_counts(study), start=1)
    }


def _column_named(name: str) -> ComputedColumn:
    return next(column for column in COLUMNS if column.name == name)


def columns_of(study_class: type[Study]) -> dict[str, ComputedColumn]:
    """Return, by name, the columns that such a study has."""
    return {c.name: c for c in COLUMNS if issubclass(study_class, c.study_class)}


def known_scores(study: Study) -> dict[str, Array]:
    """Return, by title, each score of the rows that needs no further work."""
    scores = {}
    for column in columns_of(type(study)).values():
        if column.worst and (computed := column.known(study)):
            scores[column.title_beside(study.taken_names)] = computed.values
    return cast(dict[str, Array], scores)


# The one rule for names: a user's column always keeps its name, and ours is then
# "map_<name>". Ours answers to that also where its plain name is free.


def free_name(name: str, taken: Collection[Hashable]) -> str:
    """Return what our column is called beside the user's, whose names are ``taken``."""
    while name in taken:
        name = PREFIX + name
    return name


def own_name(key: Any, taken: Collection[Hashable]) -> str | None:
    """Return the plain name of ours that ``key`` would be; None if it is the user's."""
    if not isinstance(key, str) or key in taken:
        return None
    while key.startswith(PREFIX):
        key = key.removeprefix(PREFIX)
    return key


def find_column(study: Study, key: Any, argument: str) -> ComputedColumn | UserColumn:
    """Return the column that ``key`` names or is: ours, or the user's."""
    if isinstance(key, ComputedColumn):
        return key
    own = columns_of(type(study))
    if (name := own_name(key, study.taken_names)) in own:
        return own[name]
    names = [free_name(name, study.taken_names) for name in own]
    return study.annotations.column(key, study.raw_X, study.n_samples, argument, names)


def classes_of(study: Study, column: ComputedColumn) -> Classes | None:
    """Return a column as named classes; None if it holds numbers."""
    if column.dtype is ColumnType.TARGET:
        values: Any = study.target
    else:
        values = column.compute(study).values
    if column.dtype is ColumnType.GROUP:
        return named_groups(study, column.name).classes()
    return values if isinstance(values, Classes) else None
