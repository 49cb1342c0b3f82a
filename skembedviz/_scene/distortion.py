"""What the two Displays of distortion show."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .._utils import Array, format_count, format_share
from ..metrics import DistortionReport

N_BARS = 80


@dataclass(frozen=True)
class DistortionScene:
    """One report, and some pairs' distances before and after, of shape (n, 2)."""

    report: DistortionReport
    distances: Array | None
    title: str | None
    notes: Sequence[str]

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

    def caption(self) -> list[str]:
        """Return the lines under the title."""
        report = self.report
        parts = ["no pair to check"]
        if report.n_pairs:
            parts = [
                f"{'' if report.exact else '≈'}{format_share(report.violation_rate)} "
                "of pairs outside the band",
                f"ratios {report.min_ratio:.3g} to {report.max_ratio:.3g}",
            ]
        scope = "exact" if report.exact else f"sampled from {report.n_samples:,} rows"
        about = [
            format_count(report.n_components, "component"),
            f"{format_count(report.n_pairs, 'pair')}, {scope}",
            *self.notes,
        ]
        return [" · ".join(parts), " · ".join(about)]


@dataclass(frozen=True)
class CurveScene:
    """One report for each dimension, from the fewest up."""

    reports: Sequence[DistortionReport]
    title: str | None
    notes: Sequence[str]

    def caption(self) -> list[str]:
        """Return the lines under the title."""
        first = self.reports[0]
        holding = [report.n_components for report in self.reports if report.holds]
        found = (
            f"first holds at {min(holding):,}" if holding else "holds at none of these"
        )
        scope = f"exact on {format_count(first.n_samples, 'row')}"
        if not first.exact:
            scope = f"sampled, {first.n_samples_checked:,} of {first.n_samples:,} rows"
        return [
            f"eps={first.eps:g} {found} · JL bound {first.jl_min_dim:,} · {scope}",
            *self.notes,
        ]
