"""
Color thumbnails
================

Patches of scikit-learn's two sample photos (by danielbuechele and vultilion, CC BY
2.0), mapped by their colors. The frames tell which photo each came from.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_sample_images
from sklearn.feature_extraction.image import extract_patches_2d

from skembedviz import EmbeddingDisplay, FastTSNE

photos = load_sample_images().images
patches = np.concatenate(
    [
        extract_patches_2d(photo, (48, 48), max_patches=700, random_state=0)
        for photo in photos
    ]
)
source = np.repeat(["temple", "flower"], 700)
# Each patch as 3 by 3 mean colors.
X = patches.reshape(-1, 3, 16, 3, 16, 3).mean(axis=(2, 4)).reshape(len(patches), -1)

display = EmbeddingDisplay.from_estimator(
    FastTSNE(random_state=0), X, source, images=patches, name="Photo patches"
)

# %%
# ``images`` may also be file paths, or a function from a row to its image. Only
# those that are shown are loaded.

plt.show()
