"""
Truncated SVD
=============

Where a random projection takes any axes, the singular value decomposition takes
the ones along which the rows are longest.
"""

import matplotlib.pyplot as plt
import numpy as np
import scipy.linalg
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA, TruncatedSVD

from skembedviz import DistortionDisplay, EmbeddingDisplay

digits = load_digits(n_class=7)
X, y = digits.data, digits.target
display = EmbeddingDisplay.from_estimator(
    TruncatedSVD(2, random_state=0), X, y, images=digits.images, kind="text"
)

# %%
# By hand
# -------
# Any matrix is U Σ Vᵀ, with orthonormal columns in U and V and the singular values,
# largest first, in Σ. To keep *k* dimensions, take the first *k* columns of U Σ.

A = np.array([[1, 2], [1, 3], [1, 4]])
U, singular_values, Vt = scipy.linalg.svd(A, full_matrices=False)
print("by hand:     ", (U[:, 0] * singular_values[0]).round(4))
print(
    "TruncatedSVD:", TruncatedSVD(1, random_state=0).fit_transform(A).ravel().round(4)
)

# %%
# Both are ±[2.2072, 3.1617, 4.1162]. The sign is arbitrary: flip a column of U and
# the same column of V, and their product does not change. scikit-learn settles it
# by making the largest entry of each axis positive. Other rows can still give
# other axes, so fit once and call ``transform`` on the rest.
#
# Singular values
# ---------------
# The largest over the smallest is the *condition number*: how much solving with a
# matrix can magnify an error.

print("singular values:", singular_values.round(4))
print(f"condition number: {singular_values[0] / singular_values[1]:.1f}")

# %%
# Some pixels of the digits are always blank, so their smallest singular values are
# zero, and others are nearly so.

U, singular_values, Vt = scipy.linalg.svd(X, full_matrices=False)
rank = np.linalg.matrix_rank(X)
_, ax = plt.subplots(figsize=(6, 3), layout="constrained")
ax.semilogy(np.arange(1, rank + 1), singular_values[:rank], ".-")
_ = ax.set(xlabel="Component", ylabel="Singular value", title=f"Rank {rank} of 64")

# %%
# Truncation as regularization
# ----------------------------
# Least squares divides by each singular value, so noise along the smallest ones
# swamps the answer. Dropping them gives up a little fit for far steadier weights.

noise = np.random.default_rng(0).normal(size=len(X))
for k in (rank, 40, 20):
    inverse = Vt[:k].T / singular_values[:k] @ U[:, :k].T
    print(
        f"k={k}: condition number {singular_values[0] / singular_values[k - 1]:6.0f}, "
        f"error of the fit {np.std(X @ inverse @ y - y):.2f}, "
        f"noise moves the weights by {np.linalg.norm(inverse @ noise):.3f}"
    )

# %%
# It is not PCA
# -------------
# PCA subtracts the mean first. Truncated SVD does not, which keeps sparse data
# sparse, but here it spends its first axis on the average digit. That is why the
# first component of the map explains so little variance, and why PCA scores higher.

mean = X.mean(axis=0) / np.linalg.norm(X.mean(axis=0))
print(
    "cosine of the first axis and the mean: "
    f"{display.estimator_.components_[0] @ mean:.4f}"
)
pca = EmbeddingDisplay.from_estimator(PCA(2), X, y, images=digits.images, kind="text")

# %%
# It only shrinks
# ---------------
# Dropping axes never lengthens a distance, so no pair lies above the diagonal, and
# a pair that differs along the dropped axes collapses. The Johnson-Lindenstrauss
# lemma, which is about random axes with a scale that makes up for the loss, does
# not cover it.

shepard = DistortionDisplay.from_estimator(display.estimator_, X, kind="shepard")

plt.show()
