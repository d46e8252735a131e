"""Each planted fault gets its own cause and no other. A fault of no known kind gets none."""

import functools
import re

import numpy as np
import pytest
from scipy import linalg
from solvers import solver

import slr

FAIR = solver()


def lstsq(rcond):
    return lambda x, y: np.linalg.lstsq(x, y, rcond=rcond)[0]


def qr(x, y):
    q, r = linalg.qr(x, mode="economic")
    return linalg.solve_triangular(r, q.T @ y)


def centred(solve):
    def with_intercept(x, y):
        if not (x[:, 0] == 1).all():
            return solve(x, y)
        means = x[:, 1:].mean(axis=0)
        b = solve(x[:, 1:] - means, y - y.mean())
        return np.append(y.mean() - means @ b, b)

    return with_intercept


def pivoted(x, y):
    r, order = linalg.qr(x, mode="r", pivoting=True)
    kept, b = order[abs(np.diag(r)) > 1e-5 * abs(r[0, 0])], np.zeros(x.shape[1])
    b[kept] = qr(x[:, kept], y)
    return b


def ridge(penalty, relative=False):
    def solve(x, y):
        sizes = np.linalg.norm(x, axis=0) if relative else np.ones(x.shape[1])
        return qr(np.vstack([x, np.diag(penalty**0.5 * sizes)]), np.append(y, 0 * sizes))

    return solve


def descent(steps, scale=True):
    """Gradient descent from zero, after so many steps, in closed form."""

    def solve(x, y):
        lengths = np.linalg.norm(x, axis=0) if scale else 1
        u, s, vt = np.linalg.svd(x / lengths, full_matrices=False)
        reached = -np.expm1(steps * np.log1p(-0.5 * (s / s[0]) ** 2))
        return vt.T @ (reached * (u.T @ y) / s) / lengths

    return solve


def gram_schmidt(x, y):
    q, r = x.copy(), np.zeros((x.shape[1], x.shape[1]))
    for j in range(x.shape[1]):
        r[j, j] = np.linalg.norm(q[:, j])
        q[:, j] /= r[j, j]
        r[j, j + 1 :] = q[:, j] @ q[:, j + 1 :]
        q[:, j + 1 :] -= np.outer(q[:, j], r[j, j + 1 :])
    return linalg.solve_triangular(r, q.T @ y)


def cholesky(x, y):
    return linalg.cho_solve(linalg.cho_factor(x.T @ x), x.T @ y)


def one_pass(x, y):
    if x.shape[1] != 2 or not (x[:, 0] == 1).all():
        return None
    x, n = x[:, 1], len(y)
    slope = (n * sum(x * y) - sum(x) * sum(y)) / (n * sum(x * x) - sum(x) ** 2)
    return np.array([y.mean() - slope * x.mean(), slope])


def single(solve):
    return lambda x, y: solve(x.astype(np.float32), y.astype(np.float32)).astype(float)


def noisy(x, y):
    return qr(x, y) * np.random.default_rng(len(y)).normal(1, 1e-7, x.shape[1])


def digits(count):
    return lambda x, y: np.array([float(f"{b:.{count}g}") for b in qr(x, y)])


SOLVERS = {
    "svd-1e-3": (lstsq(1e-3), "rank-cut-off"),
    "svd-1e-6": (lstsq(1e-6), "rank-cut-off"),
    "svd-1e-10": (lstsq(1e-10), "rank-cut-off"),
    "centred-svd": (centred(lstsq(1e-6)), "rank-cut-off"),
    "pivoted": (pivoted, "rank-cut-off"),
    "cholesky": (cholesky, "normal-equations"),
    "centred-cholesky": (centred(cholesky), "normal-equations"),
    "inverse": (lambda x, y: np.linalg.inv(x.T @ x) @ x.T @ y, "normal-equations"),
    "pinv": (lambda x, y: np.linalg.pinv(x.T @ x) @ (x.T @ y), "normal-equations"),
    "one-pass": (one_pass, "normal-equations"),
    "single-qr": (single(qr), "single-precision"),
    "single-cholesky": (single(cholesky), "single-precision"),
    "single-data": (single(lambda x, y: qr(x.astype(float), y.astype(float))), "single-precision"),
    "flat-if-small": (centred(lambda x, y: qr(x, y) * (x.var(axis=0) > 1e-12)), "units"),
    **{f"ridge-1e{k}": (ridge(10.0**k), None) for k in (-16, -13, -10, -8, -6, -4, 0)},
    **{f"relative-ridge-1e{k}": (ridge(10.0**k, True), None) for k in (-15, -8)},
    "centred-ridge": (centred(ridge(1e-5)), None),
    **{f"descent-{steps}": (descent(steps), None) for steps in (400, 10**6)},
    "unscaled-descent": (descent(10**7, scale=False), None),
    "gram-schmidt": (gram_schmidt, None),
    "noise": (noisy, None),
    "bias": (lambda x, y: qr(x, y) * (1 + 1e-7), None),
    "last-row-lost": (lambda x, y: qr(x[:-1], y[:-1]), None),
}


def library(solve, key="coefficients"):
    @np.errstate(all="ignore")
    def answer(request):
        if "order" in request or request["id"].startswith(("aliasing", "degenerate")):
            return {"skip": True}
        root_w = np.sqrt(request["weights"] or np.ones(len(request["y"])))
        b = solve(np.array(request["x"]) * root_w[:, None], request["y"] * root_w)
        if b is None:
            return {"skip": True}
        return {key: b if key == "coefficients" else request["new_x"] @ b}

    return answer


@functools.cache
def scorecard(name, key):
    return slr.conform(library(SOLVERS[name][0], key))


@pytest.mark.parametrize("key", ["coefficients", "predicted"])
@pytest.mark.parametrize("name", SOLVERS)
def test_a_method_is_named_from_its_estimates_or_its_predictions(name, key):
    result, cause = scorecard(name, key), SOLVERS[name][1]
    assert not result
    assert list(result.causes) == ([cause] if cause else [])


@pytest.mark.parametrize("name", SOLVERS)
def test_part_of_the_suite_never_names_a_false_cause(name):
    cause = SOLVERS[name][1]
    # pinv has a cut-off of its own, and a descent on raw columns does depend on their units.
    true = {cause, {"pinv": "rank-cut-off", "unscaled-descent": "units"}.get(name)}
    for group, card in scorecard(name, "coefficients").groups.items():
        assert set(card.causes) <= true, group


def p_values(change):
    return lambda request: {"p_values": change(FAIR(request)["p_values"])}


def weighted(power):
    def program(request):
        return FAIR(request | {"weights": [w**power for w in request["weights"] or ()]})

    return program


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        (library(digits(4)), "rounded-output"),
        (library(digits(7)), "rounded-output"),
        (library(lambda x, y: qr(x, y).round(3)), "rounded-output"),
        (p_values(lambda p: p.round(4)), "rounded-output"),
        (p_values(lambda p: np.where(p < 2e-16, 0, p)), None),
        (p_values(lambda p: p / 2), "one-sided"),
        (lambda request: {"sigma": 0}, None),
        (solver(cdf=True), "one-minus-cdf"),
        (solver(extra_df=1), "degrees-of-freedom"),
        (solver(normal=True), "normal-equations"),
        (solver(dtype=np.float32), "single-precision"),
        (weighted(0.5), "weights"),
        (weighted(2), "weights"),
    ],
)
def test_other_faults_get_only_their_own_cause(program, cause):
    groups = ["textbook", "weights", "tiny-p", "offsets", "rescaling", "conditioning"]
    result = slr.conform(program, groups)
    assert not result
    assert list(result.causes) == ([cause] if cause else [])


@pytest.mark.parametrize("rcond", [1e-4, 1e-7, 1e-12])
def test_the_advice_brackets_the_cut_off(rcond):
    advice = slr.conform(library(lstsq(rcond))).causes["rank-cut-off"]
    low, high = map(float, re.search(r"between (\S+) and (\S+),", advice).groups())
    assert rcond / 100 < low <= rcond <= high < rcond * 100
