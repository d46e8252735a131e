"""Time `slr.arima` against R's `arima`, and against the length of the series.

    SLR_REFERENCE_DATA=FOLDER python scripts/benchmark_arima.py [--rscript PATH] [--longest N]
    python scripts/benchmark_arima.py --frames [--restarts] [--corners] [--rscript PATH]

Each flag of the second form runs one table alone. With none, all but --corners run.
The two programs take turns, so that both meet the same machine.
"""

import argparse
import contextlib
import os
import statistics
import subprocess
import tempfile
import time
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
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
R_SERVER = """
cpu <- function() sum(proc.time()[1:2])
read_series <- function(path, n) {
  values <- matrix(readBin(path, "double", 2 * n), 2)
  values[is.nan(values)] <- NA
  data.frame(x = values[1, ], y = values[2, ])
}
fit <- function(order, ...) tryCatch(
  suppressWarnings(arima(data$y, order, xreg = data$x, ...)$loglik), error = function(e) NaN)
# Random partial autocorrelations give a stationary start.
random_terms <- function(k) Reduce(function(a, r) c(a - r * rev(a), r), runif(k, -0.9, 0.9), NULL)
restart <- function(order, goal, seconds) {
  set.seed(1)
  end <- cpu() + seconds
  best <- max(-Inf, fit(order), na.rm = TRUE)
  while (best < goal && cpu() < end) {
    init <- c(random_terms(order[1]), -random_terms(order[3]), NA, NA)
    best <- max(best, fit(order, init = init), na.rm = TRUE)
  }
  best
}
requests <- file("stdin", "r")
while (length(request <- readLines(requests, 1))) {
  start <- cpu()
  value <- eval(str2expression(request))
  writeLines(sprintf("%f %f", cpu() - start, value))
  flush(stdout())
}
"""
# The order, rows, share of gaps, the errors' φ and θ, how many series, and fits to time on each.
FRAMES = [
    ((1, 0, 0), 250, 0, (0.7, 0.4), 20, 10),
    ((0, 1, 1), 250, 0, (0.7, 0.4), 20, 10),
    ((2, 0, 1), 200_000, 0, (0, 0), 3, 1),
    ((1, 0, 1), 30_000, 0.1, (0.7, 0.4), 5, 1),
]
# p = q, rows, and how many series. Times vary widely from one series to the next.
CORNERS = [(3, 300, 20), (6, 300, 10), (12, 300, 3)]
RESTARTS = [(2, 300, 6), (3, 300, 6), (4, 300, 4)]
PATIENCE = 10  # R restarts for at most this many times slr's time
SAME_PEAK = 0.01  # in log-likelihood


def simulate(rng, n, share, ar=0.7, ma=0.4):
    x = rng.normal(size=n)
    y = 2 * x + lfilter([1, ma], [1, -ar], rng.normal(size=n))
    y[rng.random(n) < share] = np.nan
    return pd.DataFrame({"x": x, "y": y})


@contextlib.contextmanager
def r_server(rscript):
    """Gives `ask(code, data)`, which returns R's CPU seconds and the code's value."""
    command, pipe = [rscript, "-e", R_SERVER], subprocess.PIPE
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as r,
    ):
        path = Path(folder) / "series"

        def answer(code):
            print(code, file=r.stdin, flush=True)
            return tuple(map(float, r.stdout.readline().split()))

        def ask(code, data):
            data[["x", "y"]].to_numpy().tofile(path)
            answer(f'data <- read_series("{path.as_posix()}", {len(data)}); 0')
            return answer(code)

        yield ask


def timed_fit(data, order, repeats=1):
    """slr's CPU seconds for all the repeats, and its log-likelihood."""
    start = time.process_time()
    for _ in range(repeats):
        value = slr.arima("y ~ x", data, order).log_likelihood
    return time.process_time() - start, value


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


def compare(ask, cases):
    print("One regressor, from a frame. Mean CPU ms, and slr's log-likelihood less R's.")
    print("`worst` is the lowest R/slr of any one series.")
    print("       order     rows  gaps      slr        R  R/slr  worst   least    mean  R failed")
    for order, n, share, errors, count, repeats in cases:
        rng, results = np.random.default_rng(order[0]), []
        for _ in range(count):
            data = simulate(rng, n, share, *errors)
            r_seconds, r_value = ask(f"for (i in 1:{repeats}) v <- fit(c{order}); v", data)
            taken, value = timed_fit(data, order, repeats)
            results.append((1e3 * taken / repeats, 1e3 * r_seconds / repeats, value - r_value))
        results = np.array(results)
        ours, theirs, gains = results[~np.isnan(results[:, 2])].T
        print(
            f"{order!s:>12} {n:8,} {share:5.0%} {ours.mean():8.1f} {theirs.mean():8.1f} "
            f"{theirs.sum() / ours.sum():6.2f} {(theirs / ours).min():6.2f} "
            f"{gains.min():7.3f} {gains.mean():7.3f} {count - len(gains):9}",
            flush=True,
        )


def frames(ask):
    compare(ask, FRAMES)


def corners(ask):
    compare(ask, [((k, 0, k), n, 0, (0.7, 0.4), count, 1) for k, n, count in CORNERS])


def restarts(ask):
    print(f"R restarted at random until it reaches slr's peak, for at most {PATIENCE} times slr's")
    print("CPU time. The counts are of series. Where R ran out of time, R/slr is a lower bound.")
    print("       order     rows  series  one start lower  never reached  slr, ms  R/slr")
    for terms, n, count in RESTARTS:
        order, rng, results = (terms, 0, terms), np.random.default_rng(terms), []
        for _ in range(count):
            data = simulate(rng, n, 0)
            taken, peak = timed_fit(data, order)
            goal = peak - SAME_PEAK
            _, first = ask(f"fit(c{order})", data)
            r_seconds, best = ask(f"restart(c{order}, {goal}, {PATIENCE * taken})", data)
            results.append((not first >= goal, best < goal, taken, r_seconds))
        lower, unreached, ours, theirs = np.sum(results, axis=0)
        print(
            f"{order!s:>12} {n:8,} {count:7} {lower:16.0f} {unreached:14.0f} "
            f"{1e3 * ours / count:8.0f} {theirs / ours:6.1f}",
            flush=True,
        )


def against_length(longest):
    print("ARMA(1, 1) with one regressor\n        n  gaps  seconds  peak MB")
    rng = np.random.default_rng(1)
    for share, most in (0, longest), (0.1, longest // 10):
        for n in most // 100, most // 10, most:
            problem = "y ~ x", simulate(rng, n, share), (1, 0, 1)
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
    for table, about in [
        (frames, "homework's sizes, a long series with too many terms, and gaps"),
        (restarts, "R's time to reach slr's peak, with several terms"),
        (corners, "many terms, against R's one start"),
    ]:
        flag = f"--{table.__name__}"
        parser.add_argument(flag, dest="tables", action="append_const", const=table, help=about)
    options = parser.parse_args()
    warnings.simplefilter("ignore", slr.DataWarning)
    timed_fit(simulate(np.random.default_rng(0), 50, 0.1), (1, 0, 1))  # loads scipy
    with r_server(options.rscript) as ask:
        for table in options.tables or [frames, restarts]:
            table(ask)
    if options.tables:
        parser.exit()
    if folder := os.environ.get("SLR_REFERENCE_DATA"):
        against_r(Path(folder) / "course" / "climate_1950_2023.csv", options.rscript)
    else:
        print("SLR_REFERENCE_DATA is not set, so the climate model is skipped.")
    if options.longest:
        against_length(options.longest)
