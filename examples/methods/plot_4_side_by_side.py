"""
The three side by side
======================

One call fits, times, scores and draws several methods, in the same colors.
"""

import pandas as pd
from sklearn.datasets import load_digits
from sklearn.decomposition import TruncatedSVD
from sklearn.manifold import TSNE
from sklearn.random_projection import SparseRandomProjection

from skembedviz import EmbeddingComparisonDisplay

digits = load_digits(n_class=7)
methods = {
    "Random projection": SparseRandomProjection(2, random_state=42),
    "Truncated SVD": TruncatedSVD(2, random_state=0),
    "t-SNE": TSNE(init="pca", random_state=0),
}
display = EmbeddingComparisonDisplay.from_estimators(
    methods, digits.data, digits.target, images=digits.images, kind="text"
)

# %%
# Each method keeps more neighbors than the one before it, and t-SNE pays for that
# in time. On distances as a whole (``distance_spearman``) it has no such lead.

print(pd.DataFrame(display.scores_).set_index("name").round(3).T)
