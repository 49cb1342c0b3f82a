"""
Random projection
=================

The cheapest way to reduce dimensions never looks at the data: it multiplies by a
random matrix. Here is what that does to 1,264 digits of 64 pixels.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits
from sklearn.random_projection import (
    SparseRandomProjection,
    johnson_lindenstrauss_min_dim,
)

from skembedviz import (
    DistortionCurveDisplay,
    DistortionDisplay,
    EmbeddingDisplay,
    JLProjection,
)
from skembedviz.metrics import distortion_report

digits = load_digits(n_class=7)
X, y = digits.data, digits.target
display = EmbeddingDisplay.from_estimator(
    SparseRandomProjection(2, random_state=42), X, y, images=digits.images, kind="text"
)

# %%
# The classes overlap, and a trustworthiness of 0.67 is not far above the 0.5 of
# chance. The points lie on a grid because whole-numbered pixels meet a matrix
# with one size of entry.
#
# The recipe
# ----------
# To go from *d* dimensions to *k*, fill a *k* × *d* matrix with Gaussian entries
# (or uniform ones with mean zero), normalize its rows, multiply, and scale by
# √(d/k). Each unit axis catches 1/*d* of a squared distance on average, so that
# scale makes the *k* of them add up to the whole.

k, d = 32, X.shape[1]
axes = np.random.default_rng(0).normal(size=(k, d))
axes /= np.linalg.norm(axes, axis=1, keepdims=True)
by_hand = X @ axes.T
by_hand *= np.sqrt(d / k)

# %%
# ``JLProjection`` does the same. A pair's *ratio* is its squared
# distance after over before, and its mean is near 1, give or take the draw.

results = {"by hand": by_hand}
for kind in ("gaussian", "uniform"):
    results[kind] = JLProjection(k, kind=kind, random_state=0).fit_transform(X)
for name, Z in results.items():
    report = distortion_report(X, Z)
    print(f"{name:9} mean ratio {report.mean_ratio:.2f}, std {report.std_ratio:.2f}")

# %%
# Sparse entries
# --------------
# Most entries may be zero. Each is +√(s/k) or −√(s/k) with probability 1/(2\ *s*).
# Achlioptas (2003) took *s* = 3; Li, Hastie and Church (2006) took *s* = √d, which
# is scikit-learn's default and made the map above. With *s* = 8 and *k* = 2:

matrix = display.estimator_.components_
print("entries:", np.unique(matrix.data), "and √(s/k) =", np.sqrt(8 / 2))
print(f"{matrix.nnz} of {2 * d} are not zero")

# %%
# The lemma
# ---------
# Johnson and Lindenstrauss showed that *n* points fit in
# *k* ≥ 4 ln(*n*) / (eps²/2 − eps³/3) dimensions with every ratio between 1 − eps
# and 1 + eps, whatever *d* is. No eps below 1 brings that bound anywhere near two:

for eps in (0.1, 0.5, 0.99):
    print(f"eps={eps}: {johnson_lindenstrauss_min_dim(len(X), eps=eps)} dimensions")

# %%
# So the lemma promises nothing about the map, and indeed 95.0% of the pairs are
# outside eps=0.1.

distortion = DistortionDisplay.from_estimator(display.estimator_, X)
print(distortion.report)

# %%
# More dimensions, less distortion
# --------------------------------
# The worst pair improves steadily, and stays under the bound where there is one.
# The bound asks for more than the 64 pixels that we began with: random projection
# is for data that is much wider than this.

curve = DistortionCurveDisplay.from_estimator(
    JLProjection(kind="gaussian", random_state=0),
    X,
    n_components=[2, 8, 32, 128, 512, 2048],
    eps=0.3,
)

plt.show()
