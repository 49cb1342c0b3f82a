"""The colors and the caption of a map of two sets."""

from collections import Counter

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, TwoSlopeNorm

from .._analysis import (
    SIGNIFICANT,
    Classes,
    Reading,
    Study,
    count_copies,
    drift_column,
    drift_from_base,
    region_changes,
)
from .._utils import format_count
from ..metrics import DriftReport
from .class_colors import ClassColors
from .coloring import Coloring
from .options import MapOptions
from .value_colors import color_values

COLORS = {
    "new": "#c3122e",
    "grew": "#f58a2e",
    "same": "#b9bdc4",
    "shrank": "#56b4e9",
    "gone": "#1f48b8",
    "cannot tell": "#b9bdc4",
}
SET_COLORS = {"old": "#56b4e9", "new": "#c3122e"}
RAMP = LinearSegmentedColormap.from_list("drift", list(COLORS.values())[4::-1])


def drift_coloring(study: Study, name: str, options: MapOptions) -> Coloring:
    """Return the colors of one of ``DRIFT_COLUMNS``."""
    column = drift_column(study, options.reading, name)
    if isinstance(column, Classes):
        own = COLORS if name == "change" else SET_COLORS
        given = options.colors if isinstance(options.colors, dict) else {}
        return ClassColors(column, own | given)
    usual = float(np.clip(np.nan_to_num(study.drift().new_share), 0.01, 0.99))
    return color_values(column, RAMP, {"norm": TwoSlopeNorm(usual, 0, 1)})


def p_text(report: DriftReport) -> str:
    """Return the p-value as a caption has it."""
    p = report.p_value or 0
    return f"(p = {p:.3f})" if p < 0.1 else f"(p = {p:.2f})"


def drift_lines(study: Study, reading: Reading) -> list[str]:
    """Return whether the two sets differ, and how many regions changed."""
    report = study.drift()
    sizes = f"{report.n_samples:,} old and {format_count(report.n_new, 'new row')}"
    if report.n_copies:
        sizes += f" · {report.n_copies:,} repeated, and counted once"
    if report.p_value is None:
        return ["too few distinct rows to tell whether the sets differ", sizes]
    verdict = (
        "the sets differ" if report.p_value < SIGNIFICANT else "no difference found"
    )
    counts = Counter(region_changes(study, reading).change.tolist())
    changed = [f"{counts[c]} {c}" for c in COLORS if c != "same" and counts[c]]
    parts = [f"{verdict} {p_text(report)}"]
    parts += [f"regions: {', '.join(changed)}"] if changed else []
    return [" · ".join(parts), sizes]


def added_lines(study: Study) -> list[str]:
    """Say so if added rows differ from the fitted ones as a set, or repeat them."""
    report = drift_from_base(study)
    n_copies = count_copies(study)
    parts = []
    if report is not None and (report.p_value or 1) < SIGNIFICANT:
        parts.append(f"as a set they differ from the fitted rows {p_text(report)}")
    if n_copies:
        copies = (
            "is a copy of a fitted row"
            if n_copies == 1
            else "are copies of fitted rows"
        )
        parts.append(f"{n_copies:,} {copies}")
    return parts
