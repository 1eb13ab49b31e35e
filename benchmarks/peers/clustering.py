"""The `kmedoids` package and scikit-learn, on the data of benchmarks/cluster.cpp and learn.cpp."""

import importlib.util
import json
import sys
import time

if not importlib.util.find_spec("numpy"):
    sys.exit()
import numpy as np

results = []


def uniform(count):
    """The first numbers that dynsurf::Random(1) draws."""

    def mix(z):
        z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        return z ^ (z >> np.uint64(31))

    step = np.uint64(0x9E3779B97F4A7C15)
    state = mix(mix(np.ones(1, np.uint64) + step))
    bits = mix(state + step * np.arange(1, count + 1, dtype=np.uint64))
    return (bits >> np.uint64(11)) * 2.0**-53


def distances(count):
    points = uniform(8 * count).reshape(count, 8) ** 3
    matrix = np.empty((count, count), order="F")  # The order in which kmedoids is fastest.
    for j, point in enumerate(points):
        matrix[:, j] = ((points - point) ** 2).sum(axis=1)
    return matrix


def histograms(count):
    draws = uniform(2 * count * 64).reshape(64, count, 2).T
    points = np.sqrt(-2 * np.log(1 - draws[0])) * np.cos(2 * np.pi * draws[1])
    labels = np.arange(count) % 2
    points[np.arange(count), labels] += 1.8
    odds = np.ascontiguousarray(np.exp(points))
    return odds / odds.sum(axis=1, keepdims=True), labels


def measure(name, items, runs, counter, work):
    """Times work(run). Its mean result is the counter that the C++ side reports too."""
    began = time.perf_counter()
    mean = float(np.mean([work(run) for run in range(runs)]))
    rate = items * runs / (time.perf_counter() - began)
    results.append({"name": name, "items_per_second": rate, counter: mean})


def time_kmedoids():
    import kmedoids

    for count, starts in ((1800, 40), (10000, 6)):
        matrix = distances(count)
        for k in (8, 64):

            def start(seed):
                medoids = np.random.default_rng(seed).choice(count, k, replace=False)
                return kmedoids.fasterpam(matrix, medoids, n_cpu=1).loss

            measure(f"k_medoids/n{count}_k{k}/kmedoids", 1, starts, "cost", start)


def time_sklearn():
    from sklearn.metrics import pairwise, silhouette_score
    from sklearn.model_selection import cross_val_score
    from sklearn.svm import SVC

    matrix = distances(1800).T
    clusters = np.arange(1800) % 8
    measure("silhouette/n1800/sklearn", 1800, 5, "score",
            lambda _: silhouette_score(matrix, clusters, metric="precomputed"))

    samples, labels = histograms(1000)
    measure("histogram_distances/chi_square_n1000/sklearn", 1000 * 999 / 2, 5, "distance",
            lambda _: -pairwise.additive_chi2_kernel(samples)[0, 1])
    measure("histogram_distances/laplacian_n1000/sklearn", 1000 * 999 / 2, 5, "distance",
            lambda _: pairwise.manhattan_distances(samples)[0, 1])

    def train(_):
        """The same grid, folds and tolerances, with each kernel computed once."""
        gaps = -pairwise.additive_chi2_kernel(samples)
        gaps *= 1000 * 999 / gaps.sum()
        trials = []
        for gamma in (0.25, 0.5, 1, 2, 4):
            kernel = np.exp(-gamma * gaps)
            for cost in (0.25, 1, 4, 16):
                svm = SVC(C=cost, kernel="precomputed", tol=0.02)
                trials.append((cross_val_score(svm, kernel, labels, cv=5).mean(), gamma, cost))
        accuracy, gamma, cost = max(trials)
        SVC(C=cost, kernel="precomputed").fit(np.exp(-gamma * gaps), labels)
        return accuracy

    measure("svm_train/n1000/sklearn", 1000, 1, "accuracy", train)


for module, run_all in (("kmedoids", time_kmedoids), ("sklearn", time_sklearn)):
    if importlib.util.find_spec(module):
        run_all()
if results:
    print(json.dumps({"benchmarks": results}))
