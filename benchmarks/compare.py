"""Runs the benchmarks and the peers that are installed, and prints the ratios.

    compare.py BENCHMARK_PROGRAM [REGEX]

A benchmark is named stage/case/contender. Peers in Python run under each interpreter that
DYNSURF_PYTHONS lists, separated by colons, or else under this one.
"""

import collections
import json
import os
import pathlib
import re
import subprocess
import sys

QUALITIES = ("cost", "score", "distance", "accuracy", "error", "peak_MB")


def run(command):
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    text = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
    return json.loads(text)["benchmarks"] if text.strip() else []


def duration(rate):
    for unit, scale in (("s", 1), ("ms", 1e3), ("us", 1e6), ("ns", 1e9)):
        if scale / rate >= 1:
            break
    return f"{scale / rate:.3g} {unit}"


def print_scaling(cases):
    """Prints each call's time at its three sizes, and how far the last outgrows the work."""
    calls = collections.defaultdict(list)
    for case in [case for case in cases if case.startswith("scaling/")]:
        _, name, size = case.split("/")
        calls[name].append((size, cases.pop(case)["dynsurf"]))
    if calls:
        print(f"{'call':36}{'size: time':>22}{'size: time':>22}{'size: time':>22}{'power':>7}{'growth':>8}")
    for name, runs in calls.items():
        times = "".join(f"{size + ': ' + duration(1e3 / run['real_time']):>22}" for size, run in runs)
        usual, large = (run["items_per_second"] for _, run in (runs * 2)[-2:])
        print(f"{name:36}{times:>66}{runs[0][1]['power']:>7.0f}{usual / large:>8.2f}")


def main(program, pattern="."):
    results = run([program, "--benchmark_format=json", f"--benchmark_filter={pattern}"])
    stages = {result["name"].split("/")[0] for result in results}
    for peer in sorted(pathlib.Path(__file__).with_name("peers").glob("*.py")):
        if any(re.search(rf"[\"']{stage}/", peer.read_text()) for stage in stages):
            for python in os.environ.get("DYNSURF_PYTHONS", sys.executable).split(":"):
                results += run([python, str(peer)])

    cases = collections.defaultdict(dict)
    failed = False
    for result in results:
        if result.get("error_occurred"):
            print(f"{result['name']}: {result['error_message']}")
            failed |= "DYNSURF_DATA" not in result["error_message"]
            continue
        case, _, contender = re.sub(r"/(real_time|\w+:[\d.]+)", "", result["name"]).rpartition("/")
        cases[case][contender] = result

    print_scaling(cases)
    if cases:
        print(f"{'stage/case':44}{'contender':24}{'per item':>10}{'time / dynsurf':>16}")
    for case, contenders in cases.items():
        if not any(name.startswith("dynsurf") for name in contenders):
            continue
        ours = contenders.get("dynsurf", next(iter(contenders.values())))["items_per_second"]
        for name, result in contenders.items():
            rate = result["items_per_second"]
            notes = "".join(f"  {key} {result[key]:.6g}" for key in QUALITIES if key in result)
            print(f"{case:44}{name:24}{duration(rate):>10}{ours / rate:>16.3g}{notes}")
            case = ""
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
