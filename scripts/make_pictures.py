"""Draw the lessons' pictures:  python scripts/make_pictures.py [FOLDER]

Needs the extra [plot]. Each function draws the picture of its name, with the lesson's own seeds.
"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image  # comes with matplotlib
from scipy import stats

import slr

ROOT = Path(__file__).resolve().parent.parent
BLUE, RED, GREY = "#0072B2", "#D55E00", "#555555"
PICTURES = []


def picture(columns=1, rows=1, size=(6, 3.4), **sharing):
    """Register a function that draws on a grid of axes."""

    def register(draw):
        PICTURES.append((draw, (rows, columns), size, sharing))
        return draw

    return register


def read(name):
    return slr.read_csv(ROOT / "fixtures" / "data" / f"{name}.csv")


def cloud(ax, x, y, title, labels=("x", "y")):
    ax.plot(x, y, "o", color=GREY, markersize=3)
    ax.set(title=title, xlabel=labels[0], ylabel=labels[1])
    ax.spines[["top", "right"]].set_visible(False)


def fitted_line(ax, x, y, ends=None):
    ends = np.array(ends or [x.min(), x.max()])
    ax.plot(ends, slr.simple.regress(x, y).predict(ends), color=BLUE, label="Fitted line")


def retitle(ax, title):
    for side in "left", "right":
        ax.set_title("", loc=side)
    ax.set_title(title)


# Lesson 1


def first_sample():
    rng = slr.RRandom(2)
    x = rng.runif(100, 5, 25)
    return x, 10 + 5 * x + rng.rnorm(100, 0, 20), rng


def true_line(ax):
    ax.plot([5, 25], [35, 135], "--", color=RED, label="True line")


@picture(2, size=(8, 3.4), sharey=True)
def line_and_noise(left, right):
    x, y, _ = first_sample()
    cloud(left, x, 10 + 5 * x, "The means, 10 + 5x")
    cloud(right, x, y, "With errors, σ = 20")
    true_line(left)
    true_line(right)
    fitted_line(right, x, y)
    right.legend(frameon=False)


@picture(3, size=(9, 3.2), sharey=True)
def three_shares(*axes):
    x, _, rng = first_sample()
    for ax, share in zip(axes, (0.95, 2 / 3, 0.2)):
        y = slr.simulate_line(x, 10, 5, r_squared=share, rng=rng)
        cloud(ax, x, y, f"Aiming for R² = {share:.2f}")
        true_line(ax)
        fitted_line(ax, x, y)
    axes[0].legend(frameon=False)


@picture()
def many_slopes(ax):
    many = slr.sampling_distribution(first_sample()[0], 10, 5, sigma=20, rng=slr.RRandom(1))
    slr.plots.histogram(many, ax=ax)


# Lesson 2


def leaf_sample(n):
    rng = slr.RRandom(85)
    length = rng.rnorm(n, 10, 2)
    return {"length": length, "width": 0.4 * length + rng.rnorm(n, 0, 1)}


@picture(2, size=(9, 3.6))
def leaves(left, right):
    fit = slr.lm("width ~ length", leaf_sample(200))
    slr.plots.fitted_line(fit, bands=(), segments=True, ax=left)
    slr.plots.histogram(fit, ax=right)


@picture(4, size=(9, 2.6), sharex=True, sharey=True)
def anscombe(*axes):
    data = read("anscombe")
    for k, ax in enumerate(axes, start=1):
        x, y = data[f"x{k}"], data[f"y{k}"]
        cloud(ax, x, y, f"R² = {slr.simple.regress(x, y).r_squared:.2f}", (f"x{k}", f"y{k}"))
        fitted_line(ax, x, y, ends=[3, 20])


@picture()
def bootstrap(ax):
    fit = slr.lm("width ~ length", leaf_sample(200))
    slr.plots.histogram(slr.bootstrap(fit, reps=2000, rng=slr.RRandom(1)), ax=ax)


@picture()
def attenuation(ax):
    sds = np.linspace(0, 2, 9)
    found = slr.simulate_attenuation(*leaf_sample(5000).values(), sds, rng=slr.RRandom(1))
    ax.axhline(0.4, color=GREY, linestyle=":", label="Truth")
    ax.plot(sds, np.asarray(found["corrected"]), "s-", color=RED, label="Corrected")
    ax.plot(sds, np.asarray(found["slope"]), "o-", color=BLUE, label="Fitted")
    ax.set(xlabel="Standard deviation of the error in length (mm)", ylabel="Slope", ylim=(0, 0.5))
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(frameon=False, loc="lower left")


# Lesson 3


@picture(size=(6, 3))
def t_tails(ax):
    test = slr.t_test(slr.lm("dist ~ speed", read("cars")), "(Intercept)")
    density, size = stats.t(test.df).pdf, abs(test.statistic)
    t, tail = np.linspace(-4, 4, 401), np.linspace(size, 4, 50)
    ax.plot(t, density(t), color=BLUE)
    for side in -1, 1:
        ax.fill_between(side * tail, density(tail), color=RED)
        words = f"beyond {side * size:.3f}:\n{test.p_value / 2:.5f}"
        arrow = {"arrowstyle": "->"}
        ax.annotate(words, (side * 2.8, 0.01), (side * 3.1, 0.1), ha="center", arrowprops=arrow)
    ax.set(title="The intercept's p-value", xlabel="t", ylabel="Density", ylim=(0, 0.42))
    ax.spines[["top", "right"]].set_visible(False)


@picture(3, size=(9, 3.2), sharey=True)
def sums_of_squares(*axes):
    cars = read("cars")
    x, y = cars["speed"], cars["dist"]
    line = slr.simple.regress(x, y)
    parts = {
        f"Total: SST = {line.sst:,.0f}": (y, line.y_mean),
        f"Regression: SSR = {line.ssr:,.0f}": (line.predict(x), line.y_mean),
        f"Error: SSE = {line.sse:,.0f}": (y, line.predict(x)),
    }
    for ax, (title, ends) in zip(axes, parts.items()):
        ax.vlines(x, *ends, color=RED, linewidth=1)
        ax.axhline(line.y_mean, color=GREY, linestyle=":", label="Mean")
        cloud(ax, x, y, title, ("speed", "dist"))
        fitted_line(ax, x, y)
    axes[0].legend(frameon=False)


# Lesson 4

LOG_LOG = "log(infantMortality) ~ log(ppgdp)"


@picture(3, 2, size=(10, 6))
def logs(*axes):
    for formula, row in ("infantMortality ~ ppgdp", axes[:3]), (LOG_LOG, axes[3:]):
        fit = slr.lm(formula, read("UN"))
        slr.plots.fitted_line(fit, bands=(), ax=row[0])
        retitle(row[0], "The data")
        slr.plots.diagnostics(fit, which=(1, 2), ax=list(row[1:]))
    axes[0].set_xticks([0, 50_000, 100_000])


@picture()
def permutation(ax):
    fit = slr.lm("mpg ~ qsec", read("mtcars"))
    slr.plots.histogram(slr.permutation_test(fit, "qsec", reps=1999, rng=slr.RRandom(1)), ax=ax)


@picture(size=(6.5, 4))
def bands(ax):
    slr.plots.fitted_line(slr.lm(LOG_LOG, read("UN")), original=True, ax=ax)
    ax.set(xlim=(0, 30_000), ylim=(0, 130))
    retitle(ax, "Countries up to $30,000 a person")


# Lesson 5


@picture(2, size=(9, 3.8), sharey=True)
def groups_and_curve(*axes):
    for ax, formula in zip(axes, ("mpg ~ wt * factor(am)", "mpg ~ wt + I(wt^2)")):
        slr.plots.fitted_line(slr.lm(formula, read("mtcars")), bands=(), ax=ax)


@picture(3, size=(10, 3.2))
def lake(left, middle, right):
    data = read("LakeHuron")
    left.plot(data["time"], data["value"], color=GREY, linewidth=0.8)
    cloud(left, data["time"], data["value"], "Lake Huron", ("Year", "Level (feet)"))
    fitted_line(left, data["time"], data["value"])
    slr.plots.acf(slr.lm("value ~ time", data), lags=15, ax=middle)
    slr.plots.acf(slr.arima("value ~ time", data, order=(2, 0, 0)), lags=15, ax=right)
    for ax, title in (middle, "Residuals of the line"), (right, "Shocks, with order (2, 0, 0)"):
        retitle(ax, title)
        ax.set_ylim(-0.3, 1.05)


def main(folder=ROOT / "docs" / "lessons" / "pictures"):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for draw, grid, size, sharing in PICTURES:
        figure = Figure(figsize=size, dpi=90, layout="constrained")
        draw(*figure.subplots(*grid, squeeze=False, **sharing).flat)
        pixels, shape = FigureCanvasAgg(figure).print_to_buffer()
        # A palette makes the files about a third of the size.
        image = Image.frombytes("RGBA", shape, pixels).convert("RGB")
        path = Path(folder) / f"{draw.__name__.replace('_', '-')}.png"
        image.quantize(128, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)


if __name__ == "__main__":
    main(*sys.argv[1:2])
