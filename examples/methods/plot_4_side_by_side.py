"""
The three side by side
======================

One call fits, times, scores and draws several methods, in the same colors.
"""

import matplotlib.pyplot as plt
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
    methods, digits.data, digits.target, images=digits.images, thumbnail_size=22
)

# %%
# Each method keeps more neighbors than the one before it, and t-SNE pays for that
# in time. On distances as a whole (``distance_spearman``) it has no such lead.

for column, values in display.scores_.items():
    cells = (f"{v:.3f}" if isinstance(v, float) else str(v) for v in values)
    print(f"{column:18}", *(f"{cell:>18}" for cell in cells))

plt.show()
