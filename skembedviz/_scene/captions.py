"""Which statements stand under the title of a figure, and on which lines."""

from collections.abc import Iterable, Sequence

from .._analysis import DriftStudy, Statement, Study, score_statements

# The kinds of statement that share a line, where one follows another.
LINES = (
    {"trustworthiness", "recall", "fit_time"},
    {"distance_spearman", "fit_time"},
    {"reference", "empty_rows"},
    {"regions", "groups", "clusters", "shades"},
    {"drift", "changed_regions", "effect_size"},
    {"flood", "changed_columns"},
    {"set_sizes", "repeated_rows", "shared_rows"},
    {"label_agreement", "shared_neighbors"},
    {"violations", "ratios"},
    {"components", "pairs", "rescaled", "measured_against"},
    {"first_dimension", "jl_bound", "checked_rows"},
    {"rows", "scored_rows", "curve_metric"},
)
# The kinds that a map's figure leaves to ``findings`` and ``methods_text``. It keeps
# the scores, the statement that it is about, and the warnings.
DETAILS = {
    "added_reference",
    "approximate_neighbors",
    "changed_columns",
    "flood",
    "parent_regions",
    "repeated_rows",
    "set_sizes",
}


def caption_lines(statements: Iterable[Statement]) -> list[str]:
    """Return the text of a caption, line by line."""
    lines: list[str] = []
    last = ""
    for statement in statements:
        if any({last, statement.kind} <= kinds for kinds in LINES):
            lines[-1] += f" · {statement}"
        else:
            lines.append(str(statement))
        last = statement.kind
    return lines


def figure_lines(statements: Iterable[Statement]) -> list[str]:
    """Return the lines under the title of a map."""
    return caption_lines(each for each in statements if each.kind not in DETAILS)


def one_line(statements: Iterable[Statement]) -> str:
    """Return the text of a caption where there is room for one line only."""
    return " · ".join(map(str, statements))


def map_caption(
    study: Study,
    fit_time: float | None,
    of_colors: Sequence[Statement],
    is_panel: bool,
) -> list[Statement]:
    """Return the caption of a map: its scores, their scope, and what it shows."""
    scores = score_statements(study.report, study.chance_recall, fit_time, is_panel)
    statements = [*scores, *study.scope_statements(), *of_colors]
    if isinstance(study, DriftStudy):  # whose verdict is what the picture is about
        return study.change_statements() + statements
    return statements + study.change_statements()
