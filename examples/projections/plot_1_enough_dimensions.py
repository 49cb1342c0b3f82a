"""
How many dimensions are enough?
===============================

The lemma, a measurement and a classifier give three different answers. The rows are
paragraphs of the Python reference (Python Software Foundation) that come with
Python, and the task is to tell which topic each is from.
"""

from collections import Counter
from pydoc_data.topics import topics

import matplotlib.pyplot as plt
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

from skembedviz import DistortionCurveDisplay, JLCheckTransformer, JLProjection

# Some paragraphs appear under several topics; each is kept under the longest.
by_length = sorted(topics, key=lambda name: len(topics[name]))
topic_of = {
    p: name for name in by_length for p in topics[name].split("\n\n") if len(p) > 100
}
largest = dict(Counter(topic_of.values()).most_common(6))
texts = [paragraph for paragraph, name in topic_of.items() if name in largest]
X, y = TfidfVectorizer().fit_transform(texts), [topic_of[text] for text in texts]

check = JLCheckTransformer(eps=0.3, random_state=0).fit(X)
tolerant = JLCheckTransformer(eps=0.3, max_violation_rate=0.01, random_state=0).fit(X)
print(f"{X.shape[0]} paragraphs, {X.shape[1]} words")
print(f"the lemma asks for {check.report_.jl_min_dim} dimensions")
print(
    f"every pair holds at {check.n_components_}, and 99% of them at "
    f"{tolerant.n_components_}"
)

# %%
# The measured distortion is well under the bound. Accuracy has no threshold at all:
# it climbs toward that of the full vocabulary, and what is enough depends on how
# much of it you can spare.

dimensions = [8, 16, 32, 64, 128, 256, 512, 1024]
folds = StratifiedKFold(5, shuffle=True, random_state=0)
models = [
    make_pipeline(JLProjection(k, random_state=0), RidgeClassifier())
    for k in dimensions
]
accuracy = [np.mean(cross_val_score(model, X, y, cv=folds)) for model in models]

_, (top, bottom) = plt.subplots(2, sharex=True, figsize=(6.5, 7), layout="constrained")
DistortionCurveDisplay.from_estimator(
    JLProjection(random_state=0), X, n_components=dimensions, eps=0.3, ax=top
)
bottom.plot(dimensions, accuracy, "o-", label="projected")
full = np.mean(cross_val_score(RidgeClassifier(), X, y, cv=folds))
bottom.axhline(full, color="gray", label="all words")
bottom.axvline(
    check.n_components_, color="gray", linestyle=":", label="every pair holds"
)
bottom.spines[["top", "right"]].set_visible(False)
bottom.set(xlabel="Dimensions", ylabel="Accuracy")
top.set_xlabel("")
_ = bottom.legend(loc="lower right")

plt.show()
