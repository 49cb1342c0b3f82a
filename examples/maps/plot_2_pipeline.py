"""
New rows on a map, and t-SNE in a Pipeline
==========================================

``FastTSNE`` has a ``transform``, so it can be a step of a Pipeline and place rows that
it never saw.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from skembedviz import EmbeddingDisplay, FastTSNE

X, y = load_digits(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=150, random_state=0)
pipe = make_pipeline(FastTSNE(random_state=0), KNeighborsClassifier())
accuracy = pipe.fit(X_train, y_train).score(X_test, y_test)
print(f"accuracy from two dimensions: {accuracy:.3f}")

# %%
# But a row joins its nearest training rows however far they are. Mix in some noise,
# and it lands among the digits. ``add`` draws the new rows, outlined, and puts a ring
# around each that is unlike any fitted row.

noise = np.random.default_rng(0).uniform(0, 16, size=(20, 64))
X_new, y_new = np.vstack([X_test, noise]), [*y_test, *[None] * 20]

train = EmbeddingDisplay.from_estimator(
    pipe[0], X_train, y_train, name="Training rows", scatter_kwargs={"alpha": 0.35}
)
added = train.add(X_new, y_new, name="New rows")

# %%
# About one ordinary row in a hundred gets a ring too. Look at some of the marked ones:

added.images = X_new
figure = added.plot_samples(added.novel_.indices[:8])

plt.show()
