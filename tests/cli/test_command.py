"""``skembedviz map``, from files as people save them."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from skembedviz._cli import main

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
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text(CSV, "utf-8")
    TABLE.assign(vector=list(VECTORS)).to_parquet("rows.parquet")


@pytest.fixture
def run(capsys):
    def command(line, status=0):
        assert main(["map", *line.split()]) == status
        return capsys.readouterr()

    return command


def rows():
    return pd.read_csv("out.csv", dtype={"id": str})


@pytest.mark.parametrize(
    "content",
    [
        TABLE.to_csv(index=False, sep=";", decimal=",").encode("utf-8-sig"),
        TABLE.to_csv(index=False, sep="\t", lineterminator="\r\n").encode(),
        f"My title\n\n{CSV}".encode(),
        CSV.replace("\n0007", "\n,,,,,\n\n0007").encode(),
    ],
    ids=["semicolons", "tabs", "title", "empty rows"],
)
def test_a_file_as_people_save_it_gives_the_clean_result(run, content):
    run("rows.csv --id id --label stars -o out.csv")
    expected = rows()
    assert expected["id"].tolist() == TABLE["id"].tolist()
    Path("saved.csv").write_bytes(content)
    errors = run("saved.csv --id id --label stars -o out.csv --quiet").err
    pd.testing.assert_frame_equal(rows(), expected)
    assert ("left out" in errors) == (b"title" in content or b",,,,," in content)


def test_no_row_is_taken_for_a_comment_and_no_cell_for_a_formula(run):
    TABLE.iloc[:, 1:].to_csv("rows.csv", index=False)
    printed = run("rows.csv -o out.csv").out
    assert rows()["city"].tolist() == TABLE["city"].replace("=1+1", "'=1+1").tolist()
    assert rows()["stars"].tolist() == TABLE["stars"].tolist()
    assert "Mapped as numbers: price, size, stars." in printed
    assert "constant): body." in printed and "trustworthiness" in printed


def make_inputs():
    np.save("rows.npy", VECTORS)
    Path("odd[1].csv").write_bytes(CSV.replace(",-1,", ",NA,").encode("cp1252"))
    TABLE.assign(vector=VECTORS.tolist()).to_json(
        "rows.jsonl", orient="records", lines=True
    )
    TABLE.assign(vector=VECTORS.tolist()).to_csv("vectors.csv", index=False)
    TABLE.assign(vector=list(VECTORS[::-1] + 0.5)).to_parquet("old.parquet")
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


@pytest.mark.filterwarnings("ignore:Most neighbors on the map are tied")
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
        "rows.csv --against odd[1].csv --encoding cp1252",
    ],
)
def test_the_printed_python_does_the_same(run, line):
    make_inputs()
    printed = run(f"{line} -o map.html -o out.parquet").out
    Path("map.html").unlink()
    names = {}
    exec(printed.partition("The same in Python:")[2], names)
    written = pd.read_parquet("out.parquet")
    assert len(written) == N * (1 + ("against" in line)) and Path("map.html").exists()
    for column in ("component_0", "region"):
        assert_allclose(names["rows"][column], written[column])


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
    ("line", "content", "words"),
    [
        ("rows.csv --text bod", None, "no column of rows.csv, which has 'id', 'city'"),
        ("none.csv", None, "none.csv: No such file"),
        ("rows.csv -o ./rows.csv", None, "would overwrite the input"),
        ("rows.csv -o a.docx", None, "must end in"),
        ("rows.csv -o no/a.png", None, "does not exist"),
        ("rows.csv --x price", None, "both --x and --y"),
        ("rows.csv --vector price", None, "holds no vectors"),
        ("rows.csv --metric nope", None, "metric"),
        ("rows.csv --model m", None, "--text"),
        ("rows.csv --encoding nope", None, "unknown"),
        ("bad.csv", CSV.encode("cp1252"), "--encoding"),
        ("bad.csv", f"Title,,,,,\n{CSV}".encode(), "title above the header"),
        ("bad.csv", CSV.replace("\n0007,", "\n0007,x,").encode(), "fields"),
        ("bad.csv", b"", "is empty"),
        ("bad.csv", b"a,b\n", "no rows"),
        ("bad.parquet", b"not a table", "cannot be read"),
        ("bad.npy", b"not an array", "no array"),
        ("bad.xlsx", b"x", "no known kind"),
    ],
)
def test_bad_input_gets_a_short_message_and_leaves_the_output(
    run, line, content, words
):
    if content is not None:
        Path(line).write_bytes(content)
    Path("out.csv").write_text("old")
    errors = run(f"{line} -o out.csv --quiet", status=1).err
    assert words in errors and len(errors) < 600
    assert (
        Path("out.csv").read_text() == "old"
        and Path("rows.csv").read_text("utf-8") == CSV
    )


def test_numbers_in_another_form_are_not_taken_as_text_in_silence(run):
    prices = TABLE["price"].astype(object)
    prices[5] = "about 3"
    TABLE.assign(price=prices, size="1,234").to_csv("rows.csv", index=False)
    errors = run("rows.csv --quiet -o out.csv").err
    assert (
        "'price' is taken as text, for it has 'about 3'" in errors
        and "'1,234'" in errors
    )


@pytest.mark.parametrize(
    ("module", "line", "words"),
    [
        ("duckdb", "rows.csv", 'extra "cli"'),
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
    pd.DataFrame({"body": texts, "kind": np.arange(3).repeat(25)}).to_csv("rows.csv")
    model = "sentence-transformers/all-MiniLM-L6-v2"
    run(f"rows.csv --text body --label kind --model {model} -o out.csv")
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
    assert rows()["id"].tolist() == TABLE["id"].tolist()
