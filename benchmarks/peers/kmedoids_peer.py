"""FasterPAM of the `kmedoids` package, on the matrices of benchmarks/cluster.cpp."""

import json
import sys
import time

try:
    import kmedoids
    import numpy as np
except ImportError:
    sys.exit()


def mix(z):
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


def distances(count):
    """Squared distances between the points that dynsurf::Random(1) draws."""
    step = np.uint64(0x9E3779B97F4A7C15)
    state = mix(mix(np.ones(1, np.uint64) + step))
    bits = mix(state + step * np.arange(1, 8 * count + 1, dtype=np.uint64))
    points = ((bits >> np.uint64(11)) * 2.0**-53).reshape(count, 8) ** 3
    matrix = np.empty((count, count), order="F")  # The order in which the peer is fastest.
    for j, point in enumerate(points):
        matrix[:, j] = ((points - point) ** 2).sum(axis=1)
    return matrix


results = []
for count, starts in ((1800, 20), (10000, 4)):
    matrix = distances(count)
    for k in (8, 64):
        began = time.perf_counter()
        costs = [
            kmedoids.fasterpam(matrix, np.random.default_rng(seed).choice(count, k, False), n_cpu=1).loss
            for seed in range(starts)
        ]
        rate = starts / (time.perf_counter() - began)
        name = f"k_medoids/n{count}_k{k}/kmedoids"
        results.append({"name": name, "items_per_second": rate, "cost": float(np.mean(costs))})
print(json.dumps({"benchmarks": results}))
