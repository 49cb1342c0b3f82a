"""
More manifold methods
=====================

Any estimator will do, with or without ``transform``. These three all start from a
graph of neighbors, and make very different pictures of it.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import load_digits
from sklearn.manifold import Isomap, LocallyLinearEmbedding, SpectralEmbedding

from skembedviz import EmbeddingComparisonDisplay

digits = load_digits(n_class=7)
methods = {
    "Isomap": Isomap(n_neighbors=30),
    "Locally linear embedding": LocallyLinearEmbedding(n_neighbors=30, random_state=0),
    "Laplacian eigenmaps": SpectralEmbedding(n_neighbors=30, random_state=0),
}
display = EmbeddingComparisonDisplay.from_estimators(
    methods, digits.data, digits.target, images=digits.images
)

# %%
# A tight cluster can look convincing and still scramble the rows inside it. The
# share of neighbors kept shows that, where the eye cannot.

plt.show()
