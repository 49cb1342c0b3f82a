"""Giving colors to ``y`` and to what else is on show, from the options of ``plot``."""

from collections.abc import Mapping

from .._analysis import Classes, Target, Values
from .class_colors import ClassColors, PlainColor
from .coloring import Coloring
from .options import MapOptions
from .palettes import Colors
from .value_colors import color_values


def paint(target: Target, n_samples: int, options: MapOptions) -> Coloring:
    """Return the colors of a target, or raise if the options do not suit it."""
    class_colors = options.scatter_kwargs.get("cmap", options.colors)
    if target is None:
        return PlainColor.of(n_samples, class_colors)
    if isinstance(target, Classes):
        return ClassColors(target, class_colors)
    return color_values(target, options.colors, options.scatter_kwargs)


def _share_named(target: Target, colors: Mapping) -> float:
    """Return the share of the classes with rows that a mapping has a color for."""
    if not isinstance(target, Classes):
        return 0.0
    present = target.present
    return sum(target.classes[code] in colors for code in present) / max(
        len(present), 1
    )


def paint_both(
    y: Target, shown: Classes | Values, own_colors: Colors, options: MapOptions
) -> tuple[Coloring, Coloring]:
    """Return the colors of ``y``, and of another target that is on show.

    Options last from call to call, so ``colors`` may be meant for either. It goes to
    each that it suits, and must suit one. The shown one otherwise has ``own_colors``.
    """
    n = len(shown.codes if isinstance(shown, Classes) else shown.values)
    plain = options.updated(colors=None, scatter_kwargs=None)
    try:
        of_y, suits_y = paint(y, n, options), y is not None
    except ValueError:
        of_y, suits_y = paint(y, n, plain), False
    is_given = options.colors is not None or "cmap" in options.scatter_kwargs
    # Colors that were picked one by one for the classes of y are for no other use.
    is_taken = isinstance(options.colors, Mapping) and suits_y
    is_taken = is_taken and _share_named(y, options.colors) >= _share_named(
        shown, options.colors
    )
    if is_given and not is_taken:
        try:
            return of_y, paint(shown, n, options)
        except ValueError:
            if not suits_y:
                raise
    return of_y, paint(shown, n, options.updated(colors=own_colors))


def check_named(groups: Target, options: MapOptions) -> None:
    """Raise if the options ask for the names of classes, and there are none."""
    for name, value in (("kind", "text"), ("legend", "on_data"), ("edges", True)):
        if getattr(options, name) == value and not isinstance(groups, Classes):
            given = f'"{value}"' if isinstance(value, str) else value
            raise ValueError(
                f'{name}={given} needs classes: pass y, and y_type="categorical" '
                "if it looks continuous."
            )
