"""The checks of groups: clusters, distortion, batch effects, and a model's errors."""

import warnings
from typing import cast

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import rankdata

from .._stats import MAX_EVIDENCE, are_missing, columns_of_table
from .._utils import (
    Array,
    ColumnLike,
    as_column,
    check_same_length,
    exact_array,
    factorize,
    format_count,
    format_number,
    format_share,
    make_rng,
    most_common,
    plain_value,
    sample_rows,
    table_columns,
)
from .groups import named_groups
from .significance import q_values
from .statements import Statement, gap_statements
from .study import Study
from .targets import Classes, Values, read_target
from .texts import excerpt

N_NEIGHBORS = 10
N_CHECKED_ROWS = 20_000  # whose neighbors are read
N_TOLD = 2  # columns, regions or classes
MIN_GROUP_ROWS = 20
DISTORTED = 0.1  # share of a group's neighbors that the map gets wrong
FAR = 0.5  # of the usual distance between two points of the map
FOLLOWS = 0.3  # Cohen's kappa, or a correlation, from which neighbors share a column
CLEAR = 5  # standard errors, for the pairs of neighbors are not independent
MIN_MISSING = 0.05  # share of the rows; fewer make no group
MAX_LEVELS = 10  # of a column of numbers, with which they are codes
ERROR_RATIO = 1.5  # of a group's mean error to that of the rest
ERROR_LEVEL = 0.01
BATCH_EFFECT = (
    "If this should not matter, as a batch, a site or a missing value should not, then "
    "the map shows a batch effect."
)


def _quoted(name: str) -> str:
    return f'"{excerpt(name, 50, 1)}"'


def _on_a_sample(n_rows: int, of: int) -> str:
    return f" Measured on {n_rows:,} random rows." * (n_rows < of)


def clusters(study: Study) -> list[Statement]:
    """State how many groups lie apart in the input, and the map's gaps that do not."""
    report = study.map.regions(study.components, "auto", study.feature_names).report
    if report is None or report.cluster_labels is None:
        return []
    verdict, *causes = gap_statements(report, in_full=True)
    text = f"{verdict.text[0].upper()}{verdict.text[1:]}."
    parts = cast(Array, report.max_cluster_labels)
    drawn = study.map.drawn_rows
    n_parts = len(np.unique(most_common(report.region_labels[drawn], parts[drawn])))
    n_joined = report.n_regions - n_parts
    if n_joined:
        verb = "is" if n_joined == 1 else "are"
        text += (
            f" Of the {report.n_regions} regions, {n_joined} {verb} joined to another."
        )
    text += "".join(f" {cause.text[0].upper()}{cause.text[1:]}." for cause in causes)
    text += "" if report.exact else f" Judged on {MAX_EVIDENCE:,} random rows."
    # One row of each cluster comes first.
    firsts = drawn[np.unique(report.cluster_labels[drawn], return_index=True)[1]]
    rows = np.append(firsts, np.setdiff1d(drawn, firsts, assume_unique=True))
    values = {**verdict.values, "n_joined_regions": n_joined}
    return [Statement("clusters", text, verdict.explanation, values, rows)]


def _neighbors_of_a_sample(study: Study) -> tuple[Array, Array]:
    """Return some rows that have neighbors, and those; copies count once."""
    graph = study.map.reference.graph.distinct.graph
    places = sample_rows(len(graph), N_CHECKED_ROWS, make_rng(graph.search.seed))
    return graph.order[places], graph.order[graph.found.indices[places, :N_NEIGHBORS]]


def distortion(study: Study) -> list[Statement]:
    """State the group that the map tears most, and the two that it joins most."""
    points, drawn = study.points(), study.map.drawn_rows
    rows, in_input = _neighbors_of_a_sample(study)
    is_drawn = np.isfinite(points[rows, 0])
    rows, in_input = rows[is_drawn], in_input[is_drawn]
    if len(rows) < 2 * MIN_GROUP_ROWS:
        return []
    groups, noun = study.target, "class"
    if not isinstance(groups, Classes):
        groups, noun = named_groups(study, "region").classes(), "region"
    n_groups, own = len(groups.classes) + 1, groups.codes[rows]
    sizes = np.bincount(own, minlength=n_groups)
    is_large = np.append(sizes[:-1] >= MIN_GROUP_ROWS, False)
    sample = _on_a_sample(N_CHECKED_ROWS, len(drawn))
    findings = []

    usual = np.median(np.linalg.norm(points[rows] - points[rows[::-1]], axis=1))
    lengths = np.linalg.norm(points[in_input] - points[rows, None], axis=2)
    far = (lengths > FAR * usual).mean(axis=1)
    torn = np.bincount(own, far, n_groups) / sizes.clip(1) * is_large
    if torn[worst := int(torn.argmax())] >= DISTORTED:
        order = np.argsort(-far, kind="stable")
        findings.append(
            Statement(
                "distortion",
                f"The map tears the {noun} {_quoted(groups.names[worst])} most: "
                f"{torn[worst]:.0%} of its rows' input neighbors lie far off.{sample}",
                "Far is over half the usual distance between two dots. Such rows are "
                "more alike than they look.",
                {noun: groups.classes[worst], "share": torn[worst]},
                rows[order[(own[order] == worst) & (far[order] > 0)]],
            )
        )
    if noun == "region":  # which are apart on the map, by their making
        return findings

    k = in_input.shape[1]
    on_map = drawn[KDTree(points[drawn]).query(points[rows], k + 1)[1][:, 1:]]
    true, shown = (
        np.bincount(
            (own[:, None] * n_groups + groups.codes[near]).ravel(), None, n_groups**2
        ).reshape(n_groups, -1)
        / (k * sizes.clip(1))[:, None]
        for near in (in_input, on_map)
    )
    excess = (shown - true) * (shown > 2 * true) * np.outer(is_large, is_large)
    np.fill_diagonal(excess, 0)
    a, b = divmod(int(excess.argmax()), n_groups)
    if excess[a, b] >= DISTORTED:
        gained = (groups.codes[on_map] == b).sum(1) - (groups.codes[in_input] == b).sum(
            1
        )
        order = np.argsort(-gained, kind="stable")
        findings.append(
            Statement(
                "distortion",
                f"The map wrongly mixes {_quoted(groups.names[a])} with "
                f"{_quoted(groups.names[b])}: {shown[a, b]:.0%} of its neighbors "
                f"there, against {true[a, b]:.0%} in the input.{sample}",
                "These classes lie farther apart in the input than they look.",
                {
                    "classes": [groups.classes[a], groups.classes[b]],
                    "on_map": shown[a, b],
                    "in_input": true[a, b],
                },
                rows[order[(own[order] == a) & (gained[order] > 0)]],
            )
        )
    return findings


def _shared_by_neighbors(
    codes: Array, rows: Array, near: Array
) -> tuple[float, float, Array] | None:
    """Return the share of neighbors with a row's code and its chance, if clearly more.

    The third result is that share for each row.
    """
    by_row = (codes[near] == codes[rows, None]).mean(axis=1)
    counts = np.bincount(codes[rows])
    chance = float(np.sum(counts * (counts - 1)) / (len(rows) * (len(rows) - 1)))
    # Only the rows outside the most common value can show anything.
    n_telling = len(rows) - counts.max()
    if n_telling < MIN_GROUP_ROWS:
        return None
    kappa = (by_row.mean() - chance) / (1 - chance)
    is_clear = kappa >= max(FOLLOWS, CLEAR / np.sqrt(n_telling * near.shape[1]))
    return (float(by_row.mean()), chance, by_row) if is_clear else None


def _follows_classes(
    name: str, codes: Array, rows: Array, near: Array, of_missing: bool
) -> Statement | None:
    """State that neighbors share a category, or a missing value, if they clearly do."""
    if (found := _shared_by_neighbors(codes, rows, near)) is None:
        return None
    share, chance, by_row = found
    column = f"`{excerpt(name, 40, 1)}`"
    what = f"{column}: {format_share(share)} of neighbors share a row's value"
    if of_missing:
        what = f"where {column} is missing: {format_share(share)} of neighbors agree"
    ranked = rows[np.argsort(-by_row, kind="stable")]
    ranked = np.append(ranked, np.setdiff1d(np.arange(len(codes)), rows))  # not sampled
    usual = 0 if of_missing else np.bincount(codes).argmax()
    return Statement(
        "column",
        f"The groups follow {what}, against {format_share(chance)} by chance.",
        BATCH_EFFECT,
        {
            "column": name,
            "share": share,
            "chance": chance,
            "effect_size": (share - chance) / (1 - chance),
        },
        ranked[codes[ranked] != usual],
    )


def _follows_numbers(
    name: str, values: Array, rows: Array, near: Array
) -> Statement | None:
    """State that neighbors have like numbers, if they clearly do."""
    is_known = ~np.isnan(values)
    ranks = np.zeros(len(values))
    ranks[is_known] = rankdata(values[is_known]) - (is_known.sum() + 1) / 2
    if not ranks[rows].any() or not ranks[near].any():
        return None
    r = float(np.corrcoef(ranks[rows].repeat(near.shape[1]), ranks[near].ravel())[0, 1])
    if r < max(FOLLOWS, CLEAR / np.sqrt(len(rows))):
        return None
    return Statement(
        "column",
        f"The groups follow `{excerpt(name, 40, 1)}`: neighbors have a rank "
        f"correlation of {r:.2f} in it, against 0 by chance.",
        BATCH_EFFECT,
        {"column": name, "chance": 0.0, "effect_size": r},
        rows[np.argsort(-ranks[near].mean(axis=1))[: len(rows) // 4]],
    )


def batch_effects(study: Study, y_pred: ColumnLike | None = None) -> list[Statement]:
    """State the unmapped columns, and the missing values, that neighbors share most."""
    rows, near = _neighbors_of_a_sample(study)
    if len(rows) < 2 * MIN_GROUP_ROWS:
        return []
    mapped = {str(name) for name in study.input_columns}
    # The labels are meant to be followed, and so is what a model makes of them.
    given = study.annotations.y, y_pred, study.annotations.texts
    columns = {
        name: column
        for table in (study.raw_X, study.annotations.data)
        for name, column in table_columns(table)
        if not any(study.is_users_column(name, each) for each in given)
    }
    of_values, of_missing = [], []
    for name, values in columns_of_table(columns).items():
        is_missing = are_missing(values)
        if is_missing.mean() >= MIN_MISSING:
            of_missing.append(_follows_classes(name, is_missing * 1, rows, near, True))
        if name not in mapped and is_missing.mean() < 0.5:
            distinct, codes = factorize(values)
            if values.dtype == object or len(distinct) <= MAX_LEVELS:
                of_values.append(_follows_classes(name, codes, rows, near, False))
            else:
                of_values.append(_follows_numbers(name, values, rows, near))
    first, second = (
        sorted(filter(None, found), key=lambda s: -s.values["effect_size"])
        for found in (of_values, of_missing)
    )
    sample = _on_a_sample(N_CHECKED_ROWS, study.n_samples)
    return [s.with_text(s.text + sample) for s in (*first[:N_TOLD], *second[:1])]


def prediction_errors(study: Study, y_pred: ColumnLike) -> tuple[Array, bool]:
    """Return each row's error, or NaN, and whether the predictions are classes.

    The error is then 1 for a wrong class. Otherwise it is the absolute difference.
    """
    predicted = exact_array(as_column(y_pred, "y_pred"))
    check_same_length(study.n_samples, "the map", y_pred=len(predicted))
    target = study.target
    if target is None:
        raise ValueError("y_pred needs the true labels or values: pass y.")
    if isinstance(target, Values):
        values = cast(Values, read_target(predicted, "continuous", None)).values
        return np.abs(values - target.values), False
    numbers = np.array([plain_value(c) for c in target.classes])
    if {numbers.dtype.kind, predicted.dtype.kind} <= set("iuf"):
        # A regression may predict a few levels, such as ratings, that pass for classes.
        guesses = read_target(predicted, "auto", None)
        if isinstance(guesses, Values):
            true = np.append(numbers, np.nan)[target.labels]
            return np.abs(guesses.values - true), False
    classes, codes = factorize(predicted, "y_pred")
    # As text, for one class such as "other" makes text of a column of numbers.
    code_of = {str(plain_value(c)): code for code, c in enumerate(target.classes)}
    own = np.array([code_of.get(str(plain_value(c)), -1) for c in classes] + [-2])
    if own.max() < 0:
        theirs, ours = map(plain_value, (next(iter(classes), None), target.classes[0]))
        warnings.warn(
            f"No value of y_pred, such as {theirs!r:.40}, is a class of y, such as "
            f"{ours!r:.40}. Are they spelled alike?",
            stacklevel=5,
        )
    is_known = (own[codes] != -2) & (target.labels >= 0)
    return np.where(is_known, own[codes] != target.labels, np.nan), True


def errors(study: Study, y_pred: ColumnLike) -> list[Statement]:
    """State the classes and the regions in which a model fails most."""
    values, predicts_classes = prediction_errors(study, y_pred)
    is_known = ~np.isnan(values)
    groupings = {"region": named_groups(study, "region").classes()}
    if isinstance(study.target, Classes):
        groupings = {"class": study.target} | groupings

    def amount(mean: float) -> str:
        return (
            format_share(mean)
            if predicts_classes
            else format_number(float(f"{mean:.3g}"))
        )

    findings = []
    told = np.zeros(study.n_samples, dtype=bool)
    for noun, groups in groupings.items():
        n, own = len(groups.classes), groups.labels
        counted = is_known & (own >= 0)
        sizes, sums = (np.bincount(own[counted], w, n) for w in (None, values[counted]))
        means = sums / sizes.clip(1)
        rest = (sums.sum() - sums) / (sizes.sum() - sizes).clip(1)
        q = q_values(values, own, n)
        is_worse = (q < ERROR_LEVEL) & (means > ERROR_RATIO * rest)
        for group in np.argsort(-means * is_worse, kind="stable")[:N_TOLD]:
            rows = np.flatnonzero((own == group) & (values > 0))
            # A region of one class has been told as that class.
            if not is_worse[group] or told[rows].mean() > 0.8:
                continue
            told[rows] = True
            fails = "wrong in" if predicts_classes else "off on average by"
            findings.append(
                Statement(
                    "errors",
                    f"In the {noun} {_quoted(groups.names[group])} "
                    f"({format_count(sizes[group], 'row')}) the model is {fails} "
                    f"{amount(means[group])}, against {amount(rest[group])} elsewhere.",
                    "It fails there more than chance would make it, allowing for the "
                    "number of groups.",
                    {
                        noun: groups.classes[group],
                        "error": means[group],
                        "error_elsewhere": rest[group],
                        "q_value": q[group],
                    },
                    rows[np.argsort(-values[rows], kind="stable")],
                )
            )
    return findings
