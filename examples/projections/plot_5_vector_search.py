"""
How few dimensions for a vector search?
=======================================

A search needs the same nearest neighbors, not the same distances. The vectors here are
patches of scikit-learn's two sample photos (by danielbuechele and vultilion, CC BY
2.0), each less its mean, and compared by their angles.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_sample_images
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.image import extract_patches_2d

from skembedviz import JLCheckTransformer, JLProjection, NeighborRecallDisplay

patches = [
    extract_patches_2d(photo, (12, 12), max_patches=1500, random_state=0)
    for photo in load_sample_images().images
]
X = np.concatenate(patches).reshape(3000, -1).astype(float)
X -= X.mean(axis=1, keepdims=True)

methods = {
    "Truncated SVD": TruncatedSVD(random_state=0),
    "PCA": PCA(),
    "Random projection": JLProjection(random_state=0),
}
display = NeighborRecallDisplay.from_estimators(
    methods,
    X,
    n_components=[8, 16, 32, 64, 128, 256, 400],
    metric="cosine",
    name="Patches of 432 values",
)

# %%
# PCA levels off early, because it centers the columns and so changes every angle.
# ``min_recall`` finds where a curve reaches the share that you need, and the result is
# a Pipeline step.

for name in ("Truncated SVD", "Random projection"):
    check = JLCheckTransformer(
        methods[name], n_components="search", min_recall=0.9, metric="cosine"
    ).fit(X)
    recall = check.quality_report_.recall
    print(f"{name}: {check.n_components_} dimensions keep {recall:.1%} of 10 neighbors")

plt.show()
