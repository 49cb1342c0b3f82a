"""Every way in which the cells of one column can be read as values.

Nothing is chosen here: "1,234" has two readings, and so has "01/03/2024".
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, time
from functools import cache, partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from pandas import Series

NUMBERS, DATES, FLAGS, LISTS, TEXT = "numbers", "dates", "flags", "lists", "text"
FEW_VALUES = 30  # distinct ones, which may well be labels
MAX_ODD = 0.1  # share of the cells of a column of values that may be something else
N_PROBED = 20  # distinct cells, of which most must be read before all are tried

# These mean "missing" among values. Among labels they are labels: NA is Namibia.
MISSING = frozenset(
    """NA N/A n/a na NaN nan NaT <NA> NULL null None - – — ? . \\N
    #N/A #DIV/0! #VALUE! #REF! #NUM! #NAME? #NULL!""".split()  # noqa: SIM905
) | {""}
TRUTH = {"true": True, "false": False, "1": True, "0": False}

CODE = re.compile(r"\n[-+]?0\d+(?:\.\d+)?\n")  # a leading zero, which a number loses
SYMBOLS = "$€£¥₹%"
VERSION = re.compile(r"\d+\.\d+")
NUMBER = re.compile(
    r"(?P<before>\(?[-+]?(?P<currency>[$€£¥₹])? ?-?)"
    r"(?P<digits>\d(?:[\d.,' ]*\d)?\.?|[.,]\d+)(?P<exponent>[eE][-+]?\d+)?"
    r"(?P<after>-?) ?(?P<unit>[^\d\s().,:;+-][^\d\s()]{0,11})?\)?"
)
DIGITS = {
    ".": re.compile(
        r"(\d*|[1-9]\d{0,2}(([' ]\d{3})+|(,\d{2,3})*,\d{3}))(\.\d*)?",
    ),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?"),
}
IN_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}|[^.]*")

DAY_FIRST, MONTH_FIRST = "day first", "month first"
DATE_FORMATS = {
    **{f"%Y{s}%m{s}%d": None for s in "-/."},
    **{f"%d{s}%m{s}{y}": DAY_FIRST for s in "/.-" for y in ("%Y", "%y")},
    **{f"%m{s}%d{s}{y}": MONTH_FIRST for s in "/.-" for y in ("%Y", "%y")},
    **dict.fromkeys(["%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%Y-%m"]),
    **dict.fromkeys(["%b %d, %Y", "%B %d, %Y"]),
}
TIME_FORMATS = ("%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p")
DATE_AND_TIME = re.compile(r"(.{6,20}?)(?:(?:T|,? +)(\d{1,2}:\d\d.{0,24}))?")

BRACKETED = re.compile(r"(?s)\[(.*)\]|\{(.*)\}|(?:array|tensor)\(\[(.*)\].*\)")
NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")


class Reading(NamedTuple):
    """The values of a column, if it is read in one way."""

    kind: str
    values: "Series"
    style: str | None = None  # the decimal mark, or the order of day and month
    guess: str = ""  # what the user should be told of how it is read
    odd_rows: Sequence[int] = ()  # whose cells are no such values, and count as missing
    is_exact: bool = False  # the values say all that the cells do


def objects(values: Iterable[Any]) -> "Series":
    """Return a Series that holds these very objects."""
    import pandas as pd

    return pd.Series(np.fromiter(values, object), dtype=object)


def as_labels(cells: Sequence[str]) -> "Series":
    """Return texts less what no reader sees: outer spaces, and the form of accents."""
    label = {c: unicodedata.normalize("NFC", c.strip()) or None for c in set(cells)}
    return objects(map(label.get, cells))


def _read_each(
    known: Mapping[str, int], read: Callable[[str], Any]
) -> dict[str, Any] | None:
    """Return the value of each distinct cell that has one, if nearly all have."""

    def values(cells: Iterable[str]) -> dict[str, Any]:
        found = {}
        for cell in cells:
            try:  # noqa: SIM105, for suppress costs more than most cells do
                found[cell] = read(cell)
            except (ValueError, KeyError):
                pass
        return found

    if 2 * len(values(islice(known, N_PROBED))) < min(len(known), N_PROBED):
        return None
    found = values(known)
    n_cells = sum(known.values())
    n_odd = n_cells - sum(known[cell] for cell in found)
    return found if n_odd <= MAX_ODD * n_cells else None


def _odd_rows(cells: Sequence[str], found: Mapping[str, Any]) -> list[int]:
    return [i for i, c in enumerate(cells) if c not in found and c not in MISSING]


def _number_series(texts: Sequence[str]) -> "Series | None":
    """Return plain numbers and "nan" as floats or integers; None if too long for those.

    It raises ValueError for any other text.
    """
    import pandas as pd

    floats = np.array(texts, dtype=float)
    is_missing = np.isnan(floats)
    if is_missing.all():
        return None
    joined = "".join(texts)
    if np.isinf(floats).any() or any(sign in joined for sign in ".eE"):
        return pd.Series(floats)
    try:
        whole = np.zeros(len(floats), np.int64)
        is_large = np.abs(floats) >= 2**53
        np.copyto(whole, floats, "unsafe", where=~(is_missing | is_large))
        whole[is_large] = [int(texts[row]) for row in np.flatnonzero(is_large).tolist()]
    except OverflowError:
        return None
    return pd.Series(
        pd.arrays.IntegerArray(whole, is_missing) if is_missing.any() else whole
    )


def _are_versions(cells: Sequence[str]) -> bool:
    """Tell whether a few cells differ as 3.1 and 3.10 do, which numbers would not."""
    if len(set(cells[:1000])) > FEW_VALUES or len(distinct := set(cells)) > FEW_VALUES:
        return False
    dotted = [cell for cell in distinct if VERSION.fullmatch(cell)]
    return len(set(map(float, dotted))) < len(dotted)


def match_number(cell: str) -> re.Match[str] | None:
    """Return the parts of a number as a spreadsheet may show it, or None."""
    return NUMBER.fullmatch(unicodedata.normalize("NFKC", cell).replace("−", "-"))


def _plain_number(cell: str, mark: str) -> tuple[str, str]:
    """Return a number as Python writes it, and its currency or percent sign."""
    if cell.lower().lstrip("+-") in ("inf", "infinity"):
        return cell, ""
    match = match_number(cell)
    if not (match and DIGITS[mark].fullmatch(match["digits"])):
        raise ValueError(cell)
    # Letters are never dropped: "12A" is a seat, and "5k" is not 5.
    if match["unit"] not in (None, *SYMBOLS) or (cell[0] == "(") != (cell[-1] == ")"):
        raise ValueError(cell)
    is_negative = match["after"] or "-" in match["before"] or "(" in match["before"]
    digits = re.sub(rf"[^\d{mark}]", "", match["digits"]).replace(",", ".")
    text = "-" * bool(is_negative) + digits + (match["exponent"] or "")
    return text, (match["currency"] or "") + (match["unit"] or "")


def _formatted_numbers(
    cells: Sequence[str], known: Mapping[str, int], mark: str
) -> Reading | None:
    """Read numbers that have this decimal mark, and thousands marks or one sign."""
    parts = _read_each(known, partial(_plain_number, mark=mark))
    if parts is None:
        return None
    # A spreadsheet may leave "$" or "%" off a cell, but dollars are no euros.
    signs = Counter(sign for _, sign in parts.values() if sign)
    usual = {"", *(sign for sign, _ in signs.most_common(1))}
    found = {cell: text for cell, (text, sign) in parts.items() if sign in usual}
    odd_rows = _odd_rows(cells, found)
    values = _number_series([found.get(cell, "nan") for cell in cells])
    if values is None or len(odd_rows) > MAX_ODD * sum(known.values()):
        return None
    are_few = len(found) <= min(FEW_VALUES, len(cells) / 2)
    if odd_rows and are_few and values.dtype.kind == "i":  # such as 1, 2, 3 and "more"
        return None
    changed = (cell for cell, text in found.items() if cell != text)
    example = max(islice(changed, N_PROBED), key=len, default=None)
    guess = f"{example!r} is read as {found[example]}" if example else ""
    has_mark = any("." in cell or "," in cell for cell in found)
    is_exact = not (odd_rows or example)
    return Reading(
        NUMBERS, values, mark if has_mark else None, guess, odd_rows, is_exact
    )


def _plain_numbers(cells: Sequence[str], decimal: str | None) -> Reading | None:
    """Read, at speed, the numbers that programs write, if they have one reading."""
    joined = "\n".join(["", *cells, ""])
    if "_" in joined or "#" in joined or CODE.search(joined) or _are_versions(cells):
        return None
    has_point = "." in joined
    if has_point and (decimal == "," or all(map(IN_THOUSANDS.fullmatch, cells))):
        return None
    try:
        values = _number_series(["nan" if c in MISSING else c for c in cells])
    except ValueError:
        return None
    if values is None:
        return None
    return Reading(NUMBERS, values, "." if has_point else None, is_exact=True)


def _numbers(
    cells: Sequence[str], known: Mapping[str, int], decimal: str | None
) -> list[Reading]:
    if CODE.search("\n".join(["", *known, ""])) or _are_versions(cells):
        return []
    found = (_formatted_numbers(cells, known, mark) for mark in decimal or ".,")
    return [reading for reading in found if reading is not None]


def _flags(cells: Sequence[str], known: Mapping[str, int]) -> list[Reading]:
    import pandas as pd

    if not all(c.lower() in TRUTH for c in known) or known.keys() <= {"0", "1"}:
        return []
    values = pd.Series([TRUTH.get(cell.lower()) for cell in cells], dtype="boolean")
    return [
        Reading(FLAGS, values if values.hasnans else values.astype(bool), is_exact=True)
    ]


def _time(text: str) -> time:
    with suppress(ValueError):
        return time.fromisoformat(re.sub(r" ?UTC$", "Z", text).replace(" ", ""))
    for form in TIME_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(text, form).time()
    raise ValueError(text)


def _date_reader(form: str, is_given: bool) -> Callable[[str], datetime]:
    """Return what reads a date of this format, with any time of day after it."""

    @cache
    def day(text: str) -> datetime:
        # Versions have dots too, so such a date needs its leading zeros or its century.
        is_short = len(text) < (10 if form == "%Y.%m.%d" else 8)
        if is_short and "." in form and not is_given:
            raise ValueError(text)
        return datetime.strptime(text, form)

    clock = cache(_time)

    def read(cell: str) -> datetime:
        if is_given:
            with suppress(ValueError):
                return datetime.strptime(cell, form)
        if not (match := DATE_AND_TIME.fullmatch(cell)):
            raise ValueError(cell)
        date = day(match[1])
        return datetime.combine(date, clock(match[2])) if match[2] else date

    return read


def _dates(
    cells: Sequence[str], known: Mapping[str, int], given: str | None = None
) -> list[Reading]:
    """Read dates in the ``given`` format, or else in each of the usual ones."""
    import pandas as pd

    readings = []
    for form, style in ({given: None} if given else DATE_FORMATS).items():
        found = _read_each(known, _date_reader(form, given is not None))
        if found is None:
            continue
        moments = [found.get(cell) for cell in cells]
        # Each keeps its own offset, so that its day and hour stay as they are written.
        has_zone = any(moment.tzinfo for moment in found.values())
        values = (
            objects(moments) if has_zone else pd.Series(np.array(moments, "M8[us]"))
        )
        is_iso, odd_rows = form == "%Y-%m-%d", _odd_rows(cells, found)
        example, moment = next(iter(found.items()))
        guess = "" if is_iso else f"{example!r} is read as {moment:%d %B %Y}"
        is_exact = is_iso and not (has_zone or odd_rows)
        readings.append(Reading(DATES, values, style, guess, odd_rows, is_exact))
    return readings


def _list_of_numbers(cell: str) -> np.ndarray:
    """Read numbers as JSON, Python, NumPy or PostgreSQL write them, or bare."""
    match = BRACKETED.fullmatch(cell)
    inner = match[match.lastindex or 0] if match else cell.strip("()")
    if "np." in inner:
        inner = NUMPY_SCALAR.sub(r"\1", inner)
    words = inner.replace(",", " ").replace(";", " ").split()
    if not match and (len(words) < 3 or "." not in cell):
        raise ValueError(cell)
    return np.array(["nan" if w in ("null", "None") else w for w in words], dtype=float)


def _lists(cells: Sequence[str], known: Mapping[str, int]) -> list[Reading]:
    found = _read_each(known, _list_of_numbers)
    if found is None:
        return []
    values = objects(map(found.get, cells))
    return [Reading(LISTS, values, odd_rows=_odd_rows(cells, found))]


def readings(
    cells: Sequence[str],
    decimal: str | None = None,
    date_format: str | None = None,
    may_be_numbers: bool = True,
) -> list[Reading]:
    """Return the best readings, which are of one kind and differ. Text has none."""
    if may_be_numbers and not date_format and (plain := _plain_numbers(cells, decimal)):
        return [plain]
    cells = [cell.strip() for cell in cells]
    known = Counter(cell for cell in cells if cell not in MISSING)
    if not known:
        return []
    found = _dates(cells, known, date_format) if date_format else []
    if found:
        return [found[0]._replace(style=date_format)]
    if may_be_numbers:
        found = _flags(cells, known) or _numbers(cells, known, decimal)
    found = found or _dates(cells, known) or _lists(cells, known)
    fewest = min((len(each.odd_rows) for each in found), default=0)
    best = [each for each in found if len(each.odd_rows) == fewest]
    if len(best) > 1 and all(best[0].values.equals(each.values) for each in best[1:]):
        return [best[0]._replace(style=None)]
    return best
