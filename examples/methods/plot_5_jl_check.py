"""
A checked projection in a Pipeline
==================================

``JLCheckTransformer`` finds how few random axes keep every
pairwise distance of the training rows, and shows its evidence. We give it wide
data: each digit's pixels and all their products in twos, 2,145 features.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from skembedviz import DistortionDisplay, EmbeddingDisplay, FastTSNE, JLCheckTransformer

digits = load_digits(n_class=7)
X_train, X_test, y_train, y_test, images, _ = train_test_split(
    digits.data, digits.target, digits.images, random_state=0
)
pipe = make_pipeline(
    PolynomialFeatures(),
    JLCheckTransformer(eps=0.3, random_state=0),
    KNeighborsClassifier(),
).fit(X_train, y_train)
print(pipe[1].report_)

# %%
# Every pair is inside the band, with fewer dimensions than the lemma asks for.

distortion = DistortionDisplay(pipe[1].report_, name="Training rows").plot()

# %%
# A pass is about the rows that were checked. ``check`` measures others.

print(pipe[1].check(pipe[0].transform(X_test)))

# %%
# A classifier that goes by distances hardly notices the projection, and a map of
# the projected rows still shows the seven digits.

unprojected = make_pipeline(PolynomialFeatures(), KNeighborsClassifier())
print(
    "accuracy, all features: "
    f"{unprojected.fit(X_train, y_train).score(X_test, y_test):.3f}"
)
print(f"accuracy, projected:    {pipe.score(X_test, y_test):.3f}")

display = EmbeddingDisplay.from_estimator(
    FastTSNE(random_state=0),
    pipe[:-1].transform(X_train),
    y_train,
    images=images,
    kind="text",
    name="t-SNE of the projected rows",
)

# %%
# With too few dimensions it says so, as a warning or, here, as an error.

from skembedviz.exceptions import DistortionError

pipe[1].set_params(n_components=50, on_violation="raise")
try:
    pipe.fit(X_train, y_train)
except DistortionError as error:
    print(str(error).replace("; ", ";\n").replace(". ", ".\n"))

plt.show()
