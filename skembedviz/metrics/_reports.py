"""The reports: what they hold and how they are shown."""

import html
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._utils import Array, format_count, format_share


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """What all reports share: they are values, and print as a table."""

    def __post_init__(self) -> None:
        for array in self._arrays().values():
            array.flags.writeable = False

    def _arrays(self) -> dict[str, Array]:
        """Return the fields that are arrays, and the arrays of those that are dicts."""
        arrays = {k: v for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        for field, table in vars(self).items():
            if isinstance(table, dict):
                arrays |= {f"{field}.{k}": v for k, v in table.items() if v is not None}
        return arrays

    def _compared_arrays(self) -> dict[str, Array]:
        return self._arrays()

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        # A stored report may lack a field that was added since.
        own, theirs = self.to_dict(), other.to_dict()
        if any(own[name] != theirs[name] for name in own.keys() & theirs):
            return False
        others = other._compared_arrays()
        return all(
            np.array_equal(array, others[name], equal_nan=array.dtype.kind == "f")
            for name, array in self._arrays().items()
            if name in others
        )

    def _table(self) -> tuple[str, dict[str, str]]:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """Return every field but the arrays, ready for JSON.

        Returns
        -------
        dict
            The fields by name. Pairs become lists, and NaN becomes None.
        """
        return {
            k: _plain(v)
            for k, v in vars(self).items()
            if not isinstance(v, np.ndarray | dict)
        }

    def __repr__(self) -> str:
        heading, rows = self._table()
        width = max(map(len, rows))
        return "\n".join([heading, *(f"  {k:<{width}}  {v}" for k, v in rows.items())])

    def _repr_html_(self) -> str:
        heading, rows = self._table()
        left = 'style="text-align: left"'
        body = "".join(
            f"<tr><th {left}>{html.escape(k)}</th><td {left}>{html.escape(v)}</td></tr>"
            for k, v in rows.items()
        )
        head = f'<tr><th colspan="2" {left}>{html.escape(heading)}</th></tr>'
        return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"


@dataclass(frozen=True, eq=False, repr=False)
class DistortionReport(Report):
    """How an embedding changed the distances between rows.

    Made by :func:`distortion_report`. A pair's *ratio* is its squared distance
    after over its squared distance before. With no pair to check, ratios are NaN.

    Parameters
    ----------
    eps : float
        A pair is a violation when ``abs(ratio - 1) > eps``.
    n_samples : int
        Rows in the data.
    n_samples_checked : int
        Rows among which all pairs were checked.
    n_components : int
        Columns in the embedding.
    n_pairs : int
        Unordered pairs that have a ratio.
    n_duplicate_pairs : int
        Pairs of duplicate input rows, which have none.
    exact : bool
        Whether every row was checked.
    min_ratio, max_ratio, mean_ratio, std_ratio : float
        Statistics of the ratios.
    max_distortion : float
        The largest ``abs(ratio - 1)``; a lower bound when sampled.
    worst_pair : tuple of int or None
        Positions in ``X`` of the two rows that have it.
    violation_rate : float
        The share of pairs that are violations.
    violation_rate_interval : tuple of float
        Its 95% interval, allowing for pairs that share a row; a point when exact.
    holds : bool
        Whether no checked pair is a violation; or, if there is a ``min_recall``,
        whether the ``recall`` reaches it.
    jl_min_dim : int
        The Johnson-Lindenstrauss bound for ``n_samples`` and ``eps``.
    histogram_counts : ndarray of shape (n_bins,)
        Pairs in each of some thousand bins of the ratio.
    histogram_edges : ndarray of shape (n_bins + 1,)
        The edges of those bins, about evenly spaced in the logarithm.
    recall, min_recall : float or None, default=None
        The share of neighbors that were kept, and the share that was required. Only
        :meth:`skembedviz.JLCheckTransformer.check` with ``min_recall`` gives them.

    Examples
    --------
    >>> from skembedviz.metrics import distortion_report
    >>> report = distortion_report([[0, 0], [3, 4], [6, 0]], [[0], [3], [6]])
    >>> report.min_ratio, report.worst_pair, report.holds
    (0.36, (0, 1), False)
    """

    eps: float
    n_samples: int
    n_samples_checked: int
    n_components: int
    n_pairs: int
    n_duplicate_pairs: int
    exact: bool
    min_ratio: float
    max_ratio: float
    mean_ratio: float
    std_ratio: float
    max_distortion: float
    worst_pair: tuple[int, int] | None
    violation_rate: float
    violation_rate_interval: tuple[float, float]
    holds: bool
    jl_min_dim: int
    histogram_counts: Array
    histogram_edges: Array
    recall: float | None = None
    min_recall: float | None = None

    def quantile(self, q: ArrayLike) -> Any:
        """Return quantiles of the ratio, to within one bin of the histogram.

        Parameters
        ----------
        q : float or array-like
            Levels in [0, 1].

        Returns
        -------
        float or ndarray
            The ratio at each level.
        """
        levels = np.asarray(q, dtype=float)
        if not ((levels >= 0) & (levels <= 1)).all():
            raise ValueError(f"q must be in [0, 1]; got {q!r}.")
        if self.n_pairs == 0:
            return (levels * np.nan)[()]
        counts, edges = self.histogram_counts, self.histogram_edges
        upto, wanted = np.cumsum(counts), levels * self.n_pairs
        at = np.searchsorted(upto, wanted)
        short = (upto[at] - wanted) / counts[at]
        return (edges[at] * short + edges[at + 1] * (1 - short))[()]

    def _table(self) -> tuple[str, dict[str, str]]:
        scope = f"exact, {format_count(self.n_samples, 'row')}"
        if not self.exact:
            scope = f"sampled, {self.n_samples_checked:,} of {self.n_samples:,} rows"
        rows = {"components": f"{self.n_components:,} (JL bound {self.jl_min_dim:,})"}
        rows["pairs"] = f"{self.n_pairs:,}" if self.n_pairs else "no pair to check"
        if self.n_duplicate_pairs:
            rows["duplicate pairs"] = f"{self.n_duplicate_pairs:,} (they have no ratio)"
        if self.n_pairs:
            outside = format_share(self.violation_rate)
            worst = f"{self.max_distortion:.4f}, rows {self.worst_pair}"
            if not self.exact:
                low, high = map(format_share, self.violation_rate_interval)
                outside += f" (95% interval {low} to {high})"
                worst = f"at least {worst}"
            rows["ratio"] = (
                f"{self.min_ratio:.5g} to {self.max_ratio:.5g} of squared distances "
                f"(mean {self.mean_ratio:.4f}, std {self.std_ratio:.4f})"
            )
            rows["max distortion"] = worst
            rows[f"outside eps={self.eps:g}"] = outside
        if self.recall is not None:
            rows["recall"] = f"{self.recall:.4f} (min_recall={self.min_recall:g})"
        rows["holds"] = "yes" if self.holds else "no"
        return f"DistortionReport ({scope})", rows


@dataclass(frozen=True, eq=False, repr=False)
class QualityReport(Report):
    """How well a map keeps the neighborhoods and the layout of its input.

    Made by :func:`quality_report`.

    Parameters
    ----------
    trustworthiness : float
        Near 1 when neighbors on the map are near in the input; 0.5 is chance.
    continuity : float
        Near 1 when neighbors in the input are near on the map; 0.5 is chance.
    recall : float
        The share of each row's input neighbors that are among its map neighbors.
    distance_spearman : float
        Rank correlation of input and map distances, on at most about 50,000
        pairs. NaN if the distances of either space are all equal.
    trustworthiness_interval, continuity_interval, recall_interval : tuple of float
        The 95% interval of each mean; a point when exact.
    n_neighbors : int
        The size of a neighborhood.
    n_samples : int
        Rows in the data.
    exact : bool
        Whether every row was scored.
    sample_indices : ndarray of shape (n_scored,)
        Positions of the scored rows, in increasing order.
    sample_trustworthiness, sample_continuity, sample_recall : ndarray
        The score of each of those rows.
    input_neighbors : ndarray of shape (n_scored, n_neighbors)
        Positions of their input neighbors, the nearest first.
    n_components : int or None, default=None
        Columns in the map that was scored; None if that was not recorded.
    n_searched : int or None, default=None
        For a stream, the rows of its sample, among which alone neighbors were sought.
        Recall among all rows is usually lower. None if they were sought among all.
    chance_recall : float or None, default=None
        The recall of a random map; None if that was not recorded.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from skembedviz.metrics import quality_report
    >>> X = load_wine().data
    >>> report = quality_report(X, 2 * X)
    >>> report.recall, report.input_neighbors.shape
    (1.0, (178, 10))
    """

    trustworthiness: float
    continuity: float
    recall: float
    distance_spearman: float
    trustworthiness_interval: tuple[float, float]
    continuity_interval: tuple[float, float]
    recall_interval: tuple[float, float]
    n_neighbors: int
    n_samples: int
    exact: bool
    sample_indices: Array
    sample_trustworthiness: Array
    sample_continuity: Array
    sample_recall: Array
    input_neighbors: Array
    n_components: int | None = None
    n_searched: int | None = None
    chance_recall: float | None = None

    def _table(self) -> tuple[str, dict[str, str]]:
        scope = f"exact, {self.n_samples:,} rows"
        if not self.exact:
            scope = f"sampled, {len(self.sample_indices):,} of {self.n_samples:,} rows"
        rows = {}
        for name in ("trustworthiness", "continuity", "recall"):
            rows[name] = f"{getattr(self, name):.4f}"
            if not self.exact:
                low, high = getattr(self, f"{name}_interval")
                rows[name] += f" (95% interval {low:.4f} to {high:.4f})"
            chance = self.chance_recall if name == "recall" else 0.5
            if chance is not None:
                rows[name] += f", {chance:.2g} by chance"
        rows["distance_spearman"] = f"{self.distance_spearman:.4f}, 0 by chance"
        neighbors = format_count(self.n_neighbors, "neighbor")
        if self.n_searched is not None:
            neighbors += " among the sample alone"
        return f"QualityReport ({scope}, {neighbors})", rows


def verdict_lines(
    n_clusters: int | None, max_clusters: int | None, gaps: dict[str, Array]
) -> dict[str, str]:
    """Return the lines of a report on its clusters and its gaps."""
    if n_clusters is None:
        return {"clusters": "too few rows to judge"}
    lines = {"clusters": f"{n_clusters}"}
    if max_clusters == 1:
        lines["clusters"] += " (no gap holds)"
    elif max_clusters not in (None, n_clusters):
        lines["clusters"] += f" (up to {max_clusters}, with the undecided gaps)"
    lines["gaps"] = ", ".join(
        f"{np.count_nonzero(gaps['verdict'] == verdict):,} {verdict}"
        for verdict in ("apart", "undecided", "joined")
    )
    # The gaps of a report from version 0.2 have no "column".
    named = () if gaps["column"] is None else gaps["column"]
    if columns := dict.fromkeys(filter(None, named)):
        lines["made by a column"] = ", ".join(columns)
    return lines


@dataclass(frozen=True, eq=False, repr=False)
class RegionReport(Report):
    """The regions of a map, and the clusters that they form in the input.

    Made by :func:`region_report`.

    Parameters
    ----------
    n_samples : int
        Rows in the data.
    n_regions : int
        Patches of the map.
    n_clusters : int or None
        Parts of the map that lie apart in the input. None means that the rows are too
        few to judge.
    exact : bool
        Whether every row was used. Past 10,000, the gaps are judged on that many,
        and the cohesion is that of 100 rows of each region.
    region_labels : ndarray of shape (n_samples,)
        The region of each row, from 0 and largest first; -1 without coordinates.
    cluster_labels : ndarray of shape (n_samples,) or None
        The same for clusters.
    cohesion : ndarray of shape (n_regions,)
        For each region, the share of its rows' 10 input neighbors that lie in it.
    gaps : dict of ndarray
        For each two regions that input neighbors link, and for the nearest two where
        nothing links one part of the map to the rest:

        - "first", "second": their numbers.
        - "verdict": "apart" if they have no cluster in common, "undecided" if only by
          ``max_cluster_labels``, and else "joined".
        - "p_value": that of the fall in density between them, adjusted for the search
          over places and scales as by Benjamini and Hochberg. "apart" is at most 0.05.
        - "depth": from 0 to 1, the share by which the density falls below that of the
          sparser side. It is 0 if they are joined, and NaN if it cannot be read.
        - "direct": False where they are joined only through other regions.
        - "links": from 0 to 1, the input neighbors that cross from one to the other,
          over what two well-mixed groups would have.
        - "column": the name of a column of few values that alone makes the gap; else
          None.
    max_clusters : int or None, default=None
        The clusters, were every undecided gap real. Only 1 means that no gap holds.
    max_cluster_labels : ndarray of shape (n_samples,) or None, default=None
        Those of each row.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from skembedviz.metrics import region_report
    >>> X, y = make_blobs([300, 200], centers=[[0, 0], [9, 0]], random_state=0)
    >>> report = region_report(X, X)
    >>> report.n_clusters, bool((report.cluster_labels == y).all())
    (2, True)
    """

    n_samples: int
    n_regions: int
    n_clusters: int | None
    exact: bool
    region_labels: Array
    cluster_labels: Array | None
    cohesion: Array
    gaps: dict[str, Array]
    max_clusters: int | None = None
    max_cluster_labels: Array | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        gaps = state["gaps"]
        if gaps.get("verdict") is None:
            # Version 0.2 stored only whether each gap held, and left none undecided.
            # Up to 0.4.1, such a report was stored again with None for the verdicts.
            verdicts = np.where(gaps["holds"], "apart", "joined")
            gaps = gaps | {"verdict": verdicts, "links": None, "column": None}
        vars(self).update(state, gaps=gaps)

    def _table(self) -> tuple[str, dict[str, str]]:
        rows = {"regions": f"{self.n_regions}"}
        rows |= verdict_lines(self.n_clusters, self.max_clusters, self.gaps)
        low, high = (end.reduce(self.cohesion) for end in (np.fmin, np.fmax))
        rows["cohesion"] = f"{low:.2f} to {high:.2f}"
        scope = "exact" if self.exact else "sampled"
        return f"RegionReport ({scope}, {format_count(self.n_samples, 'row')})", rows
