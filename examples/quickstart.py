"""Three maps of the digits in one figure, their scores, and a JL check."""

from pathlib import Path

from sklearn.datasets import load_digits
from sklearn.decomposition import TruncatedSVD
from sklearn.manifold import TSNE
from sklearn.random_projection import SparseRandomProjection

from skembedviz import EmbeddingComparisonDisplay, JLCheckTransformer

digits = load_digits(n_class=7)
methods = {
    "Random projection": SparseRandomProjection(2, random_state=42),
    "Truncated SVD": TruncatedSVD(2, random_state=0),
    "t-SNE": TSNE(init="pca", random_state=0),
}
display = EmbeddingComparisonDisplay.from_estimators(
    methods,
    digits.data,
    digits.target,
    images=digits.images,
    kind="text",
    thumbnail_size=18,
)
for name, panel in display.displays_.items():
    print(f"{name}, fitted in {panel.fit_time:.3f} s\n{panel.report}\n")

check = JLCheckTransformer(eps=0.5, random_state=0).fit(digits.data)
print(f"{check.n_components_} of 64 random axes keep every squared distance within 50%")
print(check.report_)

path = Path("quickstart.png").resolve()
display.figure_.savefig(path, dpi=160)
print(f"\nThe figure is in {path}")
