"""
t-SNE
=====

t-SNE moves the points about until neighbors in the input are neighbors on the map.
It finds clean clusters without seeing a label.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import load_digits
from sklearn.decomposition import TruncatedSVD
from sklearn.manifold import TSNE

from skembedviz import DistortionDisplay, EmbeddingDisplay, FastTSNE

digits = load_digits(n_class=7)
X, y = digits.data, digits.target
display = EmbeddingDisplay.from_estimator(
    TSNE(init="pca", random_state=0), X, y, images=digits.images, kind="text"
)

# %%
# What it costs
# -------------
# It takes hundreds of steps over all the points, where a linear method takes a few
# matrix products. ``FastTSNE`` shortens the wait.

from time import perf_counter

print(f"TSNE          {display.fit_time:.3f} s")
for estimator in (FastTSNE(random_state=0), TruncatedSVD(2)):
    start = perf_counter()
    estimator.fit(X)
    print(f"{type(estimator).__name__:13} {perf_counter() - start:.3f} s")

# %%
# What it does not keep
# ---------------------
# A trustworthiness of 0.99 says that neighbors on the map are near in the input.
# Only about 60% are the very same ten, and distances as a whole agree only loosely.

print(display.report)

# %%
# Even at the best common scale, one distance in the input becomes many on the map.
# So do not read much into the gaps between clusters.

shepard = DistortionDisplay.from_embedding(
    display.embedding, X=X, rescale=True, kind="shepard", name="t-SNE"
)

# %%
# Nor into how tight they look. The lesson "Does far on the map mean far in the data?"
# shows what to do about both.

plt.show()
