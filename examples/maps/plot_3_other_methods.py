"""
Other methods, on neighbors and on distances
============================================

Any estimator will do, with or without ``transform``. These three all start from a
graph of neighbors, and make very different pictures of it.

This example needs UMAP and PaCMAP: ``pip install umap-learn pacmap``.
"""

import matplotlib.pyplot as plt
from pacmap import PaCMAP
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.manifold import Isomap, LocallyLinearEmbedding, SpectralEmbedding
from umap import UMAP

from skembedviz import EmbeddingComparisonDisplay, FastTSNE

X, y = load_digits(n_class=7, return_X_y=True)
methods = {
    "Isomap": Isomap(n_neighbors=30),
    "Locally linear embedding": LocallyLinearEmbedding(n_neighbors=30, random_state=0),
    "Laplacian eigenmaps": SpectralEmbedding(n_neighbors=30, random_state=0),
}
manifolds = EmbeddingComparisonDisplay.from_estimators(methods, X, y, images=X)

# %%
# A tight cluster can look convincing and still scramble the rows inside it. The
# share of neighbors kept shows that, where the eye cannot.
#
# Most methods give up either the neighbors or the large distances. ``global_weight``
# moves ``FastTSNE`` from the one to the other.

methods = {
    "t-SNE": FastTSNE(random_state=0),
    "global_weight=0.5": FastTSNE(global_weight=0.5, random_state=0),
    "global_weight=0.75": FastTSNE(global_weight=0.75, random_state=0),
    "UMAP": UMAP(random_state=0, n_jobs=1),
    "PaCMAP": PaCMAP(random_state=0),
    "PCA": PCA(2),
}
others = EmbeddingComparisonDisplay.from_estimators(methods, X, y, align=True)

# %%
# Here are all nine on both scores. Up and to the right is better.

_, ax = plt.subplots(figsize=(7, 4.5), layout="constrained")
for name, panel in (manifolds.displays_ | others.displays_).items():
    place = panel.report.distance_spearman, panel.report.recall
    ax.plot(*place, "o", color="C1" if name.startswith(("t-SNE", "global")) else "C0")
    ax.annotate(name, place, xytext=(5, 3), textcoords="offset points")
ax.set(xlabel="large distances (Spearman)", ylabel="share of 10 neighbors kept")
ax.set_xlim(right=0.85)

plt.show()
