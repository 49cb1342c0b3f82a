"""Whole jobs, from the rows to a page, beside the bare fit of their reducer."""

import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
from sklearn.base import clone
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

from skembedviz import EmbeddingDisplay, FastTSNE

from .datasets import sentence_vectors
from .harness import case, race, target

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
        display.save_html(Path(folder, "map.html"))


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
