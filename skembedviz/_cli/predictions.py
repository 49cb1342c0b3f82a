"""Where a model fails: a column that tells the wrong rows, and the worst groups."""

from typing import TYPE_CHECKING, Any

from .._analysis import Values, free_name, read_target
from .._inputs import warn
from .._utils import format_number, format_share
from .terminal import Script

if TYPE_CHECKING:
    from pandas import DataFrame

N_TOLD = 3  # groups of each kind
LEVEL = 0.05  # of the false discovery rate


def add_errors(
    frames: "list[DataFrame]",
    variables: list[str],
    label: str,
    prediction: str,
    script: Script,
) -> str:
    """Add "wrong" for classes or "error" for numbers to each frame; return its name."""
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
    if not are_values and frames[-1][name].all():
        warn(f"No {prediction!r} equals its {label!r}. Are they spelled alike?")
    return name


def tell_errors(display: Any, name: str, script: Script) -> None:
    """Say how often or how far the model errs, and where significantly more."""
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
    groupings = {"map_region": "region"}
    if not isinstance(read_target(display.y, "auto", None), Values):
        groupings["map_y"] = "class"
    owner = "display" if type(display).__name__ in script.ours else "display.map"
    for by, noun in groupings.items():
        groups = display.describe(by, columns=[name])
        script.add(f"errors_by_{noun} = {owner}.describe({by!r}, columns=[{name!r}])")
        mean, q = groups[f"{name}_mean"], groups[f"{name}_q_value"]
        worst = groups[(mean > errors.mean()) & (q < LEVEL)]
        worst = worst.sort_values(f"{name}_mean", ascending=False, kind="stable")
        if worst.empty:
            script.say(f"It fails in no {noun} significantly more than in the others.")
        for key, line in worst[:N_TOLD].iterrows():
            which = f"{key} ({line['name']})" if noun == "region" else line["name"]
            amount = formatted(line[f"{name}_mean"])
            script.say(
                f"  In {noun} {which}, of {line['size']:,} rows: "
                f"{f'{amount} wrong' if is_share else f'off by {amount}'} "
                f"(q = {line[f'{name}_q_value']:.1g})."
            )
    script.say("")
