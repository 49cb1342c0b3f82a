"""
Are my own clusters real?
=========================

k-means returns as many clusters as you ask for, whatever the data. ``gap_report`` tells
which of them lie apart, and needs no map.
"""

import matplotlib.pyplot as plt
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine, make_blobs
from sklearn.preprocessing import scale

from skembedviz import EmbeddingDisplay, FastTSNE
from skembedviz.metrics import gap_report

centers = [[0, 0, 0], [5.5, 0, 0], [0, 9, 0]]
X = make_blobs([900, 400, 300], centers=centers, random_state=0)[0]
labels = KMeans(6, random_state=0).fit_predict(X)
print(gap_report(X, labels))

# %%
# Six were asked for, and three are there. ``edges=True`` draws that verdict. A solid
# line joins two groups with no gap between them, and the wider it is, the more
# neighbors they share. Groups that are apart get no line.

display = EmbeddingDisplay.from_estimator(
    FastTSNE(random_state=0), X, labels, edges=True, name="Six means, three clusters"
)

# %%
# A third answer is *undecided*. Among the 178 wines, the count dips between the
# cultivars, but so few rows could dip that much by chance. Those lines are dashed.

X, y = load_wine(return_X_y=True)
display = EmbeddingDisplay.from_estimator(
    FastTSNE(random_state=0), scale(X), y, edges=True, name="Three cultivars of wine"
)
gaps = display.gap_report_.gaps
for line in zip(gaps["first"], gaps["second"], gaps["verdict"], strict=True):
    print("{} and {}: {}".format(*line))

plt.show()
