"""The cases. Any change to what a program is sent makes a new VERSION.

The data must be the same everywhere, so numpy and the C library have no part in them. They come
from `random.random`, whose stream Python promises to keep, by way of decimal arithmetic.
"""

import functools
import json
import random
from collections.abc import Iterator
from decimal import Decimal
from importlib import resources
from typing import Any

from ..reference.oracle import exactly
from .case import Case, some_rows

VERSION = 3
Columns = dict[str, list[Any]]
TEN = Decimal(10)


def stored(name: str) -> Any:
    return json.loads(resources.files(__package__).joinpath(name).read_text(encoding="utf-8"))


def uniform(stream: random.Random, n: int) -> list[Decimal]:
    """From 0.01 to 10, with two decimals."""
    return [Decimal(1 + int(1000 * stream.random())) / 100 for _ in range(n)]


def sample(seed: int, n: int = 24, noise: Any = 1) -> Columns:
    """Predictors x, u and v, factors g and h, roughly normal errors e, and y = 3 + 2x + e."""
    stream = random.Random(seed)
    x, u, v, *parts = (uniform(stream, n) for _ in range(7))
    e = [sum(four, Decimal(-20)) / 5 * Decimal(noise) for four in zip(*parts)]
    g = [("oak", "ash", "elm")[i % 3] for i in range(n)]
    h = [("wet", "dry")[i // 4 % 2] for i in range(n)]
    y = [3 + 2 * a + b for a, b in zip(x, e)]
    return {"y": y, "x": x, "u": u, "v": v, "e": e, "g": g, "h": h}


def derived(data: Columns, **rules: Any) -> Columns:
    """More columns, in order. Each rule is a function of a row."""
    for name, rule in rules.items():
        data = data | {name: [rule(dict(zip(data, row))) for row in zip(*data.values())]}
    return data


def floats(values: list[Any]) -> list[Any]:
    return [float(value) if isinstance(value, Decimal) else value for value in values]


def make(
    group: str, name: str, formula: str, data: Columns, source: str = "simulated", **options: Any
) -> Case:
    words = "".join(c if c.isalnum() or c == "." else " " for c in formula).split()
    used = {column: floats(values) for column, values in data.items() if column in words}
    if "weights" in options:
        options["weights"] = floats(options["weights"])
    return Case(group, name, source, formula, used, **{"newdata": some_rows(used), **options})


def classic(group: str, dataset: str, formula: str, name: str = "", **options: Any) -> Case:
    data, source = stored("datasets.json")[dataset], f"R's datasets::{dataset}"
    return make(group, name or dataset.lower(), formula, data, source, **options)


def textbook() -> Iterator[Case]:
    known, new = functools.partial(classic, "textbook"), functools.partial(make, "textbook")
    yield new("five-points", "y ~ x", sample(1, 5), newdata={"x": [0.0, 5.0, 20.0]})
    yield new("three-points", "y ~ x", sample(2, 3))
    for k in "1234":
        yield known("anscombe", f"y{k} ~ x{k}", f"anscombe-{k}")
    yield known("cars", "dist ~ speed", newdata={"speed": [10.0, 21.0, 40.0]})
    yield known("cars", "sqrt(dist) ~ speed", "cars-root", level=0.9)
    yield known("women", "weight ~ height", level=0.99)
    yield known("women", "weight ~ height + I(height^2)", "women-quadratic")
    yield known("trees", "Volume ~ Girth + Height")
    yield known("trees", "log(Volume) ~ log(Girth) + log(Height)", "trees-logs", level=0.8)
    yield known("stackloss", "stack.loss ~ Air.Flow + Water.Temp + Acid.Conc.")
    yield new("unrelated", "y ~ u", sample(3, 40))
    yield new("falling", "y ~ x", derived(sample(4, noise=8), y=lambda row: -row["y"]))
    yield new("interaction", "y ~ x * u", sample(5), level=0.5)
    yield new("flat", "y ~ x", {"x": [1.0, 2.0, 3.0, 4.0, 5.0], "y": [2.0, 5.0, 3.0, 5.0, 2.0]})
    yield new("long", "y ~ u + v", sample(6, 400))


def no_intercept() -> Iterator[Case]:
    yield classic("no-intercept", "cars", "dist ~ 0 + speed")
    yield classic("no-intercept", "trees", "Volume ~ Girth + Height - 1")
    yield classic("no-intercept", "PlantGrowth", "weight ~ 0 + group")
    rights = {"line": "x", "unrelated": "e", "plane": "x + u + v", "parabola": "x + I(x^2)"}
    for seed, (name, right) in enumerate(rights.items(), 100):
        yield make("no-intercept", name, f"y ~ 0 + {right}", sample(seed))
    yield make("no-intercept", "four-points", "y ~ 0 + x", sample(110, 4))


def weights() -> Iterator[Case]:
    data = sample(200, noise=3)
    rows = range(len(data["y"]))
    kinds = {
        "equal": [4.0 for _ in rows],
        "counts": [float(1 + i % 5) for i in rows],
        "fractions": [v / 10 for v in data["v"]],
        "uneven": [TEN ** (i % 7 - 3) for i in rows],
        "zeros": [float(i % 4) for i in rows],
    }
    for name, w in kinds.items():
        yield make("weights", f"{name}-line", "y ~ x", data, weights=w)
        yield make("weights", f"{name}-groups", "y ~ x + u + g", data, weights=w)
    yield make("weights", "origin", "y ~ 0 + x", data, weights=kinds["counts"])


def factors() -> Iterator[Case]:
    yield classic("factors", "PlantGrowth", "weight ~ group")
    yield classic("factors", "ToothGrowth", "len ~ supp * dose")
    yield classic("factors", "ToothGrowth", "len ~ supp + factor(dose)", "toothgrowth-doses")
    yield classic("factors", "warpbreaks", "breaks ~ wool * tension")
    rights = {"two-groups": "h", "one-way": "g", "two-way": "g + h", "crossed": "g * h"}
    rights |= {"parallel": "x + g", "slopes": "x * g", "nested": "g / x", "one-start": "x:g"}
    for seed, (name, right) in enumerate(rights.items(), 300):
        yield make("factors", name, f"y ~ {right}", sample(seed, 29, noise=4))


def aliasing() -> Iterator[Case]:
    data = derived(
        sample(400, noise=3),
        copy=lambda row: row["x"],
        twice=lambda row: 2 * row["x"],
        total=lambda row: row["x"] + row["u"],
        fahrenheit=lambda row: 32 + row["x"] * 9 / 5,
        constant=lambda row: 7.0,
        zero=lambda row: 0.0,
        oak=lambda row: float(row["g"] == "oak"),
    )
    for name in "copy", "twice", "total", "fahrenheit", "constant", "zero":
        yield make("aliasing", name, f"y ~ x + u + {name}", data)
    yield make("aliasing", "middle", "y ~ x + twice + u", data)
    yield make("aliasing", "several", "y ~ x + copy + u + total + v", data)
    yield make("aliasing", "indicator", "y ~ x + g + oak", data)


def missing() -> Iterator[Case]:
    # No case here has weights, which could not line up with both `data` and `x`.
    gaps = {
        "response": ("x", {"y": [3, 8]}),
        "predictor": ("x", {"x": [5]}),
        "ends": ("x", {"x": [0], "y": [23]}),
        "same-row": ("x", {"x": [7], "y": [7]}),
        "most": ("x", {"y": list(range(2, 20))}),
        "scattered": ("x + u + v", {"x": [1, 2], "u": [2, 9], "v": [15], "y": [20]}),
        "factor": ("x + g", {"g": [4, 11]}),
        "transformed": ("log(x) + u", {"x": [6], "u": [12]}),
    }
    for seed, (name, (right, holes)) in enumerate(gaps.items(), 500):
        data = sample(seed, noise=4)
        for column, rows in holes.items():
            data[column] = [None if i in rows else v for i, v in enumerate(data[column])]
        yield make("missing", name, f"y ~ {right}", data)


def tiny_p() -> Iterator[Case]:
    sizes = (8, "0.01"), (12, "0.1"), (20, "0.5"), (30, "1"), (30, "0.01"), (60, "0.1"), (200, "1")
    for seed, (n, noise) in enumerate([*sizes, (100, "0.03")], 600):
        yield make("tiny-p", f"line-{n}-{noise}", "y ~ x", sample(seed, n, noise))
    for seed, n in enumerate((15, 40, 90), 620):
        yield make("tiny-p", f"plane-{n}", "y ~ x + u", sample(seed, n, "0.2"))


def offsets() -> Iterator[Case]:
    def shifted(seed: int, **shifts: Any) -> Columns:
        data = sample(seed)
        return data | {name: [v + shift for v in data[name]] for name, shift in shifts.items()}

    for k in range(3, 10):
        yield make("offsets", f"x-1e{k}", "y ~ x", shifted(700 + k, x=10**k))
    for k in 4, 7, 10:
        yield make("offsets", f"y-1e{k}", "y ~ x", shifted(710 + k, y=10**k))
    yield make("offsets", "both", "y ~ x", shifted(730, x=10**6, y=10**6))
    yield make("offsets", "plane", "y ~ x + u", shifted(731, x=10**5, u=-(10**6)))
    yield make("offsets", "years", "y ~ x + I(x^2)", shifted(732, x=2000))


def rescaling() -> Iterator[Case]:
    powers = [{"x": k} for k in (-9, -4, 4, 9)] + [{"y": k} for k in (-60, -12, 12, 60)]
    powers += [{"x": -8, "y": -8}, {"x": 8, "y": -8}, {"x": -4, "u": 4}, {"x": 6, "u": -3, "y": 3}]
    for scales in powers:
        data = sample(800, noise=3)
        data |= {name: [v * TEN**k for v in data[name]] for name, k in scales.items()}
        name = "-".join(f"{name}-1e{k}" for name, k in scales.items())
        yield make("rescaling", name, "y ~ x + u" if "u" in scales else "y ~ x", data)


def conditioning() -> Iterator[Case]:
    # Large residuals would square the condition number for every method. These are small.
    for k in range(1, 11):
        data = sample(900 + k, noise="0.001")
        data["twin"] = [x + u * TEN**-k for x, u in zip(data["x"], data["u"])]
        data = derived(data, y=lambda row: row["y"] + row["twin"])
        yield make("conditioning", f"twins-1e-{k}", "y ~ x + twin", data)
    for degree in range(2, 10):
        data = derived(sample(920 + degree, 30, "0.01"), x=lambda row: 1 + row["x"] / 5)
        data["y"] = [round(((x**degree * x) - 2) / 3 + e, 6) for x, e in zip(data["x"], data["e"])]
        powers = "".join(f" + I(x^{k})" for k in range(2, degree + 1))
        yield make("conditioning", f"degree-{degree}", f"y ~ x{powers}", data)
    economy = "GNP.deflator + GNP + Unemployed + Armed.Forces + Population + Year"
    yield classic("conditioning", "longley", f"Employed ~ {economy}")


def arma() -> Iterator[Case]:
    for name, entry in stored("arma.json").items():
        # Every request has new rows, even where no forecast is judged.
        data = entry["data"] | {"time": [float(t + 1) for t in range(len(entry["data"]["y"]))]}
        newdata = entry.get("newdata") or {k: v[-1:] for k, v in data.items() if k != "y"}
        answers = {"order": entry["order"], "stored": entry["expect"]}
        yield Case("arma", name, "simulated", entry["formula"], data, newdata=newdata, **answers)


def degenerate() -> Iterator[Case]:
    def new(name: str, right: str, n: int, **rules: Any) -> Case:
        return make("degenerate", name, f"y ~ {right}", derived(sample(1000, n), **rules))

    # Added up in floats and divided by their number, seven tenths do not give back 0.1.
    for name, value in {"": 5.0, "-tenth": 0.1, "-zero": 0.0}.items():
        yield new(f"constant-x{name}", "x", 7, x=lambda row, value=value: value)
        yield new(f"constant-y{name}", "x", 7, y=lambda row, value=value: value)
    whole_numbers = {"x": [1.0, 2.0, 3.0, 4.0, 5.0], "y": [5.0, 7.0, 9.0, 11.0, 13.0]}
    yield make("degenerate", "exact-whole-numbers", "y ~ x", whole_numbers)
    yield new("exact-line", "x", 7, y=lambda row: (3 - 7 * row["x"]) / 10)
    yield new("exact-plane", "x + u", 9, y=lambda row: 1 + 2 * row["x"] - row["u"] / 2)
    yield make("degenerate", "two-points", "y ~ x", sample(1001, 2), newdata={"x": [0.0, 20.0]})
    yield new("two-points-same-x", "x", 2, x=lambda row: 3.0)
    yield new("two-points-same-y", "x", 2, y=lambda row: 3.0)
    yield new("n-equals-p", "x + u + v", 4)
    yield new("n-below-p", "x + u + v", 3)
    yield new("one-row", "x", 1)
    yield new("one-row-origin", "0 + x", 1)


def terms() -> Iterator[Case]:
    data = sample(1100, noise=3)
    yield make("terms", "mean", "y ~ 1", data)
    yield make("terms", "weighted-mean", "y ~ 1", data, weights=data["v"])
    yield make("terms", "offset", "y ~ x + offset(u)", data)
    data = sample(1101, 100, noise=3) | {"site": [f"s{7 * i % 30:02}" for i in range(100)]}
    yield make("terms", "wide-factor", "y ~ x + site", data)


def clusters() -> Iterator[Case]:
    rows = range(40)
    kinds = {
        "even": ("x", [i // 5 for i in rows]),
        "two": ("x", [i // 25 for i in rows]),
        "one-row-each": ("x", list(rows)),
        "uneven": ("x + u", [i.bit_length() for i in rows]),
        "scattered": ("x + g", [10 * (3 * i % 7) + 5 for i in rows]),
        "weighted": ("x + u", [i % 6 for i in rows]),
        "origin": ("0 + x", [i // 4 for i in rows]),
    }
    for seed, (name, (right, cluster)) in enumerate(kinds.items(), 1200):
        data = sample(seed, len(rows), noise=2)
        luck = dict(zip(cluster, data["v"]))  # which all the rows of a cluster share
        data["y"] = [y + luck[each] for y, each in zip(data["y"], cluster)]
        options: dict[str, Any] = {"weights": data["v"]} if name == "weighted" else {}
        yield make("clusters", name, f"y ~ {right}", data, cluster=cluster, **options)


@functools.cache
def built_in() -> tuple[Case, ...]:
    groups = textbook, no_intercept, weights, factors, aliasing, missing, tiny_p, offsets
    more = rescaling, conditioning, arma, degenerate, terms, clusters
    with exactly():
        return tuple(case for group in (*groups, *more) for case in group())
