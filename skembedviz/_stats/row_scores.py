"""A score for each row, from the neighbor graph: recall, label agreement, novelty."""

from typing import NamedTuple

import numpy as np

from .._neighbors import NeighborGraph, Neighbors, are_among, true_distances
from .._utils import Array, Matrix, slices
from .duplicates import without_near_copies

AGREEMENT_NEIGHBORS = 30
NOVELTY_NEIGHBORS = 3
NOVELTY_QUANTILE = 0.99  # share of the known rows whose novelty is at most 1


class RowScores(NamedTuple):
    """A score for each row, NaN where there is none."""

    values: Array
    neighbor_recall: float  # the share of true neighbors that they rest on


def recall_of_every_row(
    in_input: NeighborGraph, on_map: NeighborGraph, k: int
) -> RowScores:
    """Return the share of each row's ``k`` input neighbors that the map keeps."""
    true, input_recall = in_input.nearest_rows(k)
    shown, map_recall = on_map.nearest_rows(k)
    rows = in_input.order
    values = np.full(len(true), np.nan)
    if true.shape[1]:
        values[rows] = are_among(true[rows], shown[rows]).mean(axis=1)
    return RowScores(values, min(input_recall, map_recall))


class Agreement(NamedTuple):
    """What the input neighbors of each row say of its class."""

    scores: RowScores
    suggested: Array  # the code of the class with the most votes; -1 without a label


def count_votes(own: Array, votes: Array, n_peers: Array) -> tuple[Array, Array]:
    """Return the agreement of some rows, and the class that most votes are for.

    ``votes`` holds the classes of each row's neighbors, the nearest first, and
    ``n_peers`` how many other rows its own class has.
    """
    ranks = np.arange(1, votes.shape[1] + 1)
    weights = ranks**-0.5
    # For each neighbor, the weight of all those that are of its class.
    support = (votes[:, :, None] == votes[:, None, :]) @ weights
    winner = votes[np.arange(len(votes)), support.argmax(axis=1)]
    # A class of five can fill only four places, so that is full agreement.
    attainable = np.cumsum(weights)[np.clip(n_peers, 1, len(ranks)) - 1]
    agreement = np.minimum((votes == own[:, None]) @ weights / attainable, 1)
    # Without a vote a row ranks below any that has one, and the lower the more
    # its neighbors are of one mind.
    discord = np.maximum(1 - support.max(axis=1) / weights.sum(), 0)
    scores = np.where(agreement > 0, agreement, discord * weights[-1] / weights.sum())
    return scores, np.where(scores > 0.5, own, winner)


def label_agreement(graph: NeighborGraph, codes: Array) -> Agreement:
    """Compare each row's class with those of its neighbors; -1 is a missing label."""
    labeled = np.flatnonzero(codes[graph.order] >= 0)
    if len(labeled) < 2:
        raise ValueError("Label agreement needs at least two rows with a label in y.")
    voters = graph.among(labeled, AGREEMENT_NEIGHBORS)
    own = codes[voters.order]
    n_peers = np.bincount(own)[own] - 1
    scores = np.full(len(codes), np.nan)
    suggested = np.full(len(codes), -1)
    for part in slices(len(voters), 1024):
        rows = voters.order[part]
        votes = own[voters.found.indices[part, :AGREEMENT_NEIGHBORS]]
        scores[rows], suggested[rows] = count_votes(own[part], votes, n_peers[part])
    return Agreement(RowScores(scores, voters.found.recall), suggested)


class Novelty:
    """The rows of a graph, and how far they usually are from each other."""

    def __init__(self, graph: NeighborGraph) -> None:
        self.graph = graph
        self.distinct, self.places = without_near_copies(graph)
        self.k = min(NOVELTY_NEIGHBORS, self.distinct.k)
        if self.k == 0:
            raise ValueError(
                "Novelty needs at least two distinct rows in X, to tell how far apart "
                "rows usually are."
            )
        self.distances = self._mean_distance(self.distinct.found)
        self.scale = np.quantile(self.distances, NOVELTY_QUANTILE)

    def _mean_distance(self, found: Neighbors) -> Array:
        nearest = found.distances[:, : self.k]
        return true_distances(nearest, self.graph.search.metric).mean(axis=1)

    def of_own_rows(self) -> RowScores:
        """Return the novelty of each row of ``X``, left out with its copies."""
        X = self.graph.X
        values = np.full(X.shape[0], np.nan)
        values[self.graph.order] = self.distances[self.places] / self.scale
        if len(empty := np.flatnonzero(np.isnan(values))):
            values[empty] = self.of(X[empty[:1]]).values
        return RowScores(values, self.distinct.found.recall)

    def of(self, X_new: Matrix) -> RowScores:
        """Return the novelty of other rows, which ``check_new_rows`` has passed."""
        found = self.distinct.index.query(X_new, self.k, **self.graph.search.keywords())
        recall = min(self.distinct.found.recall, found.recall)
        return RowScores(self._mean_distance(found) / self.scale, recall)
