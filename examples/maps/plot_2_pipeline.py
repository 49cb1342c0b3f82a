"""
t-SNE inside a classification Pipeline
======================================

:class:`~skembedviz.FastTSNE` has a ``transform``, so it can be a step of a Pipeline
and place rows that it never saw.
"""

from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from skembedviz import EmbeddingDisplay, FastTSNE

X, y = load_digits(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=200, random_state=0)
pipe = make_pipeline(FastTSNE(random_state=0), KNeighborsClassifier())
print(
    "accuracy from two dimensions: "
    f"{pipe.fit(X_train, y_train).score(X_test, y_test):.3f}"
)

# %%
# A second Display on the same axes draws the test rows, outlined, over the training
# map. One whose color differs from its surroundings is a likely mistake.

train = EmbeddingDisplay.from_estimator(
    pipe[0], X_train, y_train, name="Training rows", scatter_kwargs={"alpha": 0.35}
)
test = EmbeddingDisplay.from_estimator(
    pipe[0], X_test, y_test, name="Test rows", ax=train.ax_, colors=train.colors_
)

# %%
# A row joins its nearest training rows however far they are, so the map is no
# detector of novelty: a row unlike any training row still lands somewhere.
