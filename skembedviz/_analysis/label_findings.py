"""The findings about the classes of ``y``: wrong labels, and classes that mix."""

from collections import Counter
from typing import cast

import numpy as np
from scipy.special import bdtrc, betaincinv

from .._stats import LabelQuality, WrongLabels, find_wrong_labels
from .._utils import Array, format_count
from .columns import LABEL_QUALITY
from .statements import Statement
from .study import Study
from .targets import Classes
from .texts import excerpt

MAX_PAIRS = 3
# Where classes only touch, fewer rows of one than these lie among the other.
MIXED_SHARE = 0.08
MIN_MIXED_ROWS = 12
SMALL_CLASS_SHARE = 0.25  # which counts however few the rows are
MIN_RELATION = 0.05  # on a scale from chance, 0, to labels that the input determines
MIN_UNRELATED_ROWS = 50  # fewer may hide a relation


def _classes(study: Study) -> Classes | None:
    """Return the classes, if there is an input and two of them can be learned."""
    if not LABEL_QUALITY.is_possible(study):
        return None
    classes = cast(Classes, study.target)
    return classes if np.isfinite(study.label_quality(classes).margins).any() else None


def _wrong(study: Study, classes: Classes) -> WrongLabels:
    distinct = study.map.reference.graph.distinct.graph.order
    quality = study.label_quality(classes)
    return study.cache.once(
        ("wrong labels", classes.key),
        lambda: find_wrong_labels(quality, classes.labels, distinct),
    )


def _quoted(classes: Classes, code: int) -> str:
    return f'"{excerpt(classes.names[code], 60, 1)}"'


def _sample_note(quality: LabelQuality) -> str:
    n = quality.n_sampled
    return "" if n is None else f" (by a model of {n:,} sampled rows)"


def _pairs(given: Array, suggested: Array) -> Counter[tuple[int, int]]:
    return Counter(zip(given.tolist(), suggested.tolist(), strict=True))


def wrong_labels(study: Study) -> list[Statement]:
    """State about how many labels are wrong, if there is evidence that any are."""
    classes = _classes(study)
    if classes is None:
        return []
    wrong = _wrong(study, classes)
    wrong = wrong._replace(rows=wrong.rows[study.is_subject[wrong.rows]])
    if len(wrong.rows) == 0:
        return []
    quality, n = study.label_quality(classes), len(wrong.rows)
    text = f"About {format_count(round(n, 2 - len(str(n))), 'label')}"
    text += f" look{'s' if n == 1 else ''} wrong{_sample_note(quality)}."
    values = {
        "n_wrong": n,
        "share": n / int(np.sum(classes.labels[study.is_subject] >= 0)),
        "p_value": float(wrong.p_value),
        "n_sampled": quality.n_sampled,
    } | dict.fromkeys(["label", "suggested_label", "n_of_pair"])
    pairs = _pairs(classes.labels[wrong.rows], quality.suggested[wrong.rows])
    ((given, suggested), most), *others = pairs.most_common(2)
    # A sign test: the commonest pair stands out if it is clearly ahead of the next.
    if bdtrc(most - 1, most + sum(count for _, count in others), 0.5) < 0.01:
        text += (
            f" Most often, {_quoted(classes, given)} should be "
            f"{_quoted(classes, suggested)}."
        )
        values["label"] = classes.names[given]
        values["suggested_label"] = classes.names[suggested]
        values["n_of_pair"] = most
    explanation = (
        "These rows lie deep among those of another class, more often than classes "
        "that overlap would explain. That class is their suggested label. Look at them "
        "before you change any: a label may be right for a reason that is not in the "
        "input."
    )
    return [Statement("labels", text, explanation, values, wrong.rows)]


def _unrelated(study: Study, classes: Classes) -> list[Statement]:
    """State that neither the model nor the neighbors predict the labels, if so."""
    quality = study.label_quality(classes)
    rows = np.flatnonzero(quality.suggested >= 0)
    counts = np.bincount(classes.labels[rows])
    rows = rows[counts[classes.labels[rows]] > 1]
    shares = counts[classes.labels[rows]] / len(rows)
    # McFadden's R², and the agreement beyond chance as in Cohen's kappa.
    explained = 1 - np.log(quality.likelihoods[rows] + 1e-3 * shares).sum() / (
        np.log(shares).sum()
    )
    agreement = study.agreement(classes).scores.values[rows].mean()
    chance = shares.mean()
    relation = max(explained, (agreement - chance) / (1 - chance))
    if relation >= MIN_RELATION or len(rows) < MIN_UNRELATED_ROWS:
        return []
    text = (
        f"The labels have hardly any relation to the input: neighbors agree on "
        f"{agreement:.0%} of them, against {chance:.0%} by chance."
    )
    explanation = (
        "Rows that are alike do not have the same label. The columns may say little "
        "about it, some of a large scale may drown the others, or the labels may be in "
        "another order than the rows."
    )
    values = {"label_agreement": float(agreement), "chance": float(chance)}
    rows = rows[np.argsort(quality.scores.values[rows], kind="stable")]
    return [Statement("confusion", text, explanation, values, rows)]


def _mixed_pair(
    study: Study, classes: Classes, among: Array, a: int, b: int
) -> Statement:
    """State how far two classes mix; ``among`` is the class that a row lies among."""
    quality, codes = study.label_quality(classes), classes.labels
    sides = (codes == a) & (among == b), (codes == b) & (among == a)
    shares = [float(sides[i].sum() / classes.counts[c]) for i, c in enumerate((a, b))]
    rows = np.flatnonzero(sides[0] | sides[1])
    back = "under 1%" if 0 < shares[1] < 0.01 else f"{shares[1]:.0%}"
    text = (
        f"{_quoted(classes, a)} mixes with {_quoted(classes, b)}: {shares[0]:.0%} of "
        f"its {classes.counts[a]:,} rows lie among that class, and {back} the "
        f"other way round{_sample_note(quality)}."
    )
    explanation = (
        "A row lies among a class if both its neighbors in the input and a model that "
        "has not seen its label point to it. The two classes may mean much the same, "
        "or the input may lack what tells them apart."
    )
    values = {
        "classes": [classes.names[a], classes.names[b]],
        "shares": shares,
        "n_rows": len(rows),
        "n_sampled": quality.n_sampled,
    }
    rows = rows[np.argsort(quality.scores.values[rows], kind="stable")]
    return Statement("confusion", text, explanation, values, rows)


def confusion(study: Study) -> list[Statement]:
    """State which pairs of classes mix most in the input, or that all of them do."""
    if (classes := _classes(study)) is None:
        return []
    if unrelated := _unrelated(study, classes):
        return unrelated
    codes, suggested = classes.labels, study.label_quality(classes).suggested
    # Both must agree. In many dimensions, neighbors cross a border that is sharp.
    is_among = (suggested == study.agreement(classes).suggested) & (suggested != codes)
    among = np.where(is_among, suggested, -1)
    pairs = _pairs(codes[is_among], among[is_among])
    is_among[_wrong(study, classes).rows] = False  # which have their own finding
    ranked = []
    for (a, b), n in _pairs(codes[is_among], among[is_among]).items():
        size = classes.counts[a]
        least = betaincinv(n, size - n + 1, 0.01)  # the share, with 99% confidence
        if n >= max(MIXED_SHARE * size, MIN_MIXED_ROWS) or least > SMALL_CLASS_SHARE:
            ranked.append((-least, min(a, b), max(a, b)))
    mixed = dict.fromkeys((a, b) for _, a, b in sorted(ranked))
    statements = []
    for a, b in list(mixed)[:MAX_PAIRS]:
        if pairs[a, b] / classes.counts[a] < pairs[b, a] / classes.counts[b]:
            a, b = b, a
        statements.append(_mixed_pair(study, classes, among, a, b))
    return statements
