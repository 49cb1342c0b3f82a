"""The column that tells in which rows a model fails."""

from typing import TYPE_CHECKING, Any, NamedTuple

from .._analysis import Values, free_name, read_target
from .._utils import format_number, format_share
from .terminal import Script

if TYPE_CHECKING:
    from pandas import DataFrame


class Errors(NamedTuple):
    """The names of a column of predictions, and of the one that holds their errors."""

    predictions: str
    name: str


def add_errors(
    frames: "list[DataFrame]",
    variables: list[str],
    label: str,
    prediction: str,
    script: Script,
) -> Errors:
    """Add "wrong" for classes or "error" for numbers to each frame."""
    given, predicted = frames[-1][label], frames[-1][prediction]
    are_numbers = {given.dtype.kind, predicted.dtype.kind} <= set("iuf")
    are_values = are_numbers and any(
        isinstance(read_target(each, "auto", None), Values)
        for each in (given, predicted)
    )
    name = free_name("error" if are_values else "wrong", frames[-1].columns)
    # A class such as "other" makes text of a column whose other classes are numbers.
    are_alike = (given.dtype.kind == "O") == (predicted.dtype.kind == "O")
    for frame, variable in zip(frames, variables, strict=True):
        pair = frame[[label, prediction]]
        script.add(f"pair = {variable}[{[label, prediction]!r}]")
        if are_values:
            frame[name] = pair.astype(float).diff(axis=1).iloc[:, 1].abs()
            code = "pair.astype(float).diff(axis=1).iloc[:, 1].abs()"
        else:
            kind = "object" if are_alike else "string"
            known = pair.dropna().astype(kind)
            frame[name] = (known.iloc[:, 0] != known.iloc[:, 1]).astype("boolean")
            script.lines[-1] += f".dropna().astype({kind!r})"
            code = '(pair.iloc[:, 0] != pair.iloc[:, 1]).astype("boolean")'
        script.add(f"{variable}[{name!r}] = {code}")
    if frames[-1][name].isna().all():
        raise ValueError(f"No row has both {label!r} and {prediction!r}.")
    return Errors(prediction, name)


def tell_errors(display: Any, name: str, script: Script) -> None:
    """Say how often or how far the model errs."""
    is_share = name.endswith("wrong")
    errors = display.to_frame([name])[name].dropna().astype(float)
    formatted = format_share if is_share else lambda v: format_number(float(f"{v:.3g}"))
    script.say(
        f"The prediction is wrong in {errors.sum():,.0f} of {len(errors):,} rows "
        f"({formatted(errors.mean())}), which the column {name!r} marks."
        if is_share
        else f"The prediction is off by {formatted(errors.mean())} on average; the "
        f"column {name!r} has that for each row."
    )
