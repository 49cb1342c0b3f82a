"""
The sparse-text trap, and its cure
==================================

A very sparse matrix and very sparse rows miss each other. Most words of a short
text then land in no component at all, and nothing warns of it. The rows here are
hashed lines of the Python reference (Python Software Foundation).
"""

from pydoc_data.topics import topics

import matplotlib.pyplot as plt
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.random_projection import SparseRandomProjection

from skembedviz import DistortionDisplay, JLCheckTransformer, JLProjection

lines = sorted({line.strip() for text in topics.values() for line in text.splitlines()})
X = HashingVectorizer().transform(
    [line for line in lines if len(line.split()) > 8][:2000]
)

# %%
# Both projections take the dimension that the lemma gives for eps=0.3. Only the
# second keeps the promise: it lands every feature in the same number of components.

trap = SparseRandomProjection(eps=0.3, random_state=0)
cure = JLProjection(kind="sparse", eps=0.3, random_state=0)
_, axes = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
for projection, ax in zip((trap, cure), axes, strict=True):
    DistortionDisplay.from_estimator(projection, X, eps=0.3, ax=ax)
    ax.set_xlim(0, 3.5)

# %%
# Wrapped in a check, the first no longer fails in silence.

try:
    JLCheckTransformer(trap, eps=0.3, on_violation="raise").fit(X)
except ValueError as error:
    print(str(error).replace("; ", ";\n").replace(". ", ".\n"))

# %%
# The cure stores no matrix, although there are a million features.

import pickle

check = JLCheckTransformer(eps=0.3, random_state=0).fit(X)
print(
    f"{check.n_components_} dimensions, "
    f"{len(pickle.dumps(check)) / 1000:.0f} kB pickled"
)

plt.show()
