"""``skembedviz map`` as a whole: its flags, what it prints, and what it writes."""

import base64
import json
import re
import subprocess
import sys
import zlib
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from scipy.spatial.distance import pdist, squareform

from skembedviz._cli import mapping

N = 120
rng = np.random.default_rng(0)
kind = np.arange(N) % 3
TABLE = pd.DataFrame(
    {
        "id": [f"{row:04}" for row in range(N)],
        "city": np.array(["Köln", "=1+1", "#3"])[kind],
        "price": (9 * kind + rng.normal(size=N)).round(2),
        "size": rng.normal(size=N).round(3),
        "stars": kind - 1,
        "body": [
            f"{['oak tree', 'ship sea', 'cat paw'][k]} w{row}"
            for row, k in enumerate(kind)
        ],
    }
)
VECTORS = 9 * np.eye(4)[kind] + rng.normal(size=(N, 4))
CSV = TABLE.to_csv(index=False)


@pytest.fixture(autouse=True)
def files(scratch_folder):
    Path("rows.csv").write_text(CSV, "utf-8")
    TABLE.assign(vector=list(VECTORS)).to_parquet("rows.parquet")


def rows():
    return pd.read_csv("out.csv", dtype={"id": str})


def cells(path="out.csv"):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def page_bytes(path):
    """Return a page with all that it has packed."""
    found = [page := Path(path).read_bytes()]
    for packed in re.findall(rb"[A-Za-z0-9+/]{16,}={0,2}", page):
        if len(packed) % 4 == 0:
            for bits in (15, -15):
                with suppress(zlib.error):
                    found.append(zlib.decompress(base64.b64decode(packed), bits))
    return b"".join(found)


def test_decimal_commas_give_the_output_of_the_clean_file(run):
    run("rows.csv --id id --label stars -o out.csv")
    expected = rows()
    TABLE.to_csv("saved.csv", index=False, sep=";", decimal=",")
    run("saved.csv --id id --label stars -o out.csv")
    pd.testing.assert_frame_equal(rows(), expected)


WRITTEN = {
    "id": [str(2**63 + row) for row in range(N)],
    "version": ["3.1", "3.10", "3.9"] * 40,
    "release": ["10.1.1", "10.2.1", "11.1.3"] * 40,
    "paid": ["TRUE", "FALSE"] * 60,
    "either": [f"0{1 + row % 5}/0{1 + row % 9}/2024 09:05:00" for row in range(N)],
    "until": ["9999-12-31", *pd.date_range("2024", periods=N - 1).astype(str)],
    "zoned": list(pd.date_range("2024-01-31 08:05+09:00", periods=N).astype(str)),
    "cost": ["NA", *(f"-${row}.50" for row in range(1, N))],
    "region": [f' note\n{row}, "x" ' for row in range(N)],
    "Cluster": ["#1", "NA"] * 60,
}


@pytest.mark.slow
@pytest.mark.parametrize(
    "flags",
    ["--label version --drop either", "--label release --columns price size until"],
)
def test_what_was_written_is_what_comes_out(run, flags):
    TABLE[["price", "size"]].assign(**WRITTEN).to_csv("rows.csv", index=False)
    run(f"rows.csv --id id {flags} -o out.csv -o out.parquet -o out.html")
    written, typed = cells(), pd.read_parquet("out.parquet")
    names = [name for name in WRITTEN if f"--drop {name}" not in flags]
    assert written[names].to_dict("list") == {name: WRITTEN[name] for name in names}
    assert written.columns[0] == "id" and "y" not in written
    assert set(written["suggested_y"]) <= set(WRITTEN[flags.split()[1]])
    assert {"map_region", "cluster"} < set(written) and "map_cluster" in typed
    for name in ("id", "version", "release", "zoned", "cost", "region", "Cluster"):
        assert typed[name].tolist() == WRITTEN[name]
    assert typed["price"].equals(TABLE["price"]) and typed["until"].max().year == 9999
    page = page_bytes("out.html")
    assert all(text.encode() in page for text in (WRITTEN["id"][7], "3.10", "10.2.1"))


def test_a_column_that_rides_along_is_not_parsed_for_the_page(run):
    days = pd.date_range("2024-01-31", periods=N).strftime("%d.%m.%y")
    costs = [f"${row}.40" for row in range(N)]
    TABLE.assign(day=days, cost=costs).to_csv("rows.csv", index=False)
    run("rows.csv --columns price size")
    assert b"31.01.24" in page_bytes("rows.html") and b"$12.40" in page_bytes(
        "rows.html"
    )


def test_json_ids_and_parquet_days_come_out_as_they_went_in(run):
    table = TABLE[["price", "size"]].assign(id=[2**63 + row for row in range(N)])
    lines = (f"{json.dumps(record)}\n" for record in table.to_dict("records"))
    Path("rows.jsonl").write_text("".join(lines))
    run("rows.jsonl --id id -o out.csv")
    assert cells()["id"].tolist() == WRITTEN["id"]
    days = pd.date_range("2024-01-31", periods=N).date.tolist()
    table.assign(day=days).to_parquet("rows.parquet")
    printed = run("rows.parquet -o out.csv -o out.parquet -o out.html").out
    assert "Mapped as dates: day." in printed and cells()["day"][0] == "2024-01-31"
    assert pd.read_parquet("out.parquet")["day"].tolist() == days


def test_a_label_is_one_column_and_breaks_no_svg(run):
    labels = np.array(["oak\x0btree", "sea", "cat"])[kind]
    TABLE[["price", "size"]].assign(label=labels).to_csv("rows.csv", index=False)
    run("rows.csv --label label -o out.svg -o out.html -o out.csv")
    assert ElementTree.parse("out.svg").getroot().tag.endswith("svg")
    names = re.findall(rb'"name": "(label[^"]*)"', page_bytes("out.html"))
    assert names.count(b"label") == 1 and b"label (column)" not in names
    assert cells()["label"].tolist() == labels.tolist() and "y" not in cells()


def test_long_decimal_ids_keep_their_digits(run):
    ids = [Decimal(10**18 + row) for row in range(N)]
    TABLE.assign(id=ids).to_parquet("rows.parquet")
    run("rows.parquet --id id -o out.csv -o out.parquet -o out.html")
    assert cells()["id"].tolist() == list(map(str, ids))
    assert pd.read_parquet("out.parquet")["id"].tolist() == ids
    assert str(ids[7]).encode() in page_bytes("out.html")


def test_no_row_is_taken_for_a_comment_and_no_cell_for_a_formula(run):
    TABLE.iloc[:, 1:].to_csv("rows.csv", index=False)
    printed = run("rows.csv -o out.csv").out
    assert rows()["city"].tolist() == TABLE["city"].replace("=1+1", "'=1+1").tolist()
    assert rows()["stars"].tolist() == TABLE["stars"].tolist()
    assert "Mapped as numbers: price, size, stars." in printed
    assert "map: body (free text)." in printed and "trustworthiness" in printed


@pytest.mark.slow
@pytest.mark.parametrize("flags", ["", "--text body"])
def test_a_page_holds_no_column_that_is_left_out(run, flags):
    emails = [f"user{row}@example.org" for row in range(N)]
    TABLE.assign(email=emails, secret=["hush", "shh"] * 60).to_csv(
        "rows.csv", index=False
    )
    line = f"rows.csv {flags} --drop secret -o out.html -o out.csv -o out.json"
    printed = run(line).out
    assert "email (identifier)" in printed and rows()["email"].tolist() == emails
    assert "email" not in re.search("The page holds.*", printed)[0]
    assert not re.search(b"example.org|hush", page_bytes("out.html"))
    assert "hush" not in Path("out.csv").read_text() + Path("out.json").read_text()
    assert re.search("The page holds.* email", run(f"{line} --keep e*").out)
    assert emails[7].encode() in page_bytes("out.html")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--columns price,size", "numbers: price, size."),
        ("--columns 's*' price --drop stars", "numbers: price, size."),
        ("--drop 's*,city'", "numbers: price."),
        ("--columns '*' --label STARS --prediction size", "numbers: price."),
        ("--columns id --text body", "categories: id."),
    ],
)
def test_choosing_the_columns(mapped, flags, expected):
    assert f"Mapped as {expected}" in mapped(f"rows.csv {flags}")[1]


def test_a_table_of_little_but_texts_is_mapped_by_them(mapped):
    X, told = mapped("rows.csv --drop price size stars")
    assert X == TABLE["body"].tolist() and "'body' is taken for --text" in told


def test_words_are_cut_in_any_script(run):
    rng = np.random.default_rng(0)
    topics = ["पानी नाला धारा खाड़ी", "रोटी दाल घी चीनी", "माता पिता भाई बेटी"]
    texts = [
        f"{' '.join(rng.choice(topics[k].split(), 2, replace=False))} w{row % 10}"
        for row, k in enumerate(kind)
    ]
    pd.DataFrame({"body": texts, "kind": kind}).to_csv("rows.csv", index=False)
    run("rows.csv --text body --label kind --regions 3 -o out.csv")
    distances = squareform(pdist(rows()[["component_0", "component_1"]]))
    assert (kind[distances.argsort()[:, 1]] == kind).mean() > 0.9
    assert rows()["body"].tolist() == texts and rows()["region"].nunique() == 3


def test_predictions_tell_where_a_model_fails(run):
    is_wrong = (kind == 2) & (np.arange(N) % 2 == 0)
    guesses = pd.Series(np.where(is_wrong, 0, kind - 1)).where(np.arange(N) > 0)
    TABLE.assign(guess=guesses).to_csv("rows.csv", index=False)
    printed = run(
        "rows.csv --label stars --prediction guess -o out.csv -o out.html"
    ).out
    assert cells()["wrong"].tolist() == ["", *map(str, is_wrong[1:])]
    assert "wrong in 20 of 119 rows" in printed and "size, guess" not in printed
    assert 'In the class "1" (40 rows) the model is wrong in 50.0%' in printed
    assert b'"wrong"' in page_bytes("out.html")
    printed = run("rows.csv --label price --prediction size -o out.csv").out
    assert_allclose(rows()["error"], (TABLE["price"] - TABLE["size"]).abs())
    assert "off by" in printed and "In the class" not in printed


@pytest.mark.slow
@pytest.mark.parametrize("spelling", [("true", "false"), (1, 0)])
def test_one_meaning_in_two_files_is_no_drift(run, spelling):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(2 * N, 3)), columns=list("abc"))
    table["paid"] = rng.random(2 * N) < 0.5
    table[:N].assign(note=None).to_csv("old.csv", index=False)
    table[N:].assign(note=1.5).to_csv("same.csv", index=False)
    table["paid"] = np.where(table["paid"], *spelling)
    table[N:].assign(note=1.5).to_csv("new.csv", index=False)
    line = "new.csv --against old.csv -o out.json -o out.csv"
    assert "concat" not in run(line).err
    run(f"{line} --drop note")
    run("same.csv --against old.csv --drop note -o same.json")
    found, expected = (
        json.loads(Path(name).read_text("utf-8"))["drift"]
        for name in ("out.json", "same.json")
    )
    assert found == expected and found["p_value"] > 0.01
    assert cells()["paid"][N:].tolist() == table["paid"][N:].astype(str).tolist()


def test_row_names_of_only_one_file_are_left_out(run):
    TABLE.sample(frac=1, random_state=0).to_parquet("old.parquet")
    printed = run("rows.csv --against old.parquet --columns price size -o out.csv").out
    assert "only one file has them: the row names 'rownames'" in printed
    assert len(rows()) == 2 * N and "rownames" not in rows()


def test_a_terminal_gets_no_controls_and_a_log_no_redraws(run):
    table = TABLE.rename(columns={"price": "\x1b[31ma", "body": "\x9bb"})
    table.assign(city=TABLE["city"] + "\x1b[2J").to_csv("rows.csv", index=False)
    printed = run("rows.csv --label city --prediction id -o out.csv")
    assert "t-SNE: 100%" in printed.err and "\\x1b[31ma" in printed.out
    errors = run("rows.csv --label none", status=1).err
    assert not re.search("[\x1b\x9b\r]", printed.out + printed.err + errors)


def make_inputs():
    np.save("rows.npy", VECTORS)
    Path("odd[1].csv").write_bytes(CSV.replace(",-1,", ",NA,").encode("cp1252"))
    TABLE.assign(vector=VECTORS.tolist()).to_json(
        "rows.jsonl", orient="records", lines=True
    )
    TABLE.assign(vector=VECTORS.tolist()).to_csv("vectors.csv", index=False)
    TABLE.assign(vector=list(VECTORS[::-1] + 0.5)).to_parquet("old.parquet")
    np.savetxt("vectors.tsv", VECTORS, delimiter="\t")
    TABLE.to_csv("labels.tsv", sep="\t", index=False)
    TABLE.assign(vector=[None, *VECTORS[1:]]).to_parquet("gaps.parquet")
    TABLE.assign(day="01.02.24").to_csv("german.csv.gz", sep=";", decimal=",")
    lines = (f"w{row} {' '.join(map(str, v))}\n" for row, v in enumerate(VECTORS))
    Path("glove.txt").write_text("".join(lines))
    paths = [Path("images", f"class{k}", f"{row}.png") for row, k in enumerate(kind)]
    for path, vector in zip(paths, VECTORS, strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray((60 + 10 * vector.reshape(2, 2)).astype(np.uint8)).save(path)
    pd.DataFrame({"file": [str(p.relative_to("images")) for p in paths]}).to_csv(
        "images/a.csv"
    )
    pd.DataFrame({"image": [{"bytes": p.read_bytes()} for p in paths]}).to_parquet(
        "images.parquet"
    )


@pytest.mark.slow
@pytest.mark.filterwarnings(
    "ignore:Most neighbors on the map", "ignore:Left out as no", "ignore:Drift cannot"
)
@pytest.mark.parametrize(
    "line",
    [
        "rows.csv --id id --label stars --seed 3",
        "odd[1].csv --encoding cp1252",
        "rows.csv --text body",
        "rows.parquet --text body --label city --metric manhattan",
        "rows.jsonl",
        "vectors.csv --vector vector",
        "rows.npy",
        "images",
        "images/a.csv --image file",
        "images.parquet --image image",
        "rows.parquet --x price --y size --vector vector",
        "rows.csv --x price --y size --text body",
        "rows.parquet --against old.parquet --text body --id id",
        "odd[1].csv --against odd[1].csv --encoding cp1252 --drop size",
        "rows.csv --against rows.parquet --drop vector --label stars --prediction size",
        "images --against images/../images",
        "vectors.tsv --metadata labels.tsv --label city --regions 4",
        "gaps.parquet --label price --prediction size",
        "german.csv.gz --columns price day id --date-format %d.%m.%y",
        "glove.txt",
        "rows.csv --x price --y size --columns price size stars",
    ],
)
def test_the_printed_python_does_the_same(run, line):
    make_inputs()
    printed = run(f"{line} -o map.html -o out.parquet").out
    Path("map.html").unlink()
    names = {}
    exec(printed.partition("The same in Python:")[2], names)
    written = pd.read_parquet("out.parquet")
    assert len(written) == N * (1 + ("against" in line)) - ("gaps" in line)
    assert Path("map.html").exists()
    for column in ("component_0", "region"):
        assert_allclose(names["rows"][column], written[column])
    for column in {"recall", "wrong", "error"} & set(written):
        assert_allclose(*(t[column].astype(float) for t in (names["rows"], written)))


def test_each_kind_of_output_and_the_default(run):
    assert run("rows.parquet --text body --quiet") == ("", "")
    assert Path("rows.html").read_text("utf-8").endswith("</html>\n")
    run("rows.parquet --text body -o a.png -o a.pdf -o a.svg -o a.json")
    starts = [Path(f"a.{suffix}").read_bytes()[:4] for suffix in ("png", "pdf", "svg")]
    assert starts == [b"\x89PNG", b"%PDF", b"<?xm"]
    summary = json.loads(Path("a.json").read_text("utf-8"), parse_constant=pytest.fail)
    assert summary["scores"]["trustworthiness"] > 0.9
    assert summary["verdicts"]["n_clusters"] == 3
    assert sum(region["size"] for region in summary["regions"]) == N


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("rows.csv --text bod", "not a column of rows.csv, which has 'id', 'city'"),
        ("rows.csv --drop 'z*'", "--drop 'z*' is not a column"),
        ("rows.csv --label city --drop 'c*'", "which --label needs"),
        ("rows.csv --drop 's*' price city body", "No column is left to map: id"),
        ("rows.csv --against rows.parquet", "lacks columns of the other file: vector"),
        ("none.csv", "none.csv: No such file"),
        ("rows.csv -o ./rows.csv", "would overwrite the input"),
        ("rows.parquet --metadata rows.csv -o rows.csv", "would overwrite the input"),
        ("rows.csv -o a.docx", "must end in"),
        ("rows.csv -o no/a.png", "does not exist"),
        ("rows.csv --x price", "both --x and --y"),
        ("rows.csv --x price --y city", "'city' holds no numbers"),
        ("rows.csv --vector price", "holds no vectors"),
        ("rows.parquet --label vector", "--label 'vector' holds lists"),
        ("rows.csv --text price", "no words"),
        ("rows.csv --metric nope", "metric"),
        ("rows.csv --regions 0", "regions"),
        ("rows.csv --basis umap", "--basis cannot be used"),
        ("rows.csv --model m", "--text or --image"),
        ("rows.csv --encoding nope", "unknown"),
        ("rows.csv --date-format %d/%m/%Y", "fits no column"),
    ],
)
def test_bad_input_gets_a_short_message_and_leaves_the_output(run, line, words):
    Path("out.csv").write_text("old")
    errors = run(f"{line} -o out.csv --quiet", status=1).err
    assert words in errors and len(errors) < 600
    assert Path("out.csv").read_text() == "old"
    assert Path("rows.csv").read_text("utf-8") == CSV


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["csv", "parquet", "pdf", "html"])
def test_a_full_disk_gets_a_short_message_and_leaves_no_file(run, monkeypatch, suffix):
    resource = pytest.importorskip("resource")
    limits, write = resource.getrlimit(resource.RLIMIT_FSIZE), mapping.write

    def write_little(*arguments):
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
        try:
            write(*arguments)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    monkeypatch.setattr(mapping, "write", write_little)
    errors = run(f"rows.csv --quiet -o out.{suffix}", status=1).err
    assert errors == f"skembedviz: error: out.{suffix}: File too large\n"
    assert {path.name for path in Path().iterdir()} == {"rows.csv", "rows.parquet"}


def test_a_folder_that_takes_no_file_is_refused_before_any_work(run, monkeypatch):
    def refuse(dir):  # as for any user but root
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("tempfile.TemporaryFile", refuse)
    printed = run("rows.csv -o out.csv", status=1)
    assert not printed.out and "out.csv cannot be written: Permission" in printed.err


@pytest.mark.parametrize(
    ("module", "line", "words"),
    [
        ("duckdb", "rows.parquet", 'extra "cli"'),
        ("transformers", "rows.csv --image id --model m", 'extra "models"'),
        ("sentence_transformers", "rows.csv --text body --model m", 'extra "models"'),
    ],
)
def test_a_missing_extra_says_what_to_install(run, monkeypatch, module, line, words):
    monkeypatch.setitem(sys.modules, module, None)
    assert words in run(line, status=1).err


def test_help_loads_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "skembedviz", "map", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--against" in result.stdout and "numpy" not in result.stderr


@pytest.mark.integration
@pytest.mark.filterwarnings("ignore")
def test_a_model_from_the_hub_maps_texts_by_their_meaning(run):
    pytest.importorskip("sentence_transformers")
    groups = [
        "oak elm birch pine maple",
        "boat ship yacht ferry canoe",
        "cat dog cow pig horse",
    ]
    texts = [
        f"{a} and {b}" for group in groups for a in group.split() for b in group.split()
    ]
    texts[0] = "oak and " * 200
    pd.DataFrame({"body": texts, "kind": np.arange(3).repeat(25)}).to_csv("rows.csv")
    model = "sentence-transformers/all-MiniLM-L6-v2"
    printed = run(f"rows.csv --text body --label kind --model {model} -o out.csv")
    assert "1 of 75 texts are longer than the 256 tokens" in printed.err
    exec(printed.out.partition("The same in Python:")[2], names := {})
    assert_allclose(names["rows"]["component_0"], rows()["component_0"], atol=1e-4)
    assert rows()["label_agreement"].mean() > 0.9


@pytest.mark.integration
@pytest.mark.filterwarnings("ignore")
def test_the_map_of_an_h5ad_file_is_scored(run):
    anndata = pytest.importorskip("anndata")
    cells = anndata.AnnData(
        np.abs(VECTORS), TABLE.set_index("id"), obsm={"X_umap": VECTORS[:, :2]}
    )
    cells.write_h5ad("cells.h5ad")
    assert "scoring X_umap" in run("cells.h5ad --label city -o out.csv").out
    assert_allclose(rows()["component_0"], VECTORS[:, 0])
    assert rows()["id"].tolist() == TABLE["id"].tolist() and "y" not in rows()
    cells.obsm.update(
        {"X_other": VECTORS[:, 2:], "X_harmony": VECTORS, "X_pca": -VECTORS}
    )
    made_from = {"use_rep": "X_harmony", "n_pcs": 3, "metric": "cosine"}
    cells.uns["neighbors"] = {"params": made_from}
    cells.write_h5ad("cells.h5ad")
    printed = run("cells.h5ad -o out.csv").out
    assert "by cosine against the first 3 columns of X_harmony" in printed
    flags = "--basis other --drop body --label price --prediction size"
    printed = run(f"cells.h5ad {flags} -o out.csv -o out.parquet").out
    assert_allclose(rows()["component_0"], VECTORS[:, 2])
    assert "error" in rows() and "body" not in rows() and "metric=" not in printed
    exec(printed.partition("The same in Python:")[2], names := {})
    assert_allclose(names["rows"]["error"], rows()["error"])
