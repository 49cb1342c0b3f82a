"""The lines under the title of a map, and along its axes."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from .._analysis import Reading, Study, named_groups
from .._neighbors import Metric
from .._utils import Array, format_count, format_share
from ..metrics import GapReport, QualityReport, RegionReport
from .excerpts import excerpt

FEW_ROWS = 500  # among fewer, groups that touch are seldom told apart


def score_lines(
    report: QualityReport | None, fit_time: float | None, with_global: bool
) -> list[str]:
    """Return the scores and the time as they stand under a title."""
    lines: list[list[str]] = [[]]
    if report is not None:
        about = "" if report.exact else "≈"
        neighbors = format_count(report.n_neighbors, "neighbor")
        score = f"{report.trustworthiness:.2f}"
        if score == "1.00" and report.trustworthiness < 1:  # good is not perfect
            score = f"{min(report.trustworthiness, 0.999):.3f}"
        lines[0].append(f"trustworthiness {about}{score}")
        lines[0].append(f"{about}{report.recall:.0%} of {neighbors} kept")
        if with_global:
            lines[0][0] = f"local: {lines[0][0]}"
            lines.append(
                [f"global: distance correlation {report.distance_spearman:.2f}"]
            )
    if fit_time is not None:
        short = f"{max(fit_time * 1000, 1):.0f} ms"
        lines[-1].append(f"fit {short if fit_time < 0.1 else f'{fit_time:.1f} s'}")
    return [" · ".join(parts) for parts in lines if parts]


def variance_labels(
    ratios: Array | None, components: Sequence[int]
) -> list[str] | None:
    """Return the label of each axis, if the variance that it explains is known."""
    if ratios is None:
        return None
    return [
        f"Component {i + 1} ({ratio:.1%} of variance)"
        for i, ratio in zip(components, ratios, strict=True)
    ]


def cluster_lines(count: str, report: RegionReport | GapReport | None) -> list[str]:
    """Return a ``count`` of groups, and how many clusters the input makes of them."""
    if report is None:
        return [f"{count} · gaps not checked, for want of X"]
    sure = report.n_clusters
    most = report.max_clusters
    if sure is None:
        verdict = "too few rows to judge the gaps"
    elif most == 1:
        doubt = ", but the rows are few" if report.n_samples < FEW_ROWS else ""
        verdict = f"1 cluster: no gap holds in the input{doubt}"
    elif most == sure:
        verdict = f"{sure} clusters that lie apart in the input"
    elif sure == 1:
        verdict = f"1 cluster is sure, and up to {most} may lie apart in the input"
    else:
        verdict = f"{sure} clusters lie apart in the input, and up to {most} may"
    return [f"{count} · {verdict}", *_column_lines(report.gaps)]


def region_lines(study: Study, reading: Reading) -> list[str]:
    """Return the count of regions, and how many clusters the input makes of them."""
    if study.region_source(reading):  # which has the verdict
        return []
    labels, report = study.regions(reading)
    if reading.region_names is not None:
        labels = named_groups(study, "region", reading).labels
    n_regions = np.count_nonzero(np.bincount(labels + 1)[1:])
    return cluster_lines(format_count(int(n_regions), "region"), report)


def _column_lines(gaps: Mapping[str, Array]) -> list[str]:
    """Name the columns of few values that make gaps by themselves."""
    makers = [name for name in gaps["column"] if name is not None]
    if not makers:
        return []
    which = (
        "each gap"
        if len(makers) == np.sum(gaps["verdict"] != "joined")
        else "some gaps"
    )
    names = [excerpt(name, 24, 1) for name, _ in Counter(makers).most_common()]
    listed = " or ".join(names[:3]) + (" or another" if len(names) > 3 else "")
    verb = "is" if which == "each gap" else "are"
    return [f"{which} {verb} made by one column of few values: {listed}"]


def novelty_line(n_novel: int, n_rows: int, than: str) -> str:
    """Return how many of so many rows are unlike the "fitted" or the "other" ones."""
    verb = "is" if n_novel == 1 else "are"
    return f"{n_novel:,} of {format_count(n_rows, 'row')} {verb} unlike any {than} row"


def approximation_lines(what: str, neighbor_recall: float) -> list[str]:
    """Say so if ``what`` rests on a search that missed some true neighbors."""
    if neighbor_recall == 1:
        return []
    return [
        f"{what} from approximate neighbors ({format_share(neighbor_recall)} found)"
    ]


def columns_note(report: QualityReport, n_columns: int) -> str:
    """Say which of an embedding's columns a report is of, as far as it knows."""
    if report.n_components in (None, n_columns):
        return f"scores are of all {n_columns:,} columns, not only of those drawn"
    return f"scores are of {report.n_components} of the {n_columns:,} columns"


def reference_lines(reference_name: str | None, metric: Metric) -> list[str]:
    """Say what a map is scored against, unless that is plainly ``X`` itself."""
    by = " by cosine" if metric == "cosine" else ""
    against = f" against {reference_name}" if reference_name else ""
    return [f"scored{by}{against}"] if by or against else []
