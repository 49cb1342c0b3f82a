"""What the Displays of distortion and of recall show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .._analysis import Statement
from .._stats import area_above_chance
from .._utils import Array, format_count, format_share
from ..metrics import DistortionReport

N_BARS = 80


@dataclass(frozen=True)
class DistortionScene:
    """One report, and some pairs' distances before and after, of shape (n, 2)."""

    report: DistortionReport
    distances: Array | None
    title: str | None
    notes: Sequence[Statement]

    def bars(self) -> tuple[Array, Array, bool]:
        """Return the share of pairs in each bar, the edges, and if those are by log."""
        report = self.report
        if not report.n_pairs:
            return np.zeros(1), np.array([0, 2.0]), False
        low, high, eps = report.min_ratio, report.max_ratio, report.eps
        is_log = high > 10
        if is_log:
            edges = np.geomspace(max(min(low, 1 - eps), high * 1e-9), high, N_BARS + 1)
        else:
            edges = np.linspace(min(low, 1 - eps), max(high, 1 + eps), N_BARS + 1)
        upto = np.append(0, np.cumsum(report.histogram_counts)) / report.n_pairs
        inner = np.interp(edges[1:-1], report.histogram_edges, upto, left=0)
        return np.diff(np.r_[0, inner, 1]), edges, is_log

    def caption(self) -> list[Statement]:
        """Return what stands under the title."""
        report = self.report
        violations = [Statement("violations", "no pair to check")]
        if report.n_pairs:
            rate, low, high = report.violation_rate, report.min_ratio, report.max_ratio
            share = f"{'' if report.exact else '≈'}{format_share(rate)}"
            violations = [
                Statement(
                    "violations",
                    f"{share} of pairs outside the band",
                    values={"violation_rate": rate},
                ),
                Statement(
                    "ratios",
                    f"ratios {low:.3g} to {high:.3g}",
                    values={"min_ratio": low, "max_ratio": high},
                ),
            ]
        scope = "exact" if report.exact else f"sampled from {report.n_samples:,} rows"
        return [
            *violations,
            Statement("components", format_count(report.n_components, "component")),
            Statement("pairs", f"{format_count(report.n_pairs, 'pair')}, {scope}"),
            *self.notes,
        ]


@dataclass(frozen=True)
class CurveScene:
    """One report for each dimension, from the fewest up."""

    reports: Sequence[DistortionReport]
    title: str | None
    notes: Sequence[Statement]

    def caption(self) -> list[Statement]:
        """Return what stands under the title."""
        first = self.reports[0]
        holding = [report.n_components for report in self.reports if report.holds]
        found = (
            f"first holds at {min(holding):,}" if holding else "holds at none of these"
        )
        scope = f"exact on {format_count(first.n_samples, 'row')}"
        if not first.exact:
            scope = f"sampled, {first.n_samples_checked:,} of {first.n_samples:,} rows"
        return [
            Statement("first_dimension", f"eps={first.eps:g} {found}"),
            Statement("jl_bound", f"JL bound {first.jl_min_dim:,}"),
            Statement("checked_rows", scope),
            *self.notes,
        ]


@dataclass(frozen=True)
class RecallScene:
    """Recall against k, or at the one k ``n_neighbors`` against the dimension."""

    curves: Mapping[str, tuple[Array, Array]]
    intervals: Mapping[str, Array]
    n_samples: int
    n_neighbors: int | None
    title: str | None
    notes: Sequence[Statement]

    def areas(self) -> dict[str, float] | None:
        """Return the area above chance of each curve, if they are against k."""
        if self.n_neighbors is not None:
            return None
        return {
            name: area_above_chance(*curve, self.n_samples)
            for name, curve in self.curves.items()
        }

    def legend_names(self) -> list[str]:
        """Return the text of each curve in the legend."""
        areas, about = self.areas(), "≈" if self.intervals else ""
        if areas is None:
            return [str(name) for name in self.curves]
        return [f"{name} (area {about}{area:.2f})" for name, area in areas.items()]

    def caption(self) -> list[Statement]:
        """Return what stands under the title."""
        statements = [
            Statement("rows", format_count(self.n_samples, "row")),
            *self.notes,
        ]
        if self.n_neighbors is None:
            text = "area above chance: 0 is a random map, 1 a perfect one"
            statements.append(Statement("area", text))
        return statements
