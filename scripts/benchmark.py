"""Time each public function and command beside its fastest peer, in one run.

    python scripts/benchmark.py [--rscript Rscript] [--only WORD] [--scale 10] [--seed N] [--cpu]

R needs car, lmtest and MASS. A time is the best of several, and the programs take turns. Each run
draws new data unless given a seed. `--scale` multiplies the large sizes, and times slr alone with
its peak memory. `--cpu` counts processor time, since waiting distorts the ratios on a busy machine.
The grader and long ARIMA series have their own scripts, beside this one.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
import statsmodels.stats.sandwich_covariance as sandwich
from scipy import signal, stats
from statsmodels.regression.linear_model import OLS

import slr

# Each line of input is an expression. The answer is its seconds, by the clock and of the processor.
R_SERVER = """
suppressMessages({library(car); library(lmtest); library(MASS)})
pdf(NULL)
input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  code <- str2lang(paste("{", line, "}"))
  used <- proc.time()
  start <- Sys.time()
  eval(code, globalenv())
  cat(as.numeric(Sys.time() - start, units = "secs"), sum((proc.time() - used)[1:2]), fill = TRUE)
  flush(stdout())
}
"""


def processor_time():
    """The seconds used so far, with those of the commands that have finished."""
    used = os.times()
    return time.process_time() + used.children_user + used.children_system


class Bench:
    def __init__(self, options, folder):
        self.cpu, self.clock = options.cpu, processor_time if options.cpu else time.perf_counter
        self.only, self.scale, self.folder = options.only, options.scale, Path(folder)
        self.rng, self.rscript, self.pending = (
            np.random.default_rng(options.seed),
            options.rscript,
            [],
        )
        (self.folder / "server.R").write_text(R_SERVER)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.r = subprocess.Popen([options.rscript, "server.R"], cwd=folder, **pipes)

    def in_r(self, code):
        print(code, file=self.r.stdin, flush=True)
        elapsed, used = map(float, self.r.stdout.readline().split())
        return min(elapsed, used + 0.001) if self.cpu else elapsed  # R counts whole milliseconds

    def data(self, n, p, levels=0, missing=0.0):
        """Correlated, off-centre predictors and a positive response. R will call them d."""
        rng, n = self.rng, n * self.scale if n >= 10**5 else n
        shared = rng.normal(size=n)
        data = {
            f"x{j + 1}": rng.uniform(-5, 20) + rng.normal(size=n) + shared / 2 for j in range(p)
        }
        y = sum(rng.normal() * x for x in data.values()) + rng.normal(size=n)
        data["y"] = y - y.min() + 1
        for column in data.values():
            column[rng.random(n) < missing] = np.nan
        self.pending = [lambda: self.send(data, n)]
        if levels:
            data["g"] = np.array([f"site {k}" for k in range(levels)], object)[
                rng.integers(levels, size=n)
            ]
        return data

    def send(self, data, n):
        self.in_r("d <- list(); fit <- NULL")
        for name, column in data.items():
            if column.dtype == object:
                (self.folder / "column").write_text("\n".join(column) + "\n")
                self.in_r(f"d${name} <- readLines('column')")
            else:
                column.tofile(self.folder / "column")
                self.in_r(f"d${name} <- readBin('column', 'double', {n})")
        self.in_r("d <- as.data.frame(d); n <- nrow(d)")

    def fit(self, formula, data):
        code = f"fit <- lm({formula}, d, y = TRUE); X <- model.matrix(fit); y <- d$y"
        self.pending.append(lambda: self.in_r(code))
        return slr.lm(formula, data)

    def timer(self, work):
        def seconds(times):
            if isinstance(work, str):
                return self.in_r(f"for (turn in 1:{times}) {{ {work} }}") / times
            start = self.clock()
            for _ in range(times):
                work()
            return (self.clock() - start) / times

        return seconds

    def race(self, title, ours, goal=2.0, **peers):
        """A peer is a function, or a string of R."""
        if self.only not in title:
            return
        if self.scale > 1:
            taken = self.timer(ours)(1)
            tracemalloc.start()
            ours()
            peak = tracemalloc.get_traced_memory()[1]
            print(f"| {title} | {1e3 * taken:.4g} | {peak / 1e6:.0f} MB |", flush=True)
            return tracemalloc.stop()
        while self.pending:
            self.pending.pop(0)()
        timers = {name: self.timer(work) for name, work in {"slr": ours, **peers}.items()}
        best = {name: timer(1) for name, timer in timers.items()}
        for turn in range(7):
            for name, timer in timers.items():
                if turn * best[name] < 1.5:
                    best[name] = min(best[name], timer(max(1, int(0.04 / best[name]))))
        mine = best.pop("slr")
        ratios = "; ".join(f"{name} {1e3 * t:.3g} ({t / mine:.2f}×)" for name, t in best.items())
        verdict = "" if not best or min(best.values()) / mine >= goal else f"below {goal:.2g}×"
        print(f"| {title} | {1e3 * mine:.3g} | {ratios or 'no peer'} | {verdict} |", flush=True)

    def command(self, *arguments):
        return lambda: subprocess.run(arguments, cwd=self.folder, capture_output=True, check=True)


def fitting(bench, title, formula, *size, goal=2.0, **kind):
    if bench.only not in f"lm + summary, {title}, pandas":
        return
    data = bench.data(*size, **kind)
    frame, peers = pd.DataFrame(data), {"R": f"summary(lm({formula}, d))"}
    if formula == "y ~ x1":
        peers["statsmodels"] = lambda: smf.ols(formula, frame).fit().summary()
    bench.race(f"lm + summary, {title}", lambda: slr.summary(slr.lm(formula, data)), goal, **peers)
    bench.race(
        f"lm + summary, {title}, pandas",
        lambda: slr.summary(slr.lm(formula, frame)),
        goal,
        R=peers["R"],
    )


def survey(bench, n):
    """A frame as homework has it: measurements, counts, gaps, weights and two columns of text."""
    data, rng = bench.data(n, 1), bench.rng
    n = len(data["y"])
    data["a"], data["b"] = data.pop("x1"), rng.lognormal(size=n)
    data["c"], data["w"] = rng.integers(50, size=n).astype(float), rng.uniform(0.5, 2, n)
    data["total"] = data["a"] + data["c"]
    data["gappy"] = np.where(rng.random(n) < 0.05, np.nan, data["a"])
    data["g"] = rng.choice(["north", "south", "east", "west"], n).astype(object)
    data["h"] = rng.choice(["lo", "hi"], n).astype(object)
    return pd.DataFrame(data).astype({"c": int})


def from_a_frame(bench):
    def race(title, formula, frame, **options):
        in_r = "".join(f", {option} = {value}" for option, value in options.items())
        bench.race(
            f"frame with text: lm + summary, {title}",
            lambda: slr.summary(slr.lm(formula, frame, **options)),
            R=f"summary(lm({formula}, d{in_r}))",
        )

    frame, formula = survey(bench, 250), "y ~ a + log(b) + c + g*h"
    race("250 rows, interaction", formula, frame)
    race("250 rows, aliased column", "y ~ a + c + total + g", frame)
    race("250 rows, subset", "y ~ a + c + g", frame, subset="h == 'lo'")
    race("250 rows, weights and gaps", "y ~ gappy + c + g", frame, weights="w")
    # A result of statsmodels remembers its robust errors, so time the functions that find them.
    fit = bench.fit(formula, frame)
    result = OLS(frame["y"].to_numpy(), slr.model_matrix(fit).values).fit()
    bench.race(
        "frame with text: robust, 250 rows",
        lambda: slr.robust(fit).std_errors,
        R="sqrt(diag(hccm(fit)))",
        statsmodels=lambda: sandwich.se_cov(sandwich.cov_hc3(result)),
    )
    bench.race(
        "frame with text: robust by cluster, 250 rows",
        lambda: slr.robust(fit, cluster="c").std_errors,
        statsmodels=lambda: sandwich.se_cov(sandwich.cov_cluster(result, frame["c"].to_numpy())),
    )
    bench.race(
        "frame with text: drop1, 250 rows", lambda: slr.drop1(fit), R="drop1(fit, test = 'F')"
    )
    race("200,000 rows, subset", "y ~ a + c + g", survey(bench, 200_000), subset="h == 'lo'")


def after_fitting(bench, size, n, p):
    data = bench.data(n, p)
    fit, small, y = bench.fit("y ~ .", data), slr.lm("y ~ x1", data), data["y"]
    bench.pending.append(lambda: bench.in_r("small <- lm(y ~ x1, d)"))
    influence = "i <- lm.influence(fit, FALSE); rstandard(fit, i); rstudent(fit, i)"
    influence += "; cooks.distance(fit, i); dffits(fit, i)"
    for name, ours, theirs in [
        (
            "predict",
            lambda: slr.predict(fit, data, "prediction"),
            "predict(fit, d, interval = 'prediction')",
        ),
        ("anova", lambda: slr.anova(fit), "anova(fit)"),
        ("anova of two", lambda: slr.anova(small, fit), "anova(small, fit)"),
        ("confint", lambda: slr.confint(fit), "confint(fit)"),
        ("vcov", lambda: slr.vcov(fit), "vcov(fit)"),
        ("t_test", lambda: slr.t_test(fit, "x1"), "linearHypothesis(fit, 'x1 = 0')"),
        (
            "aic, bic, log_likelihood",
            lambda: (slr.aic(fit), slr.bic(fit), slr.log_likelihood(fit)),
            "AIC(fit); BIC(fit); logLik(fit)",
        ),
        (
            "coef, fitted, residuals",
            lambda: (slr.coef(fit), slr.fitted(fit), slr.residuals(fit)),
            "coef(fit); fitted(fit); residuals(fit)",
        ),
        ("model_matrix", lambda: slr.model_matrix(fit), "model.matrix(fit)"),
        ("printed summary", lambda: str(slr.summary(fit)), "capture.output(summary(fit))"),
        ("influence", lambda: slr.influence(fit), influence),
        ("dfbetas", lambda: slr.dfbetas(fit), "dfbetas(fit)"),
        ("vif", lambda: slr.vif(fit), "vif(fit)"),
        ("breusch_pagan", lambda: slr.breusch_pagan(fit), "bptest(fit)"),
        ("durbin_watson", lambda: slr.durbin_watson(fit), "dwtest(fit)"),
        ("box_cox", lambda: slr.box_cox(fit), "boxcox(fit, plotit = FALSE)"),
        ("acf", lambda: slr.acf(y, 40), "acf(y, 40, plot = FALSE)"),
        ("pacf", lambda: slr.pacf(y, 40), "pacf(y, 40, plot = FALSE)"),
        ("ljung_box", lambda: slr.ljung_box(y, 12), "Box.test(y, 12, 'Ljung-Box')"),
        ("simulate", lambda: slr.simulate(fit, 5), "simulate(fit, 5)"),
    ]:
        bench.race(f"{name}, {size}", ours, R=theirs)
    for function in slr.report, slr.interpret, slr.explain:
        bench.race(f"{function.__name__}, {size}", lambda f=function: f(fit))
    bench.race(f"slope_at, {size}", lambda: slr.slope_at(fit, "x1"))
    bench.race(f"correct_attenuation, {size}", lambda: slr.correct_attenuation(fit, 0.1, "x1"))
    picture = bench.folder / "picture.png"
    drawn = (
        {"R": "png('r.png', 900, 600); par(mfrow = 2:3); plot(fit, 1:6); dev.off()"}
        if n < 1000
        else {}
    )
    bench.race(
        f"plots.diagnostics, {size}", lambda: slr.plots.diagnostics(fit).savefig(picture), **drawn
    )


def one_predictor(bench, size, n, goal):
    x, y = bench.data(n, 1).values()
    bench.race(
        f"simple.regress, {size}",
        lambda: slr.simple.regress(x, y),
        goal,
        scipy=lambda: stats.linregress(x, y),
    )
    bench.race(
        f"simulate_line, {size}",
        lambda: slr.simulate_line(x, 1, 2, 3),
        R="1 + 2 * d$x1 + rnorm(n, 0, 3)",
    )


def slopes(x, y, axis):
    dx = x - x.mean(axis, keepdims=True)
    return (dx * y).sum(axis) / (dx * dx).sum(axis)


def resampling(bench):
    data = bench.data(100, 1)
    fit, pairs = bench.fit("y ~ x1", data), (data["x1"], data["y"])
    loop = "e <- fit$residuals; m <- fit$fitted.values; for (b in 1:10000) {{ {} }}".format
    options = {"n_resamples": 10_000, "vectorized": True}

    def cases():
        return slr.confint(slr.bootstrap(fit, 10_000))

    def shuffles():
        return slr.permutation_test(fit, "x1", 10_000)

    bench.race(
        "bootstrap, 10,000 × 100",
        cases,
        5,
        R=loop("i <- sample.int(n, n, TRUE); .lm.fit(X[i, ], y[i])"),
    )
    bench.race(
        "bootstrap, 10,000 × 100",
        cases,
        1,
        scipy=lambda: stats.bootstrap(pairs, slopes, paired=True, method="percentile", **options),
    )
    bench.race(
        "bootstrap of residuals",
        lambda: slr.bootstrap(fit, 10_000, method="residuals"),
        5,
        R=loop(".lm.fit(X, m + e[sample.int(n, n, TRUE)])"),
    )
    bench.race(
        "permutation_test, 10,000 × 100", shuffles, 5, R=loop(".lm.fit(X, y[sample.int(n)])")
    )
    bench.race(
        "permutation_test, 10,000 × 100",
        shuffles,
        1,
        scipy=lambda: stats.permutation_test(
            pairs[1:],
            lambda y, axis: slopes(pairs[0], y, axis),
            permutation_type="pairings",
            **options,
        ),
    )
    bench.race(
        "sampling_distribution, 10,000 × 100",
        lambda: slr.sampling_distribution(pairs[0], 1, 2, 3),
        R=loop(".lm.fit(X, m + rnorm(n))"),
    )
    r = slr.RRandom(1)
    bench.race(
        "permutation_test with an RRandom, 10,000 × 100",
        lambda: slr.permutation_test(fit, "x1", 10_000, r),
        0.5,
        R=loop(".lm.fit(X, y[sample.int(n)])"),
    )
    bench.race(
        "bootstrap with an RRandom, 10,000 × 100",
        lambda: slr.bootstrap(fit, 10_000, r),
        R=loop("i <- sample.int(n, n, TRUE); .lm.fit(X[i, ], y[i])"),
    )
    bench.race("RRandom.rnorm, 10⁶", lambda: r.rnorm(10**6), R="rnorm(1e6)")
    bench.race("RRandom.sample, 10⁵", lambda: r.sample(10**5), R="sample(1e5)")


def time_series(bench):
    data = bench.data(1000, 2)
    data["y"] = data["x1"] + signal.lfilter([1, 0.4], [1, -0.5, -0.2], bench.rng.normal(size=1000))
    bench.race(
        "arima (2, 0, 1), 1,000 rows",
        lambda: slr.arima("y ~ .", data, (2, 0, 1)),
        R="arima(d$y, c(2, 0, 1), xreg = d[1:2])",
    )
    bench.race(
        "arima (1, 0, 0), 1,000 rows",
        lambda: slr.arima("y ~ .", data, (1, 0, 0)),
        R="arima(d$y, c(1, 0, 0), xreg = d[1:2])",
    )
    bench.race("oracle, 1,000 × 2", lambda: slr.oracle("y ~ .", data))


def files(bench, size, n, style):
    path, python = bench.folder / "data.csv", sys.executable
    if not any(bench.only in f"{title}, {size}" for title in ("read_csv", "slr fit")):
        return
    data = bench.data(n, 9)
    bench.pending.clear()
    np.savetxt(
        path, np.array(list(data.values())).T, style, ",", header=",".join(data), comments=""
    )
    bench.race(f"read_csv, {size}", lambda: slr.read_csv(path), R="read.csv('data.csv')")
    ours = bench.command(python, "-m", "slr", "fit", "data.csv", "y ~ .")
    if n < 1000:
        bench.race(
            f"slr fit, {size}",
            ours,
            1 / 1.2,
            imports=bench.command(python, "-c", "import numpy, scipy.special"),
        )
    in_r = "fit <- lm(y ~ ., read.csv('data.csv')); summary(fit); confint(fit); anova(fit)"
    bench.race(f"slr fit, {size}", ours, R=bench.command(bench.rscript, "-e", in_r))


def pandas_file(bench, n):
    """Floats of 17 digits, text and an index, as pandas writes them."""
    title, path = "read_csv, 200,000 rows from pandas", bench.folder / "pandas.csv"
    if bench.only in title:
        pd.DataFrame(bench.data(n, 3, levels=20)).to_csv(path)
        bench.pending.clear()
        bench.race(title, lambda: slr.read_csv(path), R="read.csv('pandas.csv')")


def mixed_file(bench, n):
    """Numbers with gaps, categories and dates, quoted and with row names as R writes them."""
    title, path = "read_csv, 400,000 rows with text and dates", bench.folder / "mixed.csv"
    if bench.only not in title:
        return
    bench.data(n, 2, levels=20, missing=0.02)
    bench.pending.pop()()
    bench.in_r("d[1:3] <- round(d[1:3], 4); d$day <- format(.Date(10957 + sample(9000, n, TRUE)))")
    bench.in_r("write.csv(d, 'mixed.csv')")
    in_r = "as.Date(read.csv('mixed.csv')$day)"
    bench.race(title, lambda: slr.read_csv(path), 4, R=in_r)


def checking(bench):
    data = bench.data(100, 1)
    answers = slr.report(slr.lm("y ~ x1", data))
    bench.race(
        "assert_matches", lambda: slr.assert_matches({"sigma": answers["sigma"]}, "y ~ x1", data)
    )
    adapter, program = Path(__file__).resolve().parent / "adapters", (sys.executable, "-m", "slr")
    bench.race("slr cases", bench.command(*program, "cases", "cases"))
    for script in adapter.glob("*.*js"):
        bench.race("slr conform", bench.command(*program, "conform", "--", "node", script))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--only", default="")
    parser.add_argument("--scale", type=int, default=1)
    parser.add_argument("--seed", type=int)
    parser.add_argument("--cpu", action="store_true")
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(parser.parse_args(), folder)
        print(
            f"{os.cpu_count()} cores\n\n| Work | slr, ms | Peers, ms (ratio) | |\n|---|---|---|---|"
        )
        fitting(bench, "100 × 1", "y ~ x1", 100, 1)
        fitting(bench, "10⁶ × 1", "y ~ x1", 10**6, 1)
        fitting(bench, "10⁶ × 10", "y ~ .", 10**6, 10)
        fitting(bench, "10⁵ × 100", "y ~ .", 10**5, 100, goal=4)
        fitting(bench, "10⁵ rows, 200 levels", "y ~ .", 10**5, 2, levels=200, goal=4)
        fitting(bench, "10⁶ × 5, gaps", "y ~ .", 10**6, 5, missing=0.02)
        fitting(bench, "10⁶ rows, poly", "y ~ poly(x1, 5)", 10**6, 1)
        from_a_frame(bench)
        after_fitting(bench, "100 × 3", 100, 3)
        after_fitting(bench, "10⁶ × 10", 10**6, 10)
        one_predictor(bench, "100", 100, 2)
        one_predictor(bench, "10⁶", 10**6, 1)
        resampling(bench)
        time_series(bench)
        files(bench, "100 × 10", 100, "%.6g")
        files(bench, "10⁶ × 10", 10**6, "%.6g")
        mixed_file(bench, 400_000)
        pandas_file(bench, 200_000)
        checking(bench)
        bench.r.communicate()


if __name__ == "__main__":
    main()
