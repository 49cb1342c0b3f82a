"""Generated shapes without clusters, and some whose clusters are hard to find.

Each is a function of a random generator, and returns rows with their true labels; -1
is noise.
"""

import numpy as np
from sklearn import datasets
from sklearn.preprocessing import normalize, scale

TURN = 2 * np.pi


def size(rng, low=300, high=5000):
    """Return a number of rows, even in its logarithm."""
    return int(np.exp(rng.uniform(np.log(low), np.log(high))))


def joined(*parts):
    labels = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    return np.vstack(parts), labels


def noisy(rng, points, deviation):
    return points + deviation * rng.normal(size=points.shape)


def turned(rng, points, n_columns):
    """Return the points at a random angle in more columns."""
    return points @ np.linalg.qr(rng.normal(size=(n_columns, points.shape[1])))[0].T


def circle(angles, radii=1.0):
    return np.c_[radii * np.cos(angles), radii * np.sin(angles)]


def blobs(rng, centers, sizes, deviations=1.0):
    sizes = np.broadcast_to(sizes, len(centers))
    deviations = np.broadcast_to(deviations, len(centers))
    return joined(
        *(
            noisy(rng, np.tile(center, (n, 1)), deviation)
            for center, n, deviation in zip(centers, sizes, deviations, strict=True)
        )
    )


def scattered(rng, count, least, n_columns=2):
    """Return centers that are packed closely, but at ``least`` so far apart."""
    centers, side = [], 1.15 * least * count ** (1 / n_columns)
    while len(centers) < count:
        new, side = side * rng.random(n_columns), side * 1.0003
        if all(np.linalg.norm(new - center) >= least for center in centers):
            centers.append(new)
    return centers


def with_noise(rng, shape, share):
    X, y = shape
    noise = rng.uniform(X.min(axis=0), X.max(axis=0), (int(share * len(X)), X.shape[1]))
    return np.vstack([X, noise]), np.r_[y, np.full(len(noise), -1)]


def seed(rng):
    return int(rng.integers(2**31))


def helix(rng):
    t = TURN * rng.random(size(rng))
    return joined(noisy(rng, np.c_[circle(3 * t), t], 0.03))


def wave(rng):
    t = 3 * TURN * rng.random(size(rng))
    return joined(noisy(rng, np.c_[t, 2 * np.sin(t)], 0.1))


def one_spiral(rng):
    t = 2 * TURN * np.sqrt(rng.uniform(0.05, 1, size(rng)))
    return joined(noisy(rng, circle(t, t), 0.15))


def winding_path(rng):
    t = rng.random((size(rng), 1))
    waves = np.sin(t * rng.uniform(4, 14, 10) + rng.uniform(0, TURN, 10))
    return joined(noisy(rng, waves, 0.04))


def branches(rng):
    n = size(rng)
    arms = normalize(rng.normal(size=(4, 20)))[rng.integers(4, size=n)]
    return joined(noisy(rng, arms * rng.random((n, 1)), 0.02))


def torus(rng):
    around, through = TURN * rng.random((2, size(rng)))
    return joined(np.c_[circle(around, 3 + np.cos(through)), np.sin(through)])


def banana(rng):
    a, b = rng.normal(size=(2, size(rng)))
    return joined(np.c_[2 * a, a**2 + 0.5 * b])


def letter_l(rng):
    X = rng.random((3 * size(rng, high=4000), 2))
    return joined(X[X.min(axis=1) < 0.22])


def crescents(rng):
    """Two that interlock, one of them far sparser."""
    sparse = noisy(rng, circle(np.pi * rng.random(100)), 0.09)
    dense = noisy(rng, [1, 0.4] - circle(np.pi * rng.random(280)), 0.05)
    return joined(sparse, dense)


def spirals(rng):
    """Three thin arms of 100 rows each."""
    arms = []
    for arm in range(3):
        t = (
            np.sqrt(np.linspace(0.06, 1, 100) + 0.002 * rng.normal(size=100))
            * 1.3
            * TURN
        )
        arms.append(noisy(rng, circle(t + arm * TURN / 3, t), 0.05))
    return joined(*arms)


def rings(rng, radii=(1, 2, 3)):
    n = size(rng, 600) // sum(radii)
    return joined(
        *(noisy(rng, circle(TURN * rng.random(n * r), r), 0.07) for r in radii)
    )


def core_and_shell(rng):
    n = size(rng) // 2
    shell = noisy(rng, normalize(rng.normal(size=(n, 3))), 0.04)
    return joined(0.1 * rng.normal(size=(n, 3)), shell)


def word_counts(rng, n_topics):
    y = rng.integers(n_topics, size=size(rng))
    topics = rng.dirichlet(np.full(300, 0.2), n_topics) + rng.dirichlet(np.ones(300))
    return normalize(np.sqrt(rng.poisson(20 * topics[y]))), y


def swiss_roll(rng):
    return datasets.make_swiss_roll(size(rng, 800), random_state=seed(rng))[0]


def wine():
    X, y = datasets.load_wine(return_X_y=True)
    return scale(X), y


NO_CLUSTERS = {
    "cube": lambda r: joined(r.random((size(r), 3))),
    "square": lambda r: joined(r.random((size(r), 2))),
    "Gaussian, 5 columns": lambda r: joined(r.normal(size=(size(r), 5))),
    "Gaussian, 20 columns": lambda r: joined(r.normal(size=(size(r), 20))),
    "Swiss roll": lambda r: joined(swiss_roll(r)),
    "heavy tails": lambda r: joined(r.standard_t(3, (size(r), 5))),
    "skewed, 2 columns": lambda r: joined(r.lognormal(size=(size(r), 2))),
    "helix": helix,
    "wave": wave,
    "Swiss roll in 20 columns": lambda r: joined(
        noisy(r, turned(r, swiss_roll(r), 20), 0.4)
    ),
    "wave in 20 columns": lambda r: joined(noisy(r, turned(r, wave(r)[0], 20), 0.15)),
    "ring": lambda r: joined(noisy(r, circle(TURN * r.random(size(r))), 0.02)),
    "branches": branches,
    "Gaussian, 2 columns": lambda r: joined(r.normal(size=(size(r), 2)) * [3, 1]),
    "Gaussian, 300 columns": lambda r: joined(r.normal(size=(size(r), 300))),
    "rank 4 in 100 columns": lambda r: joined(
        noisy(r, turned(r, r.random((size(r), 4)), 100), 0.02)
    ),
    "simplex, 8 columns": lambda r: joined(r.dirichlet(np.ones(8), size(r))),
    "S-curve": lambda r: joined(
        datasets.make_s_curve(size(r), noise=0.05, random_state=seed(r))[0]
    ),
    "sphere": lambda r: joined(normalize(r.normal(size=(size(r), 3)))),
    "torus": torus,
    "banana": banana,
    "letter L": letter_l,
    "one noisy spiral": one_spiral,
    "winding path, 10 columns": winding_path,
    "counts of one topic": lambda r: word_counts(r, 1),
}
HARD_CLUSTERS = {
    "crescents of unequal density": crescents,
    "three thin spirals": spirals,
    "rings in 5% noise": lambda r: with_noise(r, rings(r), 0.05),
    "15 Gaussians that overlap": lambda r: blobs(
        r, scattered(r, 15, 4), size(r, 1500) // 15
    ),
    "31 small blobs": lambda r: blobs(
        r, scattered(r, 31, 4.5), size(r, 1500, 3100) // 31
    ),
    "wine": lambda r: wine(),
}
