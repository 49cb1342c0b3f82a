"""A paragraph for the methods section of a paper."""

from contextlib import suppress
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from numbers import Number
from typing import Any

from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from .._utils import format_count
from ..metrics import QualityReport
from .groups import region_statements
from .statements import Statement
from .study import Study

WITHOUT_EFFECT = ("n_jobs", "verbose", "copy", "warm_start")  # which change no result


def _call(step: Any) -> str:
    """Return a step with all its parameters that are plain values."""
    if isinstance(step, Pipeline):
        return " then ".join(_call(inner) for _, inner in step.steps)
    if isinstance(step, ColumnTransformer):
        parts = [
            f"{_call(part)} on {columns}"
            for _, part, columns in step.transformers_
            if not (isinstance(part, str) and part == "drop") and len(str(columns)) > 2
        ]
        return f"ColumnTransformer({'; '.join(parts)})"
    if isinstance(step, str | FunctionTransformer):
        return getattr(getattr(step, "func", None), "__name__", "passthrough")
    params = step.get_params(deep=False) if hasattr(step, "get_params") else {}
    told = [
        f"{name}={value!r}"
        for name, value in params.items()
        if isinstance(value, Number | str | tuple) and name not in WITHOUT_EFFECT
    ]
    return f"{type(step).__name__}({', '.join(told)})"


def _versions(steps: list[Any]) -> str:
    modules = [
        "skembedviz",
        "sklearn",
        *(type(s).__module__.split(".")[0] for s in steps),
    ]
    distributions = packages_distributions()
    told = []
    for module in dict.fromkeys(modules):
        name = distributions.get(module, [module])[0]
        with suppress(PackageNotFoundError):  # for a step of the user's own
            told.append(f"{name} {version(name)}")
    return ", ".join(told)


def _how_made(study: Study, steps: list[Any]) -> list[str]:
    rows = format_count(study.n_samples, "row")
    if not steps:
        return [f"The map of {rows} was computed beforehand."]
    verb = "placed on a map fitted by" if study.fitted is not study else "mapped by"
    sentences = [f"{rows} were {verb} {', then '.join(map(_call, steps))}."]
    unseeded = [
        type(s).__name__ for s in steps if getattr(s, "random_state", 0) is None
    ]
    if unseeded:
        sentences.append(f"No seed was fixed for {' and '.join(unseeded)}.")
    return sentences


def _scores(study: Study, report: QualityReport) -> str:
    name = study.fit_of_input and study.fit_of_input.reference_name
    metric = getattr(study.metric, "__name__", study.metric)
    scope = "over all rows"
    if not report.exact:
        scope = f"on {len(report.sample_indices):,} random rows"
    if report.n_searched is not None:
        scope += f" among a sample of {report.n_searched:,}"
    return (
        f"Against {name or 'the input'} (metric: {metric}), {scope} and with "
        f"{format_count(report.n_neighbors, 'neighbor')}, the map has a "
        f"trustworthiness of {report.trustworthiness:.3f} and a continuity of "
        f"{report.continuity:.3f} (Venna and Kaski, 2001), and keeps "
        f"{report.recall:.0%} of the neighbors; the rank correlation of distances is "
        f"{report.distance_spearman:.2f} (seed {study.map.scoring.random_state})."
    )


def methods_statements(study: Study, shows_gaps: bool) -> list[Statement]:
    """State how a map was made and scored, and what it cannot tell."""
    steps = [] if study.chain is None else study.chain.steps
    sentences = {"steps": " ".join(_how_made(study, steps))}
    if (components := tuple(study.components)) != (0, 1):
        sentences["components"] = (
            f"Its components {components}, counted from 0, are shown."
        )
    if n_left_out := study.n_samples - len(study.map.drawn_rows):
        sentences["left_out"] = (
            f"Rows without coordinates ({n_left_out:,}) are left out."
        )
    report = study.report
    sentences["scores"] = (
        _scores(study, report) if report else "The map was not scored."
    )
    sentences["clusters"] = "Whether its gaps exist in the input was not tested."
    if shows_gaps and (verdicts := region_statements(study)):
        told = "; ".join(map(str, verdicts))
        sentences["clusters"] = (
            f"Its gaps were judged by the neighbors in the input: {told}."
        )
    sentences["axes"] = (
        "The axes have no units, and the sizes, densities and distances of groups on "
        "the map need not be those in the input."
    )
    if labels := study.axis_labels():
        sentences["axes"] = (
            f"The axes are {' and '.join(labels)}; rows that lie close may differ in "
            "the directions that are not shown."
        )
    sentences["software"] = f"Software: {_versions(steps)}."
    return [Statement(kind, text) for kind, text in sentences.items()]
