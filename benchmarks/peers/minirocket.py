"""aeon's MiniRocket at its defaults, on the sets of benchmarks/series.cpp, in runs a second.

Signals are padded with zeros to one length. The features are scaled and go to `RidgeClassifierCV`,
as in aeon's own classifier. Compilation is left out.
"""

import csv
import importlib.util
import json
import os
import pathlib
import sys
import time

if not importlib.util.find_spec("aeon") or "DYNSURF_DATA" not in os.environ:
    sys.exit()
import numpy as np
from aeon.transformations.collection.convolution_based import MiniRocket, MiniRocketMultivariate
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def load(folder):
    """Signals x outputs x frames, their labels, and which are for training."""
    rows = list(csv.DictReader((folder / "index.csv").open()))
    frames = [int(row["frames"]) for row in rows]
    signals = np.split(np.load(folder / "signals.npy").T, np.cumsum(frames)[:-1], axis=1)
    padded = np.array([np.pad(signal, ((0, 0), (0, max(frames) - signal.shape[1]))) for signal in signals])
    return padded, np.array([row["label"] for row in rows]), np.array([row["split"] == "train" for row in rows])


def run(signals, labels, training):
    """The accuracy in percent, and the seconds."""
    start = time.process_time()
    transform = (MiniRocket if signals.shape[1] == 1 else MiniRocketMultivariate)(random_state=0)
    learner = make_pipeline(StandardScaler(with_mean=False), RidgeClassifierCV(alphas=np.logspace(-3, 3, 10)))
    learner.fit(transform.fit_transform(signals[training]), labels[training])
    accuracy = learner.score(transform.transform(signals[~training]), labels[~training])
    return 100 * accuracy, time.process_time() - start


for outputs in 1, 2:
    run(np.random.default_rng(0).normal(size=(8, outputs, 20)).astype("f4"), np.arange(8) % 2, np.arange(8) < 6)
figures = {folder.name: run(*load(folder)) for folder in sorted(pathlib.Path(os.environ["DYNSURF_DATA"], "series").iterdir())}
accuracies, seconds = zip(*figures.values())
figures["all"] = np.mean(accuracies), sum(seconds)
json.dump({"benchmarks": [{"name": f"series/{name}/minirocket", "items_per_second": 1 / spent, "accuracy": accuracy}
                          for name, (accuracy, spent) in figures.items()]}, sys.stdout)
