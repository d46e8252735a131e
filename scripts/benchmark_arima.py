"""Time `slr.arima` against R's `arima` on the climate model, and against the length of the series.

    SLR_REFERENCE_DATA=FOLDER python scripts/benchmark_arima.py [--rscript PATH] [--longest N]

The two programs take turns, so that both meet the same machine.
"""

import argparse
import os
import statistics
import subprocess
import time
import tracemalloc
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

import slr

FORMULA = "T_LandOcean ~ YrMn + I(YrMn^2) + ONI_code"
R_PROGRAM = """
data <- read.csv(commandArgs(TRUE))
x <- model.matrix(~ YrMn + I(YrMn^2) + ONI_code, data)[, -1]
requests <- file("stdin", "r")
while (length(readLines(requests, 1))) {
  used <- system.time(arima(data$T_LandOcean, c(2, 0, 2), xreg = x))
  writeLines(format(used[["elapsed"]]))
  flush(stdout())
}
"""


def seconds(*arguments):
    start = time.perf_counter()
    slr.arima(*arguments)
    return time.perf_counter() - start


def against_r(path, rscript, rounds=31):
    data, ours, theirs = slr.read_csv(path), [], []
    command = [rscript, "-e", R_PROGRAM, str(path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as r:
        for _ in range(rounds):
            print(file=r.stdin, flush=True)
            theirs.append(float(r.stdout.readline()))
            ours.append(seconds(FORMULA, data, (2, 0, 2)))
    ours, theirs = statistics.median(ours), statistics.median(theirs)
    print(f"Climate model: slr {1e3 * ours:.0f} ms, R {1e3 * theirs:.0f} ms, ", end="")
    print(f"R/slr {theirs / ours:.2f}")


def against_length(longest):
    print("ARMA(1, 1) with one regressor\n        n  gaps  seconds  peak MB")
    rng = np.random.default_rng(1)
    for share, most in (0, longest), (0.1, longest // 10):
        for n in most // 100, most // 10, most:
            x = rng.normal(size=n)
            y = 2 * x + lfilter([1, 0.4], [1, -0.7], rng.normal(size=n))
            y[rng.random(n) < share] = np.nan
            problem = "y ~ x", {"x": x, "y": y}, (1, 0, 1)
            taken = seconds(*problem)
            tracemalloc.start()
            slr.arima(*problem)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            print(f"{n:9,} {share:5.0%} {taken:8.2f} {peak / 1e6:8.0f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--longest", type=int, default=10**6, help="0 skips the long series")
    options = parser.parse_args()
    if folder := os.environ.get("SLR_REFERENCE_DATA"):
        against_r(Path(folder) / "course" / "climate_1950_2023.csv", options.rscript)
    else:
        print("SLR_REFERENCE_DATA is not set, so the comparison with R is skipped.")
    if options.longest:
        against_length(options.longest)
