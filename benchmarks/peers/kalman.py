"""statsmodels' Kalman filter and smoother, on the systems and signals of benchmarks/kalman.cpp."""

import importlib.util
import json
import sys
import time

if not importlib.util.find_spec("statsmodels"):
    sys.exit()
import numpy as np
from statsmodels.tsa.statespace import kalman_smoother

FRAMES = 2000


def scatter(rows, cols):
    i, j = np.indices((rows, cols))
    return np.sin((i + 1) * (i + 3 * j + 2) + j * j)


def model(n, m, gaps):
    signal = scatter(FRAMES, m)
    if gaps:
        frames = np.arange(0, FRAMES, 7)
        signal[frames, frames % m] = np.nan
    result = kalman_smoother.KalmanSmoother(m, n)
    result.bind(signal)
    result["transition"] = 0.5 * np.eye(n) + 0.3 / np.sqrt(n) * scatter(n, n)
    result["design"] = scatter(m, n)
    result["selection"] = result["state_cov"] = np.eye(n)
    result["obs_cov"] = np.eye(m)
    result.initialize_stationary()
    # Only what dynsurf returns: no smoothed disturbances.
    result.smoother_output = kalman_smoother.SMOOTHER_STATE | kalman_smoother.SMOOTHER_STATE_COV
    return result


def measure(name, work, kind):
    seconds = []
    for _ in range(5):
        began = time.process_time()
        found = work()
        seconds.append(time.process_time() - began)
    parts = (getattr(found, kind + part) for part in ("_state", "_state_cov"))
    score = found.llf_obs.sum() + sum((part**2).sum() for part in parts)
    return {"name": name + "/statsmodels", "items_per_second": FRAMES / min(seconds), "score": score}


results = []
for n, m in ((2, 1), (4, 2), (8, 4), (20, 6)):
    for gaps in ("", "_gaps"):
        system = model(n, m, gaps)
        results.append(measure(f"kalman_filter/n{n}_m{m}{gaps}", system.filter, "filtered"))
        results.append(measure(f"kalman_smoother/n{n}_m{m}{gaps}", system.smooth, "smoothed"))
print(json.dumps({"benchmarks": results}))
