"""Files as people save them give the numbers of the clean file, or a message."""

import csv
import gzip
import json
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from skembedviz import make_table_encoder, read_table

N = 120
rng = np.random.default_rng(0)
row = np.arange(N)
TABLE = pd.DataFrame(
    {
        "kind": np.array(["oak", "sea", "Köln"])[row % 3],
        "a": (9 * (row % 3) + rng.normal(size=N)).round(2),
        "b": rng.normal(9000, 3000, N).round(2),
        "c": rng.integers(3000, size=N),
    }
)
CSV = TABLE.to_csv(index=False)
LINES = CSV.splitlines(keepends=True)
VECTORS = rng.normal(size=(N, 8)).round(5)
DAYS = pd.date_range("2024-01-31 09:05", periods=N)
GAPPY = rng.permutation(N) * 3


def encoded(table):
    return make_table_encoder().fit_transform(table)


def save(content, name="t.csv"):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    if isinstance(content, pd.DataFrame):
        if path.suffix == ".parquet":
            content.to_parquet(path)
            return name
        content = content.to_csv(index=False)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def formatted(sep=",", **forms):
    cells = {name: TABLE[name].map(form) for name, form in forms.items()}
    return TABLE.assign(**cells).to_csv(index=False, sep=sep)


def german(number):
    return f"{number:,}".translate(str.maketrans(".,", ",."))


R_CSV = TABLE.set_axis(GAPPY.astype(str)).to_csv(quoting=csv.QUOTE_NONNUMERIC)
SAME = {
    "semicolons": TABLE.to_csv(index=False, sep=";", decimal=",").encode("utf-8-sig"),
    "pipes": TABLE.to_csv(index=False, sep="|"),
    "old Mac": CSV.replace("\n", "\r"),
    "mixed line ends": "".join(LINES[:61]).replace("\n", "\r\n") + "".join(LINES[61:]),
    "a line of spaces": "".join([*LINES[:9], "  \n", *LINES[9:]]),
    "spaces after commas": CSV.replace(",", ", "),
    "spaces around a label": CSV.replace("oak", " oak ", 1),
    "a decomposed accent": CSV.replace("ö", "o\u0308", 1),
    "a last separator": CSV.replace("\n", ",\n"),
    "one in the rows only": LINES[0] + "".join(LINES[1:]).replace("\n", ",\n"),
    "Excel's hint": "sep=;\n" + CSV.replace(",", ";"),
    "pandas' index": TABLE.set_axis(GAPPY).to_csv(),
    "R's write.csv": R_CSV,
    "R's write.table": R_CSV.removeprefix('"",').replace(",", "\t"),
    "formats": formatted(a="{:.2f}%".format, b="{:,.2f}".format, c="${:,}".format),
    "thousands alone": formatted(c="{:,}".format),
    "German formats": formatted(";", a=german, b=german, c=german),
    "accountants' minus": formatted(a=lambda v: f"({-v})" if v < 0 else v),
    "a true minus": CSV.replace("-", "−"),
    "exponents": formatted(b="{:.6E}".format),
}


@pytest.mark.slow
@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_a_csv_as_people_save_it_gives_the_clean_numbers(mapped, content):
    X, told = mapped(save(content))
    assert_allclose(X, encoded(TABLE), atol=1e-12)
    assert "warning" not in told


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (f"My title\n\n{CSV}", "'My title'"),
        (f"made,by,me\n{CSV}", "'made,by,me'"),
        ("".join([*LINES[:9], ",,,\n", *LINES[9:]]), "1 empty row"),
        ("".join([LINES[0], ",-,-,-\n", *LINES[1:]]), "1 empty row"),
        (CSV + "Total,{:.2f},{:.0f},\n".format(*TABLE[["a", "b"]].sum()), "line 122"),
    ],
)
def test_a_line_that_is_no_row_is_left_out_with_a_warning(mapped, content, words):
    X, told = mapped(save(content))
    assert_allclose(X, encoded(TABLE))
    assert words in told.partition("warning")[2]


def test_a_row_called_total_that_is_none_stays(mapped):
    X, told = mapped(save(CSV + "Total,1,2,3\n"))
    assert len(X) == N + 1 and "has no sum" in told


def test_other_containers_give_the_clean_numbers(mapped):
    lines = TABLE.to_json(orient="records", lines=True)
    for name in (
        save(gzip.compress(CSV.encode()), "t.csv.gz"),
        save(gzip.compress(lines.encode()), "t.JSONL.gz"),
        save(TABLE.to_json(orient="records", indent=1), "t.json"),
        save(R_CSV.removeprefix('"",').replace(",", " "), "t.txt"),
        save(TABLE.set_axis(GAPPY), "t.parquet"),
        save(TABLE.set_axis(pd.Index(GAPPY, name="n")), "named.parquet"),
        save(TABLE.set_axis([GAPPY, row % 7]), "levels.parquet"),
        save(TABLE.assign(blob=[bytes([i]) for i in row]), "bytes.parquet"),
        save(CSV, "kind=x/t.csv"),
        save(TABLE, "kind=x/t[1].parquet"),
        save(lines, "kind=x/t.jsonl"),
    ):
        assert_allclose(mapped(name)[0], encoded(TABLE), err_msg=name)
    X = mapped(save(CSV.encode("utf-16")) + " --encoding utf-16")[0]
    assert_allclose(X, encoded(TABLE))


def test_json_with_many_keys_mixed_types_and_long_numbers():
    wide = pd.DataFrame(rng.normal(size=(3, 210)).round(4)).add_prefix("k")
    found = read_table(save(wide.to_json(orient="records", lines=True), "t.jsonl"))
    pd.testing.assert_frame_equal(found, wide)
    lines = (
        f'{{"id": {2**63 + i}, "kind": {kind}, "version": {version}}}\n'
        for i, (kind, version) in enumerate(
            [('"oak"', "3.1"), (2, "3.10"), ("null", 3.9)]
        )
    )
    assert read_table(save("".join(lines), "t.jsonl")).to_dict("list") == {
        "id": [str(2**63 + i) for i in range(3)],
        "kind": ["oak", "2", None],
        "version": ["3.1", "3.10", "3.9"],
    }


def test_half_an_emoji_stays_as_json_has_it():
    found = read_table(save('{"body": "cut \\ud83d"}\n{"body": "ok"}\n', "t.jsonl"))
    assert found["body"].tolist() == ["cut \\ud83d", "ok"]


def test_parquet_keeps_digits_zones_and_strings():
    table = pd.DataFrame(
        {
            "id": [Decimal(10**18 + i) for i in range(3)],
            "count": pd.array([2**60 + 1, None, 3]),
            "code": ["1", "2", "3"],
            "day": DAYS[:3].date,
            "when": DAYS[:3].tz_localize("Asia/Tokyo"),
        }
    )
    found = read_table(save(table, "t.parquet"))
    assert found.astype(str).equals(table.astype(str))
    assert found["code"].tolist() == ["1", "2", "3"]


@pytest.mark.parametrize(
    "texts",
    [
        {10: '"Great oak tree', 20: 'cat paw 27"'},
        {10: '"Great" oak tree'},
        {119: '"never closed'},
    ],
)
def test_stray_quotes_in_a_tsv_are_text(texts):
    bodies = [texts.get(i, f"text {i}") for i in row]
    lines = "".join(
        f"{a}\t{body}\n" for a, body in zip(TABLE["a"], bodies, strict=True)
    )
    assert read_table(save(f"a\tbody\n{lines}", "t.tsv"))["body"].tolist() == bodies


def test_stray_quotes_in_a_csv_get_a_warning():
    lines = [*LINES[:10], '"' + LINES[10], *LINES[11:20], 'x",1,2,3\n', *LINES[21:]]
    with pytest.warns(UserWarning, match="line 11.* look like rows"):
        read_table(save("".join(lines)))


def test_quotes_as_r_escapes_them():
    found = read_table(
        save('"n"\t"body"\n"1"\t5\t"a \\"b\\" c"\n"2"\t6\t"d"\n', "t.tsv")
    )
    assert found["body"].tolist() == ['a "b" c', "d"]


CELL = st.text(st.sampled_from(list('ab1 ,;\t"\n\r\\#\x00é')), max_size=8)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=9), st.sampled_from(",;\t"))
def test_any_text_is_read_as_it_was_written(pairs, separator):
    rows = [[f"row{i}", *pair] for i, pair in enumerate(pairs)]
    with open("t.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["id", "x", "y"], *rows])
    found = read_table("t.csv", as_text=["x", "y"], header=True)
    assert [[cell or "" for cell in line] for line in found.values] == rows


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.floats(allow_nan=False), min_size=1)
    | st.lists(st.integers(-(2**63), 2**63 - 1), min_size=1)
)
def test_any_numbers_come_back_exactly(numbers):
    found = read_table(save("x,k\n" + "".join(f"{n!r},a\n" for n in numbers)))
    assert found["x"].tolist() == numbers


@pytest.mark.parametrize("mark", ["#DIV/0!", "NA", "-", ""])
def test_a_mark_of_a_missing_number_is_an_empty_cell(mapped, mark):
    X, told = mapped(
        save(TABLE.assign(a=TABLE["a"].astype(object).mask(row == 5, mark)))
    )
    assert_allclose(X, encoded(TABLE.assign(a=TABLE["a"].mask(row == 5))))
    assert "warning" not in told


def test_cells_that_do_not_fit_are_named(mapped):
    odd = TABLE.assign(a=TABLE["a"].astype(object).mask(row == 5, "about 3"))
    odd["weight"] = [f"{i} {'kg' if i % 2 else 'lb'}" for i in row]
    odd["height"] = [f"{i} cm" for i in row]
    odd.loc[3, "kind"] = "Oak"
    told = mapped(save(odd))[1]
    assert "'a' holds numbers, but row 5 (line 7) of t.csv has 'about 3'" in told
    assert "'weight' is read as text" in told and "'oak' and 'Oak'" in told
    assert "'height' is read as text, because it has '119 cm'" in told


@pytest.mark.parametrize(
    "cells",
    [
        ["01067", *map(str, range(10000, 10040))],
        ["3.1", "3.10", "3.9"],
        ["10.1.1", "10.2.1", "11.1.3"],
        ["NA", "DE", "None"],
        [*["1", "2", "3"] * 9, "4+"],
        ["1_0", "2_0"],
        ["12A", "13A", "14A"],
    ],
)
def test_labels_that_resemble_values_stay_text(cells):
    assert read_table(save(pd.DataFrame({"x": cells})))["x"].tolist() == cells


@pytest.mark.parametrize(
    "form",
    [
        "{:%d.%m.%y}",
        "{0.month}/{0.day}/{0.year} {0.hour}:{0:%M}",
        "{:%d/%m/%Y %I:%M %p}",
        "{:%Y/%m/%d}",
        "{:%d-%b-%y}",
        "{:%B %d, %Y}",
        "{:%Y-%m-%dT%H:%M:%S+09:00}",
        "{:%Y-%m-%d %H:%M:%S UTC}",
    ],
)
def test_dates_in_any_usual_form_give_the_map_of_iso_dates(mapped, form):
    X, told = mapped(save(TABLE.assign(when=DAYS.map(form.format))))
    assert_allclose(X, encoded(TABLE.assign(when=DAYS)), atol=1e-9)
    assert ("31 January 2024; --date-format" in told) != form.startswith("{:%Y-")


def test_a_date_with_two_readings_is_refused_only_if_it_is_mapped(mapped):
    days = pd.Series([datetime(2024, 1 + i % 5, 3 + i % 9, 9, 5) for i in row])
    table = TABLE.assign(when=days.dt.strftime("%m/%d/%Y %H:%M:%S"))
    with pytest.raises(ValueError, match=r"01 March 2024 or 03 January.*--date-format"):
        mapped(save(table))
    assert "warning" not in mapped("t.csv --columns a b")[1]
    expected = encoded(TABLE.assign(when=days))
    for form in ("%m/%d/%Y", "'%m/%d/%Y %H:%M:%S'"):
        assert_allclose(mapped(f"t.csv --date-format {form}")[0], expected)
    with pytest.warns(UserWarning, match="stays text"):
        assert read_table("t.csv")["when"].tolist() == table["when"].tolist()
    # Another column shows which comes first.
    found = read_table(save(table.assign(end=DAYS.strftime("%m/%d/%Y"))))
    assert found["when"].tolist() == days.tolist()


def test_a_comma_that_could_be_either_mark(mapped):
    save("x;y\n" + "".join(f"1,{100 + i};{i % 7}\n" for i in row))
    with pytest.raises(ValueError, match=r"'1,100' could be 1100 or 1\.1.*--decimal"):
        mapped("t.csv")
    assert [read_table("t.csv", decimal=mark)["x"][0] for mark in ".,"] == [1100, 1.1]


@pytest.mark.parametrize(
    ("first", "has_header"),
    [("0,1,2", True), ("2019,2020,2022", True), ("0.5,-1.2,3", False), ("5,1,2", None)],
)
def test_a_first_line_of_numbers(mapped, first, has_header):
    np.savetxt("t.csv", VECTORS[:, :3], delimiter=",", header=first, comments="")
    if has_header is None:
        with pytest.raises(ValueError, match="--header or --no-header"):
            mapped("t.csv")
    else:
        X, told = mapped("t.csv")
        assert len(X) == N + (not has_header) and "header makes it" in told
    assert len(mapped("t.csv --header")[0]) == N
    assert len(mapped("t.csv --no-header")[0]) == N + 1


def test_a_table_without_a_header_loses_no_row(mapped):
    assert_allclose(mapped(save("".join(LINES[1:])))[0], encoded(TABLE))
    for name, separator in (("t.csv", ","), ("t.tsv", "\t"), ("t.txt.gz", " ")):
        np.savetxt(name, VECTORS, delimiter=separator)
        assert_array_equal(mapped(name)[0], VECTORS)


@pytest.mark.parametrize(
    "write",
    [
        lambda v: str(v.tolist()),
        lambda v: np.array2string(v, max_line_width=30),
        lambda v: str(list(v)),
        repr,
        lambda v: "{" + ",".join(map(str, v)) + "}",
        lambda v: " ".join(map(str, v)),
    ],
)
def test_vectors_written_as_text(mapped, write):
    save(pd.DataFrame({"n_tokens": row % 9, "vec": map(write, VECTORS)}))
    for flags in ("", "--vector vec"):
        assert_allclose(mapped(f"t.csv {flags}")[0], VECTORS)


@pytest.mark.parametrize("name", ["t.parquet", "t.csv", "t.jsonl"])
@pytest.mark.parametrize(
    "broken", [{0: None}, {7: None, 40: []}, {7: [np.nan, *VECTORS[7, 1:].tolist()]}]
)
def test_a_row_without_a_whole_vector_is_left_out_and_named(mapped, name, broken):
    cells = [broken.get(i, vector.tolist()) for i, vector in enumerate(VECTORS)]
    table = pd.DataFrame({"n": row % 9, "vec": cells})
    save(table.to_json(orient="records", lines=True) if "json" in name else table, name)
    X, told = mapped(name)
    assert_allclose(X, np.delete(VECTORS, list(broken), axis=0))
    assert f"row {min(broken)} " in told.partition("warning")[2]


def test_vectors_that_are_cut_short_are_refused(mapped):
    cells = VECTORS.tolist()
    cells[9] = cells[9][:5]
    with pytest.raises(ValueError, match=r"8 numbers, but row 9 of t\.parquet has 5"):
        mapped(save(TABLE.assign(vec=cells), "t.parquet"))
    save(TABLE.assign(vec=[str(np.arange(2000) / 7 + i) for i in row]))
    for flags in ("", "--vector vec"):
        with pytest.raises(ValueError, match="NumPy cut"):
            mapped(f"t.csv {flags}")


def test_tags_are_no_vectors(mapped):
    tags = [[3, 8], [3, 8, 5], [3]] * (N // 3)
    save(TABLE.assign(tags=tags, box=[[1, 2, i] for i in row]), "t.parquet")
    assert mapped("t.parquet --text kind")[0] == TABLE["kind"].tolist()
    assert_allclose(mapped("t.parquet")[0], encoded(TABLE))


@pytest.mark.parametrize("counts", ["", f"{N} 8\n"])
def test_word_vectors(mapped, counts):
    words = [",", '"', "the", "1.5", "NA", *(f"w{i}" for i in row[5:-1]), "new york"]
    lines = (
        f"{w} {' '.join(map(str, v))} \n" for w, v in zip(words, VECTORS, strict=True)
    )
    name = save(gzip.compress((counts + "".join(lines)).encode()), "glove.txt.gz")
    assert_allclose(mapped(name)[0], VECTORS, rtol=1e-6)
    assert read_table(name)["word"].tolist() == words


def test_metadata_as_the_projector_takes_it(mapped):
    np.savetxt("v.tsv", VECTORS, delimiter="\t")
    np.save("v.npy", VECTORS)
    save(TABLE.to_csv(sep="\t", index=False), "many.tsv")
    labels = [f'"Smith, {kind}' for kind in TABLE["kind"]]
    save("\n".join(labels), "one.tsv")
    for line in ("v.tsv --metadata many.tsv --text kind", "v.npy --metadata one.tsv"):
        assert_array_equal(mapped(line)[0], VECTORS)
    assert read_table("v.tsv", metadata="one.tsv")["label"].tolist() == labels
    assert read_table("v.npy", metadata="many.tsv")[list(TABLE)].equals(
        read_table("many.tsv")
    )
    with pytest.raises(
        ValueError, match=r"5 rows below its header, but v\.tsv has 120"
    ):
        mapped(f"v.tsv --metadata {save(TABLE[:5])}")


def test_two_files_get_one_set_of_types():
    old = save(
        "paid,n,zip,day,gone\nTrue,1,01067,2024-01-31,\nFalse,2,01069,,\n", "o.csv"
    )
    new = save("n,paid,zip,day,gone\n1.5,1,80331,13/02/2024,7\n2,0,80333,,8\n")
    with pytest.warns(
        UserWarning, match="'zip' has text in o.csv and numbers in t.csv"
    ):
        old, new = read_table([old, new])
    assert old.dtypes.to_dict() == new.dtypes.to_dict()
    assert old["paid"].tolist() == new["paid"].tolist() == [True, False]
    assert new["zip"].tolist() == ["80331", "80333"] and old["gone"].isna().all()
    assert (new["day"][0] - old["day"][0]).days == 13


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("t.csv", CSV.encode("cp1252"), "not utf-8. Pass its --encoding"),
        ("t.csv", f"Title,,,\n{CSV}", "title above the header"),
        ("t.csv", "".join([LINES[0], ",cm,kg,s\n", *LINES[1:]]), "below the header"),
        (
            "t.csv",
            "".join([*LINES[:8], "x,", *LINES[8:]]),
            "Line 9 of t.csv has 5 fields",
        ),
        ("t.csv", CSV + "oak,1\n", "Line 122 of t.csv has 2 fields"),
        ("t.csv", "a,b\n" + "".join(LINES[1:]), "Line 1 of t.csv has 2 fields"),
        ("t.csv", CSV + '"oak,1,2,3\n', "quote from line 122"),
        ("t.csv", "", "is empty"),
        ("t.csv", " \n\n", "is empty"),
        ("t.csv", "a,b\n", "no rows"),
        ("t.csv.gz", CSV, "cannot be decompressed"),
        ("t.csv.gz", gzip.compress(CSV.encode())[:500], "cannot be decompressed"),
        ("t.jsonl", '{"a": 1}\n{"a": 2,}\n', "Line 2 of t.jsonl is not JSON"),
        ("t.json", json.dumps({"a": {"0": 1}}), "one array of objects"),
        ("t.vec", "3 2\nthe 0.1 0.2\nof 0.3\n", "Line 3 of t.vec is not a word and 2"),
        ("t.txt", "3 2\nthe 0.1 0.2\n", "its first line says 3"),
        ("t.parquet", "not a table", "cannot be read"),
        ("t.npy", "not an array", "no array"),
        ("t.xlsx", "x", "unknown format"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_broken_file_gets_a_short_message(name, content, words):
    with pytest.raises(ValueError, match=words) as caught:
        read_table(save(content, name))
    assert len(str(caught.value)) < 400
