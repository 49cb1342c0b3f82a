"""What the sheets of single rows say of each."""

from typing import Any, cast

import numpy as np

from .._analysis import (
    LABEL_AGREEMENT,
    LABEL_QUALITY,
    NOVELTY,
    RECALL,
    SUGGESTED_Y,
    Classes,
    Statement,
    Study,
    Y,
    excerpt,
    unusual_values,
)
from .._mpl import Card
from .._scene import Scene
from .._utils import Array, check_positions

MAX_CARDS = 200
FINDING_CARDS = 24  # the clearest rows of a finding


def check_card_rows(rows: Any, n_samples: int) -> Array:
    """Return the positions of some rows, if they are few enough for a sheet."""
    if isinstance(rows, Statement):
        if rows.rows is None or len(rows.rows) == 0:
            raise ValueError(f"This finding has no rows of this Display: {rows}")
        rows = rows.rows[:FINDING_CARDS]
    positions = check_positions(rows, n_samples, "rows")
    if not 0 < len(positions) <= MAX_CARDS:
        raise ValueError(
            f"rows must name 1 to {MAX_CARDS} rows; got {len(positions):,}."
        )
    return positions


def plain_cards(study: Study, scene: Scene, rows: Array) -> list[Card]:
    """Return a card for each row, with its odd features if it has nothing to show."""
    fitted = study.fitted
    has_content = scene.images is not None or scene.texts is not None
    if has_content or not (study.tables and fitted.tables):
        return [Card(scene, row) for row in rows.tolist()]
    odd = unusual_values(study.tables[0], rows, fitted.tables[0])
    return [
        Card(
            scene,
            row,
            [f"{excerpt(e.feature, 20, 1)} {e.size:+.1f} SD" for e in own[:4]],
        )
        for row, own in zip(rows.tolist(), odd, strict=True)
    ]


def neighbor_cards(study: Study, scene: Scene, rows: Array) -> list[Card]:
    """Return a card for each row; among neighbors a label says enough."""
    if scene.target is None:
        return plain_cards(study, scene, rows)
    return [Card(scene, row) for row in rows.tolist()]


def sample_cards(
    study: Study, scene: Scene, rows: Array, of_finding: bool
) -> list[Card]:
    """Return a card for each row, with its scores and any other label it may have."""
    pool = study.labeled_pool() if LABEL_AGREEMENT.is_possible(study) else None
    # A sheet suggests the label that its finding, or the colors of its map, rest on.
    wants_model = of_finding or scene.column in (LABEL_QUALITY, SUGGESTED_Y)
    has_model = wants_model and pool is not None
    judge: Any = None
    if pool is not None:
        classes, start = cast(Classes, pool.target), pool.n_samples - study.n_samples
        judge = pool.label_quality(classes) if has_model else pool.agreement(classes)
    score, source = ("quality", "likely") if has_model else ("agreement", "neighbors")
    novelty = None if scene.column is NOVELTY else NOVELTY.known(study)
    recall = RECALL.known(study)
    cards = []
    for card in plain_cards(study, scene, rows):
        row, notes, flag = card.row, [], ""
        if scene.column not in (Y, LABEL_QUALITY if has_model else LABEL_AGREEMENT):
            width = 32 if card.has_words() else 20
            notes.append(excerpt(scene.describe_color(row), width, 1))
        if novelty is not None:
            notes.append(f"novelty: {cast(Array, novelty.values)[row]:.2f}")
        if judge is not None and (suggested := judge.suggested[start + row]) >= 0:
            notes.append(f"{score}: {judge.scores.values[start + row]:.2f}")
            # Where classes overlap, another may be likelier and this one still right.
            is_trusted = has_model and judge.scores.values[start + row] > 0.5
            if suggested != classes.codes[start + row] and not is_trusted:
                flag = f"{source}: {classes.names[suggested]}"
        if not notes and recall and (kept := cast(Array, recall.values)[row]) >= 0:
            notes.append(f"recall: {kept:.2f}")
        if row in scene.novel:
            flag = "novel"
        cards.append(card._replace(notes=notes, flag=flag))
    return cards


def pair_positions(rows: Any) -> tuple[Any, Any, Array | None] | None:
    """Return the first rows, the second and their distances, if these are pairs."""
    if isinstance(rows, Statement):
        if "originals" not in rows.values or rows.rows is None:
            return None
        new = rows.rows[: FINDING_CARDS // 2]
        return rows.values["originals"][: len(new)], new, None
    is_result = isinstance(rows, tuple) and len(rows) in (2, 3)
    if is_result and all(np.ndim(part) == 1 for part in rows):
        if len({len(part) for part in rows}) > 1:
            raise ValueError("The parts of rows must be of one length, to make pairs.")
        return rows[0], rows[1], np.asarray(rows[2]) if len(rows) == 3 else None
    if np.ndim(rows) == 2 and np.shape(rows)[1] == 2:
        return np.asarray(rows)[:, 0], np.asarray(rows)[:, 1], None
    return None


def pair_cards(
    study: Study, scene: Scene, first: Any, second: Any, distances: Array | None
) -> list[Card]:
    """Return each pair's cards in turn. Of added rows, the first is a fitted one."""
    if not 0 < 2 * len(first) <= MAX_CARDS:
        raise ValueError(
            f"rows must hold 1 to {MAX_CARDS // 2} pairs; got {len(first):,}."
        )
    sides = (study.fitted, scene.base or scene, first), (study, scene, second)
    left, right = (
        plain_cards(own, shown, check_positions(rows, own.n_samples, "rows"))
        for own, shown, rows in sides
    )
    cards = []
    for place, (a, b) in enumerate(zip(left, right, strict=True)):
        notes = [] if distances is None else [f"distance {distances[place]:.3g}"]
        labels = {c.scene.target.describe(c.row) for c in (a, b) if c.scene.target}
        differs = isinstance(scene.target, Classes) and len(labels) == 2
        cards += [
            a._replace(notes=[""] * len(notes)),
            b._replace(notes=notes, flag="other label" if differs else ""),
        ]
    return cards


def check_row(index: Any, n_samples: int, name: str) -> int:
    """Return the position of one row, from 0."""
    if not (isinstance(index, int | np.integer) and -n_samples <= index < n_samples):
        raise IndexError(
            f"{name} must be a row position below {n_samples:,}; got {index!r}."
        )
    return int(index) % n_samples


def flagged(cards: list[Card], known: Array, flag: str) -> list[Card]:
    """Return the cards, with a flag on those of rows that are not among the known."""
    return [c if c.row in known else c._replace(flag=flag) for c in cards]
