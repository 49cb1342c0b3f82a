"""Whole jobs, from the rows to a page, beside the bare fit of their reducer."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import scipy.sparse as sp
from sklearn.base import clone
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize

from skembedviz import EmbeddingDisplay, FastTSNE, read_table

from .datasets import sentence_vectors
from .harness import case, measure, race, target

TSNE = FastTSNE(metric="cosine", n_jobs=-1, random_state=0)
TOPIC_PIPELINE = make_pipeline(
    TfidfVectorizer(stop_words="english", min_df=2, sublinear_tf=True),
    TruncatedSVD(100, random_state=0),
    TSNE,
)


def finish(display):
    display.figure_.canvas.draw()
    plt.close(display.figure_)


def save_page(display):
    with tempfile.TemporaryDirectory() as folder:
        display.save_html(Path(folder, "map.html"), findings=None)


def audit_vectors(X, y, texts):
    display = EmbeddingDisplay.from_estimator(TSNE, X, y, texts=texts, n_jobs=-1)
    for color_by in ("cluster", "novelty", "label_agreement"):
        display.plot(color_by=color_by)
    save_page(display)
    finish(display)


def map_texts(model, texts, with_page):
    display = EmbeddingDisplay.from_estimator(model, texts, texts=texts, n_jobs=-1)
    if with_page:
        save_page(display)
    finish(display)


def time_findings(X, y=None):
    display = EmbeddingDisplay.from_estimator(TSNE, X, y, n_jobs=-1)
    run = measure(display.findings)
    finish(display)
    return run, display.fit_time


@case
def findings_speed(data):
    X = sentence_vectors(data.glosses(30_000))
    runs = [time_findings(X) for _ in range(3)]
    seconds, fit = min(run.seconds for run, _ in runs), min(fit for _, fit in runs)
    print(f"\nFindings of 30,000 x 384: {seconds:.2f} s, and the fit {fit:.2f} s")
    target("share of the fit's time", seconds / fit, at_most=0.5)


@case
def findings_on_clean_data(data):
    from tests.displays.test_findings import warnings_on_clean_data  # needs pytest

    told = list(warnings_on_clean_data((60, 150, 500, 2000), range(10, 20)))
    print(f"\n{len(told)} clean data sets", *filter(None, told), sep="\n  ")
    target("share with a warning", np.mean([bool(t) for t in told]), at_most=0.05)


@case
def vector_job(data):
    texts, y = data.glosses(30_000), data.topics(30_000)
    X = sentence_vectors(texts)
    sides = {
        "fit": lambda: clone(TSNE).fit(X).kl_divergence_,
        "whole job": lambda: audit_vectors(X, y, texts),
    }
    title = "30,000 x 384: fit, scores, clusters, novelty, label agreement, page"
    fit, job = race(title, sides, 2).values()
    target("job over fit", job.seconds / fit.seconds, at_most=1.5)


@case
def text_job(data):
    texts = data.glosses()
    fitted = clone(TOPIC_PIPELINE).fit(texts)
    sides = {
        "fit": lambda: clone(TOPIC_PIPELINE).fit(texts)[-1].kl_divergence_,
        "whole job": lambda: map_texts(TOPIC_PIPELINE, texts, with_page=True),
        "Display of the fitted": lambda: map_texts(fitted, texts, with_page=False),
        "the same, and its page": lambda: map_texts(fitted, texts, with_page=True),
    }
    title = "All glosses through TF-IDF, SVD and FastTSNE: fit, scores, names, page"
    fit, job, display, _ = race(title, sides, 2).values()
    target("job over fit", job.seconds / fit.seconds, at_most=1.8)
    target("Display over fit", display.seconds / fit.seconds, at_most=0.6)


COMMAND = """
import re, sys
from skembedviz._cli import main
assert main(sys.argv[1:]) == 0
print(int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1000)
"""


@case
def command_job(data):
    import duckdb
    import pandas as pd

    texts = (data.glosses() * 2)[:100_000]
    noise = np.random.default_rng(0).normal(0, 0.01, (100_000, 384)).astype("f4")
    X = normalize(np.resize(sentence_vectors(data.glosses()), noise.shape) + noise)
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/rows.parquet"
        duckdb.from_df(pd.DataFrame({"text": texts, "vector": list(X)})).write_parquet(
            path
        )
        duckdb.read_parquet(path).limit(1000).write_parquet(f"{folder}/few.parquet")
        options = ["--text", "text", "-o", f"{folder}/map.html", "--quiet"]

        def peak(path):
            call = [sys.executable, "-c", COMMAND, "map", path, *options]
            return float(subprocess.check_output(call))

        libraries = min(peak(f"{folder}/few.parquet") for _ in range(2))
        sides = {
            "the command": partial(peak, path),
            "the fit": partial(
                FastTSNE(metric="cosine", n_jobs=-1, random_state=0).fit, X
            ),
        }
        command, fit = race("100,000 x 384 with texts, from Parquet", sides, 2).values()
    target("times the fit", command.seconds / fit.seconds, at_most=1.7)
    size = X.nbytes / 1e6
    print(
        f"  the process peaks at {command.result:.0f} MB; on 1,000 rows {libraries:.0f}"
    )
    target("that over the vectors' size", command.result / size, at_most=5)
    target(
        "the same, less the peak on 1,000",
        (command.result - libraries) / size,
        at_most=5,
    )
    asking = partial(
        subprocess.check_output, [sys.executable, "-m", "skembedviz", "--help"]
    )
    target("seconds for --help", measure(asking).seconds, at_most=1)


@case
def reading(data):
    import pandas as pd

    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        sides = {}
        for n_rows in (64, 640):
            path = f"{folder}/{n_rows}.csv"
            table = pd.DataFrame(rng.normal(size=(n_rows, 2000))).add_prefix("x")
            table.to_csv(path, index=False)
            sides[f"{n_rows} rows"] = partial(read_table, path)
        few, many = race("read_table, a CSV of 2,000 floats", sides).values()
    target("seconds for 64 rows", few.seconds, at_most=2)
    target("times that for ten times the rows", many.seconds / few.seconds, at_most=12)


@case
def cells_job(data):
    import anndata

    rng = np.random.default_rng(0)
    columns = np.arange(1000, dtype=np.int32) * 20 + rng.integers(
        20, size=(50_000, 1000), dtype=np.int32
    )
    counts = rng.integers(1, 9, columns.size).astype("f4")
    genes = sp.csr_matrix(
        (counts, columns.ravel(), np.arange(50_001) * 1000), (50_000, 20_000)
    )
    adata = anndata.AnnData(genes, obsm={"X_pca": data.pca50(50_000)})

    def job():
        display = EmbeddingDisplay.from_anndata(adata, color_by="7", n_jobs=-1)
        display.plot(color_by="region").describe()

    run = measure(job)
    print(f"\n50,000 cells x 20,000 genes, 5% filled: {run.seconds:.0f} s")
    target("MB, with the genes' 400", run.megabytes + 400, at_most=2000)
