"""A paragraph for the methods section of a paper, from what was really done."""

from contextlib import suppress
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from numbers import Number
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer

from .._reducers import CATEGORIES, Chain, ColumnKinds, adapt
from .._stats import MAX_EVIDENCE, MIN_GAP_ROWS
from .._utils import format_count, format_share
from ..metrics import GapReport, QualityReport
from .statements import Statement, gap_statements
from .study import Study

WITHOUT_EFFECT = ("n_jobs", "verbose", "copy")  # parameters that change no result
TOLD_ELSEWHERE = ("reference", "added_reference", "searched_rows", "supervised")
MAX_LISTED = 12  # columns, of which more are only counted


def listed(names: list[Any], noun: str = "column") -> str:
    """Return some names as a sentence has them, or their count if they are many."""
    if len(names) > MAX_LISTED:
        return format_count(len(names), noun)
    *first, last = map(str, names)
    return f"{', '.join(first)} and {last}" if first else last


def _value(value: Any) -> str:
    value = value.item() if isinstance(value, np.generic) else value
    # A float keeps its point: to a vectorizer, max_df=1 is a count and 1.0 a share.
    return repr(float(f"{value:.6g}") if isinstance(value, float) else value)


def _call(step: Any) -> str:
    """Return a fitted step, with all the plain values that its parameters had."""
    if isinstance(step, Pipeline):
        return " then ".join(_call(inner) for _, inner in step.steps)
    if isinstance(step, FeatureUnion):
        parts = [_call(inner) for _, inner in step.transformer_list]
        return f"FeatureUnion({'; '.join(parts)})"
    if isinstance(step, ColumnTransformer):
        parts = [
            f"{_call(part)} on {listed(np.ravel(columns).tolist())}"
            for _, part, columns in step.transformers_
            if not (isinstance(part, str) and part == "drop") and np.size(columns)
        ]
        return f"ColumnTransformer({'; '.join(parts)})"
    if step is None or isinstance(step, str | FunctionTransformer):
        return getattr(getattr(step, "func", None), "__name__", "passthrough")
    told = []
    for name, value in adapt(step).used_parameters().items():
        if name in WITHOUT_EFFECT:
            continue
        if isinstance(value, Number | str | tuple) or (
            isinstance(value, dict) and value
        ):
            told.append(f"{name}={_value(value)}")
        elif hasattr(value, "fit"):  # an estimator inside, which is not itself fitted
            told.append(f"{name}={' '.join(repr(value).split())}")
        elif callable(value) and hasattr(value, "__name__"):
            told.append(f"{name}={value.__name__}")
    return f"{type(step).__name__}({', '.join(told)})"


def _encoding_statement(table: ColumnKinds) -> Statement:
    """State what ``make_table_encoder`` did with each column."""
    parts = [
        f"{listed([name for name, own in table.kinds_.items() if own == kind])} as "
        f"{kind}"
        for kind in dict.fromkeys(table.kinds_.values())
    ]
    text = f"The encoder took {'; '.join(parts)}."
    kinds = set(table.kinds_.values())
    if CATEGORIES in kinds:
        text += " Categories were one-hot encoded."
    if scaled := sorted(kinds - {CATEGORIES}):
        text += (
            f" {listed(scaled).capitalize()} were standardized, and scaled down where "
            "the two closest values of a column then lay over 1.41 apart; a missing "
            "value, if any, got the median and an indicator column."
        )
    if left_out := [f"{name} ({why})" for name, why in table.left_out_.items()]:
        text += f" It left out {listed(left_out)}."
    values = {"kinds": table.kinds_, "left_out": table.left_out_}
    return Statement("encoding", text, values=values)


def step_statements(chain: Chain, was_fitted: bool) -> list[Statement]:
    """State the steps, as the end of a sentence; and any that had no seed."""
    calls, encodings = [], []
    for before, step in zip([None, *chain.steps], chain.steps, strict=False):
        if isinstance(step, ColumnKinds):
            calls.append("make_table_encoder()")
            encodings.append(_encoding_statement(step))
        elif not isinstance(before, ColumnKinds):  # the second half of that encoder
            calls.append(_call(step))
    steps = Statement("steps", ", then ".join(calls), values={"was_fitted": was_fitted})
    statements = [steps, *encodings]
    unseeded = [
        type(s).__name__ for s in chain.steps if getattr(s, "random_state", 0) is None
    ]
    if unseeded:
        text = f"No seed was fixed for {listed(unseeded, 'step')}."
        statements.append(Statement("unseeded", text, values={"steps": unseeded}))
    return statements


def software_statement(studies: list[Study]) -> Statement:
    """State the versions of the libraries that made some maps."""
    steps = [step for study in studies if study.chain for step in study.chain.steps]
    modules = ["sklearn", *(type(step).__module__.split(".")[0] for step in steps)]
    distributions = packages_distributions()
    versions = {}
    for module in dict.fromkeys(["skembedviz", *modules]):
        name = distributions.get(module, [module])[0]
        with suppress(PackageNotFoundError):  # for a step of the user's own
            versions[name] = version(name)
    told = ", ".join(f"{name} {number}" for name, number in versions.items())
    return Statement("software", f"Software: {told}.", values=versions)


def _how_made(study: Study) -> list[Statement]:
    rows = format_count(study.n_samples, "row")
    if study.chain is None or study.fit is None:
        return [Statement("steps", f"The map of {rows} was computed beforehand.")]
    steps, *others = study.fit.steps
    verb = "was" if study.n_samples == 1 else "were"
    text = f"{rows} {verb} mapped by {steps}"
    if study.fitted is not study:
        fitted = format_count(study.fitted.n_samples, "row")
        text = f"{rows} {verb} placed on the map of {fitted} by {steps}"
    elif steps.values["was_fitted"]:
        text += ", which had been fitted beforehand"
    statements = [Statement("steps", f"{text}."), *others]
    for supervised in study.fitted.supervision_statements():
        text = (
            f"The map is supervised: {supervised.values['cause']}, so the labels "
            "shaped it, and that their classes lie apart on it is no evidence that "
            "they differ."
        )
        statements.append(Statement("supervised", text, values=supervised.values))
    return statements


def _scores(study: Study, report: QualityReport) -> Statement:
    if study.X is None:  # the scores came with the map, and how is unknown
        against = "By the scores that came with it"
    elif study.fitted is not study:
        against = "Against their neighbors among the fitted rows"
    else:
        against = f"Against {study.reference_name or 'the input'}"
    if study.X is not None:
        against += f" (metric: {getattr(study.metric, '__name__', study.metric)})"
    scope = "over all rows"
    if not report.exact:
        scope = f"on {len(report.sample_indices):,} random rows"
    if report.n_searched is not None:
        scope += f" among a sample of {report.n_searched:,}"
    seed = "" if study.map.user_report else f"; seed {study.map.scoring.random_state}"
    return Statement(
        "scores",
        f"{against}, {scope} and with {format_count(report.n_neighbors, 'neighbor')}, "
        f"the map has a trustworthiness of {report.trustworthiness:.3f} and a "
        f"continuity of {report.continuity:.3f} (Venna and Kaski, 2001; about 0.5 by "
        f"chance), and keeps {report.recall:.0%} of the neighbors "
        f"({format_share(study.chance_recall)} by chance); the Spearman rank "
        "correlation of distances, on at most about 50,000 pairs, is "
        f"{report.distance_spearman:.2f} (0 by chance{seed}).",
        values=report.to_dict(),
    )


def _as_sentence(statement: Statement) -> Statement:
    return Statement(statement.kind, f"Note: {statement}.", values=statement.values)


def _gaps(study: Study, groups: GapReport | None) -> list[Statement]:
    """State the verdict on the map's own gaps, and on those of the user's groups."""
    untested = "Whether its gaps exist in the input was not tested"
    if study.fitted is not study or study.map.matrix is None:
        return [Statement("clusters", f"{untested}.")]
    report = study.map.regions(study.components, "auto", study.feature_names).report
    if report is None or report.n_clusters is None:
        text = f"{untested}, for it has fewer than {MIN_GAP_ROWS} distinct rows."
        statements = [Statement("clusters", text)]
    else:
        verdict = gap_statements(report, in_full=True)
        rows = "" if report.exact else f", on {MAX_EVIDENCE:,} random rows"
        text = (
            f"Its gaps were tested in the input{rows}, for a fall in density at many "
            "scales, with p-values adjusted for the search (Benjamini-Hochberg, at "
            f"5%): {'; '.join(map(str, verdict))}."
        )
        statements = [Statement("clusters", text, values=verdict[0].values)]
    if (recall := study.map.reference.graph.found.recall) < 1:
        text = (
            "The regions and the scores of single rows rest on an approximate search, "
            f"which found {format_share(recall)} of the true neighbors."
        )
        values = {"neighbor_recall": recall}
        statements.append(Statement("approximate_neighbors", text, values=values))
    if groups is not None and groups.n_clusters is not None:
        verdict = gap_statements(groups, in_full=True)
        text = (
            f"The gaps between the {groups.n_groups} groups that it shows were tested "
            f"too: {'; '.join(map(str, verdict))}."
        )
        statements.append(Statement("groups", text, values=verdict[0].values))
    return statements


def _axes(study: Study, is_turned: bool) -> Statement:
    labels = None if is_turned else study.axis_labels()
    if labels is None:
        return Statement(
            "axes",
            "The axes have no units, and the sizes, densities and distances of groups "
            "on the map need not be those in the input.",
        )
    whose = ", by the variance of these added rows" * (study.fitted is not study)
    return Statement(
        "axes",
        f"The axes are {listed(labels)}{whose}; rows that lie close may differ in the "
        "directions that are not shown.",
    )


def map_statements(
    study: Study, groups: GapReport | None = None, is_turned: bool = False
) -> list[Statement]:
    """State how a map was made, scored and tested, and what it cannot tell.

    ``groups`` is the verdict on the user's own groups, if the figure shows that.
    """
    statements = _how_made(study)
    if (components := tuple(study.components)) != (0, 1):
        text = f"Its components {components}, counted from 0, are shown."
        statements.append(Statement("components", text))
    report = study.report
    unscored = Statement("scores", "The map was not scored.")
    statements.append(unscored if report is None else _scores(study, report))
    statements += [
        _as_sentence(each)
        for each in study.scope_statements()
        if each.kind not in TOLD_ELSEWHERE
    ]
    statements += [*_gaps(study, groups), _axes(study, is_turned)]
    return statements + study.change_methods()


def methods_statements(study: Study, groups: GapReport | None) -> list[Statement]:
    """State all that a paper must say of one map."""
    return [*map_statements(study, groups), software_statement([study])]
