"""What each column is for, by the flags and by guesses, and what the user is told."""

import difflib
import unicodedata
from argparse import Namespace
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

import numpy as np

from .._inputs import DATES, LISTS, NUMBERS, TEXT, Tables, warn
from .._reducers import KINDS, ColumnKinds
from .._stats import time_columns
from .._utils import format_count, is_list
from .terminal import Script, listed

if TYPE_CHECKING:
    from pandas import Series

ROLES = ("vector", "text", "image", "label", "prediction", "id", "group", "x", "y")
OVERRIDES = {NUMBERS: "--decimal", DATES: "--date-format"}
SHORT_LIST = 4  # whole numbers, such as tags or a box, which are seldom an embedding
FEW_CATEGORIES = 2  # columns, which alone make little more than a table of counts
MAX_GUESSES = 10  # that are printed
MAX_COMPARED = 1000  # labels of a column, among which like spellings are looked for


def find_columns(
    patterns: Sequence[str] | None, names: Collection[str], option: str, where: str
) -> list[str]:
    """Return the columns that some names or patterns stand for, in their own order."""
    found = set()
    for given in patterns or ():
        for pattern in [given] if given in names else map(str.strip, given.split(",")):
            matches = [pattern] if pattern in names else []
            matches = matches or [name for name in names if fnmatchcase(name, pattern)]
            found.update(matches or [_find_column(pattern, names, option, where)])
    return [name for name in names if name in found]


def _find_column(given: str, names: Collection[str], option: str, where: str) -> str:
    """Return the column of this name, or else the one that differs only in case."""
    if given in names:
        return given
    alike = [name for name in names if _spelling(name) == _spelling(given)]
    if len(alike) != 1:
        close = difflib.get_close_matches(given, names, 1)
        raise ValueError(
            f"--{option} {given!r} is not a column of {where}, which has "
            f"{listed(map(repr, names))}."
            + "".join(f" Did you mean {c!r}?" for c in close)
        )
    return alike[0]


def _spelling(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip(" .")


def _holds_vectors(cells: "Series", is_alone: bool) -> bool:
    """Tell whether lists are an embedding, even if some of them are broken."""
    lists = [
        np.asarray(c, object if isinstance(c, list) else None)
        for c in cells[:1000]
        if is_list(c) and len(c)
    ]
    if not lists or max(map(len, lists)) < 2:
        return False
    parts = [part for each in lists[:50] for part in each if part is not None]
    if not all(isinstance(p, int | float | np.number) for p in parts):
        return False
    if any(np.isfinite(part) and part % 1 for part in parts):
        return True
    lengths = list(map(len, lists))
    usual = max(set(lengths), key=lengths.count)
    return lengths.count(usual) > 0.9 * len(lists) and (usual > SHORT_LIST or is_alone)


@dataclass
class Plan:
    """What is mapped, and what becomes of each column.

    ``kind`` is "vectors", "texts", "images", "table", "matrix" (columns of numbers as
    they are), or "nothing" for a ready map alone.
    """

    names: list[str]  # all that are not dropped
    roles: dict[str, str]  # by option
    kind: str = "nothing"
    mapped: dict[str, str] = field(default_factory=dict)  # the kind of each, of a table
    forced: list[str] = field(default_factory=list)  # that the encoder would leave out
    left_out: dict[str, str] = field(default_factory=dict)  # why, for each
    kept: list[str] = field(default_factory=list)
    times: list[str] = field(default_factory=list)  # that a DriftDisplay leaves out

    @property
    def carried(self) -> list[str]:
        """The columns that are not mapped, and that the page holds."""
        away = {*self.mapped, self.roles.get("vector")}
        away |= self.left_out.keys() - set(self.kept)
        return [name for name in self.names if name not in away]


def _warn_of_like_spellings(name: str, labels: "Series") -> None:
    distinct = [each for each in labels.dropna().unique() if isinstance(each, str)]
    first_of: dict[str, str] = {}
    for label in distinct if len(distinct) <= MAX_COMPARED else ():
        if (first := first_of.setdefault(_spelling(label), label)) != label:
            warn(f"In the column {name!r}, {first!r} and {label!r} are two labels.")
            return


def _asked_by_name(arguments: Namespace) -> set[str]:
    """Return what --columns names, which no guess may then keep out of the map."""
    given = arguments.columns or ()
    return {name.strip() for each in given for name in (each, *each.split(","))}


def _named(tables: Tables, arguments: Namespace, script: Script) -> Plan:
    """Return the columns that are not dropped, and those that have a role."""
    sheet, every = tables.sheets[-1], tables.columns
    where = sheet.path.name
    dropped = set(find_columns(arguments.drop, every, "drop", where))
    # Of two subsets of one frame, pandas may store the index of only one.
    for name in {each.roles["id"] for each in tables.sheets if "id" in each.roles}:
        if len(every[name].parts) < len(tables.sheets) and name not in dropped:
            dropped.add(name)
            script.say(f"Left out, for only one file has them: the row names {name!r}.")
    names = [name for name in every if name not in dropped]
    for each in tables.sheets:
        if lacking := [name for name in names if name not in each.columns]:
            raise ValueError(
                f"{each.path.name} lacks columns of the other file: {listed(lacking)}. "
                "Rename them, or leave them out with --drop."
            )
    roles = {}
    for option in ROLES:
        if (given := getattr(arguments, option)) is not None:
            roles[option] = _find_column(given, every, option, where)
            if roles[option] in dropped:
                raise ValueError(
                    f"--drop leaves out {given!r}, which --{option} needs."
                )
    asked = _asked_by_name(arguments)
    for option, name in sheet.roles.items():
        is_taken = name in roles.values() and not sheet.path.is_dir()
        if not (option in roles or name in dropped or name in asked or is_taken):
            roles[option] = name
            if not sheet.path.is_dir():
                script.say(f"The column {name!r} is taken for --{option}.")
    kept = find_columns(arguments.keep, names, "keep", where)
    return Plan(names, roles, kept=kept)


def _choose_kind(plan: Plan, tables: Tables, arguments: Namespace) -> list[str]:
    """Decide what is mapped, and return the columns that a table would offer."""
    sheet, roles = tables.sheets[-1], plan.roles
    free = [name for name in plan.names if name not in roles.values()]
    if arguments.columns:
        chosen = find_columns(arguments.columns, tables.columns, "columns", "")
        plan.kind = "table"
        if not (offered := [name for name in chosen if name in set(free)]):
            raise ValueError("Each of --columns is dropped, or named by another flag.")
        return offered
    if not ("vector" in roles or arguments.model or "x" in roles):
        found = [
            name
            for name in free
            if tables.columns[name].kind == LISTS
            and _holds_vectors(tables.columns[name].parts[-1], len(plan.names) == 1)
        ]
        if len(found) > 1:
            raise ValueError(f"There are vectors in {found}. Choose one with --vector.")
        if found:
            roles["vector"] = found[0]
    offered = [
        name for name in free if name not in {*sheet.metadata, *sheet.roles.values()}
    ]
    are_numbers = all(
        tables.columns[name].kind == NUMBERS
        and not any(part.hasnans for part in tables.columns[name].parts)
        for name in offered
    )
    is_bare = len(offered) > 1 and are_numbers and not sheet.has_header
    if "vector" in roles:
        plan.kind = "vectors"
    elif "x" in roles and not arguments.model:
        plan.kind = "nothing"
    elif is_bare and not arguments.model:
        plan.kind = "matrix"
    elif arguments.metadata and not arguments.model:
        plan.kind = "table"
    else:
        plan.kind = (
            "texts" if "text" in roles else "images" if "image" in roles else "table"
        )
    return offered if plan.kind in ("table", "matrix") else []


def _choose_columns(
    plan: Plan, offered: list[str], tables: Tables, arguments: Namespace, script: Script
) -> None:
    """Sort the columns of a table into those that are mapped and those left out."""
    if plan.kind == "matrix":
        plan.mapped = dict.fromkeys(offered, NUMBERS)
        return
    found = ColumnKinds().fit(tables.pooled(offered))
    asked = _asked_by_name(arguments)
    plan.forced = [name for name in found.left_out_ if name in asked]
    if plan.forced:
        found = ColumnKinds(plan.forced).fit(tables.pooled(offered))
        plan.forced = [name for name in plan.forced if name in found.kinds_]
    plan.mapped, plan.left_out = found.kinds_, found.left_out_
    if arguments.against is not None:
        times = time_columns(tables.pooled(list(plan.mapped)), tables.sheets[0].n_rows)
        plan.forced += [name for name in times if name in asked - set(plan.forced)]
        plan.times = [name for name in times if name not in asked]
    texts = [name for name, why in plan.left_out.items() if why == "free text"]
    texts = [name for name in texts if tables.columns[name].kind == TEXT]
    kinds = list(plan.mapped.values())
    is_poor = len(kinds) <= FEW_CATEGORIES and set(kinds) <= {"categories"}
    if (
        is_poor
        and len(texts) == 1
        and not arguments.columns
        and "text" not in plan.roles
    ):
        plan.kind, plan.roles["text"] = "texts", texts[0]
        plan.mapped, plan.left_out = {}, {}
        script.say(
            f"The table has little else, so {texts[0]!r} is taken for --text; "
            "--columns maps other columns."
        )


def _check_parsed(names: Sequence[str], tables: Tables, script: Script) -> None:
    """Refuse a column that has two readings, and tell how the others were read."""
    guesses = []
    for name in names:
        column = tables.columns[name]
        if column.ambiguity:
            raise ValueError(f"{column.ambiguity} Or leave it out with --drop.")
        if column.doubt:
            warn(column.doubt)
        if column.guess:
            flag = OVERRIDES[column.kind]
            guesses.append(f"In {name!r}, {column.guess}; {flag} overrides.")
    for guess in guesses[:MAX_GUESSES]:
        script.say(guess)
    if len(guesses) > MAX_GUESSES:
        more = format_count(len(guesses) - MAX_GUESSES, "more column")
        script.say(f"  So too in {more}.")


def _keep_written(plan: Plan, parsed: Collection[str], tables: Tables) -> None:
    """Let the columns whose values would misquote their cells stay text."""
    roles, columns = plan.roles, tables.columns
    labels = [roles[option] for option in ("label", "prediction") if option in roles]
    as_text = [
        roles[option] for option in ("id", "group", "text", "image") if option in roles
    ]
    as_text += [n for n in labels if columns[n].ambiguity]
    as_text += [n for n in (*labels, *plan.kept) if columns[n].kind == LISTS]
    if tables.is_respelled(labels):
        as_text += labels
    for name in plan.carried:
        column = columns[name]
        # A decimal comma changes no digit, and a page can color by such numbers.
        is_guessed = column.guess and not column.has_commas
        is_changed = is_guessed or column.ambiguity or column.doubt
        if name not in roles.values() and (is_changed or tables.is_respelled([name])):
            as_text.append(name)
    for name in as_text:
        if name not in plan.mapped and name not in parsed:
            tables.keep_as_text(name)
    for option in ("label", "prediction", "id", "group"):
        if option in roles and columns[roles[option]].kind == LISTS:
            raise ValueError(
                f"--{option} {roles[option]!r} holds lists, but needs one value for "
                "each row."
            )


def make_plan(tables: Tables, arguments: Namespace, script: Script) -> Plan:
    """Decide what each column is for. Those that need no parsing become text."""
    plan = _named(tables, arguments, script)
    if offered := _choose_kind(plan, tables, arguments):
        _choose_columns(plan, offered, tables, arguments, script)
    roles = plan.roles
    parsed = [roles[option] for option in ("vector", "x", "y") if option in roles]
    parsed += offered if plan.kind in ("table", "matrix") else []
    _check_parsed(parsed, tables, script)
    if plan.kind == "table" and not plan.mapped:
        reasons = listed(f"{name} ({why})" for name, why in plan.left_out.items())
        raise ValueError(
            f"No column is left to map: {reasons or 'each is dropped or has a role'}. "
            "Name what to map with --text, --vector or --columns."
        )
    # Of the other columns, a page gets none that identifies a row, as an address does.
    # Numbers and dates that stay text would only look like identifiers.
    taken = {*parsed, *roles.values()}
    others = [
        name
        for name in plan.names
        if not (name in taken or (c := tables.columns[name]).ambiguity or c.doubt)
    ]
    if others:
        plan.left_out |= ColumnKinds().fit(tables.pooled(others)).left_out_
    _keep_written(plan, set(parsed) - set(plan.kept), tables)
    labels = [roles[option] for option in ("label", "prediction") if option in roles]
    _check_parsed(labels, tables, script)
    for name in [*labels, *plan.mapped]:
        if tables.columns[name].kind == TEXT:
            _warn_of_like_spellings(name, tables.pooled([name])[name])
    return plan


def tell(plan: Plan, page: Collection[str] | None, script: Script) -> None:
    """Say which columns shape the map, which are left out, and which a page holds."""
    for kind in KINDS if plan.kind == "table" else ():
        names = [name for name, own in plan.mapped.items() if own == kind]
        if names := [name for name in names if name not in plan.times]:
            script.say(f"Mapped as {kind}: {listed(names)}.")
    if plan.times and plan.kind == "table":
        script.say(
            "Left out of the map and the test, because they only record when each file "
            f"was made: {listed(plan.times)}.\n  Name one in --columns to test it."
        )
    away = {name: why for name, why in plan.left_out.items() if name not in plan.kept}
    if away:
        where = "the map" if page is None else "the map and the page"
        reasons = listed(f"{name} ({why})" for name, why in away.items())
        hints = ["--columns names those to map"] * (plan.kind == "table")
        if "free text" in away.values() and "text" not in plan.roles:
            hints.append("--text names the texts")
        hints += ["--keep puts one in the page"] * (page is not None)
        script.say(f"Left out of {where}: {reasons}.")
        if hints:
            script.say(f"  {'; '.join(hints)}.")
    if page is not None:
        held = [name for name in page if name not in plan.mapped]
        parts = ["the mapped columns"] * (len(held) < len(page))
        parts += [listed(held)] * bool(held)
        script.say(f"The page holds {', and '.join(parts) or 'none of the columns'}.")
    elif others := [name for name in plan.carried if name not in plan.roles.values()]:
        script.say(f"Not mapped, but carried along: {listed(others)}.")
