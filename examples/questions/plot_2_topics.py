"""
Topics in a set of texts (interactive)
======================================

Pass ``texts``, and the map is cut into regions that are named by their most telling
words. The texts here are the summaries of the functions in your copy of SciPy.

This example needs pandas: ``pip install pandas``.
"""

import importlib
import inspect

import matplotlib.pyplot as plt
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

from skembedviz import EmbeddingDisplay, FastTSNE

modules = "fft integrate interpolate linalg ndimage optimize signal sparse.linalg"
modules += " sparse.csgraph spatial.distance special stats"
found = {}
for module in modules.split():
    package = importlib.import_module(f"scipy.{module}")
    for name in package.__all__:
        text = inspect.getdoc(vars(package).get(name, "")) or ""
        summary = next((p for p in text.split("\n\n") if p.strip().endswith(".")), "")
        if len(summary) > 20:
            found[" ".join(summary.split())] = f"{module}.{name}"
texts, functions = list(found), list(found.values())

model = make_pipeline(
    TfidfVectorizer(stop_words="english", min_df=2, sublinear_tf=True),
    TruncatedSVD(100, random_state=0),
    FastTSNE(metric="cosine", random_state=0),
)
display = EmbeddingDisplay.from_estimator(
    model, texts, texts=texts, data={"function": functions}, name="What SciPy does"
)

# %%
# With sentence vectors from a language model, pass those as ``X`` and keep ``texts``.
# ``describe`` says more of each region, such as its most typical text.

regions = display.describe()
print(regions[["name", "size", "typical_text"]].head(6).to_string(max_colwidth=44))

# %%
# ``save_html`` makes the map a page, and ``display.show()`` puts that in a notebook.
# Search for a word, click a dot for its true neighbors, or click a name.

display.save_html("topics_map.html")
print("Open topics_map.html in a browser.")

plt.show()
