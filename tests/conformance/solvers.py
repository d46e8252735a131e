"""Regression programs for the conformance tests: fair ones, and each with one fault put in.

They use only x, y and weights from a request. The fair ones share no code with slr, since they are
the evidence that its tolerances admit other people's arithmetic.
"""

import numpy as np
from scipy import linalg, special

from slr.least_squares import normal_equations


def householder(x):
    """Reflections, as a textbook gives them."""
    r, q = x.copy(), np.eye(len(x), dtype=x.dtype)
    for j in range(x.shape[1]):
        v = r[j:, j].copy()
        v[0] += np.copysign(np.sqrt(v @ v), v[0])
        if v.any():
            r[j:] -= np.outer(v, 2 * (v @ r[j:]) / (v @ v))
            q[:, j:] -= np.outer(q[:, j:] @ v, 2 * v / (v @ v))
    return q[:, : x.shape[1]], np.triu(r[: x.shape[1]])


def backwards(x):
    """LAPACK's QR with the rows in reverse, which rounds differently."""
    q, r = np.linalg.qr(x[::-1])
    return q[::-1], r


def givens(x):
    """Rotations, two rows at a time."""
    r, q = x.copy(), np.eye(len(x))
    for j in range(x.shape[1]):
        for i in range(j + 1, len(x)):
            if size := np.hypot(r[j, j], r[i, j]):
                turn = np.array([[r[j, j], r[i, j]], [-r[i, j], r[j, j]]]) / size
                r[[j, i]], q[[j, i]] = turn @ r[[j, i]], turn @ q[[j, i]]
    return q.T[:, : x.shape[1]], np.triu(r[: x.shape[1]])


def solver(
    factor=householder,
    invert=False,
    dtype=float,
    normal=False,
    cdf=False,
    extra_df=0,
    tail_df=0,
    intercept=None,
    covariance=False,
):
    @np.errstate(all="ignore")
    def answer(request):
        w = np.array(request["weights"] or np.ones(len(request["y"])), dtype)
        x, y = np.array(request["x"], dtype)[w > 0], np.array(request["y"], dtype)[w > 0]
        new_x, w = np.array(request["new_x"]), w[w > 0]
        (n, p), root_w = x.shape, np.sqrt(w)
        a = x * root_w[:, None]
        q, r = factor(a)
        if (abs(np.diag(r)) <= 1e-13 * np.linalg.norm(a, axis=0)).any():
            return {"skip": True}
        if normal:
            inverse = np.linalg.inv(a.T @ a)
            b = normal_equations(a, y * root_w)
        else:
            half = linalg.solve_triangular(r, np.eye(p, dtype=dtype), check_finite=False)
            inverse = half @ half.T
            b = linalg.solve_triangular(r, q.T @ (y * root_w), check_finite=False)
            b = half @ q.T @ (y * root_w) if invert else b
        e, df = y - x @ b, n - p + extra_df
        ones = int((x[:, 0] == 1).all() if intercept is None else intercept)
        sse, sst = w @ e**2, w @ (y - ones * (w @ y) / w.sum()) ** 2
        sigma, r2 = np.sqrt(sse / df), 1 - sse / sst
        se, f = sigma * np.sqrt(np.diag(inverse)), r2 / (1 - r2) * df / (p - ones)
        size, t_df = abs(b / se).astype(float), df + tail_df
        t_star = special.stdtrit(t_df, (1 + request["level"]) / 2)
        if normal or covariance:
            h, new_h = (np.einsum("ij,jk,ik->i", rows, inverse, rows) for rows in (a, new_x))
        else:
            h, new_h = (((rows @ half) ** 2).sum(axis=1) for rows in (a, new_x))
        standard = e * root_w / (sigma * np.sqrt(1 - h))
        se_fit = sigma * np.sqrt(new_h)
        log_likelihood = (np.log(w).sum() - n * (np.log(2 * np.pi * sse / n) + 1)) / 2
        found = {
            "n": n,
            "coefficients": b,
            "std_errors": se,
            "t_values": b / se,
            "p_values": 2 * (1 - special.stdtr(t_df, size) if cdf else special.stdtr(t_df, -size)),
            "sigma": sigma,
            "r_squared": r2,
            "adj_r_squared": 1 - (1 - r2) * (n - ones) / df,
            "f_statistic": f,
            "f_p_value": special.fdtrc(p - ones, t_df, max(f, 0)),
            "log_likelihood": log_likelihood,
            "aic": 2 * (p + 1) - 2 * log_likelihood,
            "bic": np.log(n) * (p + 1) - 2 * log_likelihood,
            "anova_sum_sq": [*(q.T @ (y * root_w))[ones:] ** 2, sse],
            "fitted": x @ b,
            "residuals": e,
            "leverage": h,
            "rstandard": standard,
            "rstudent": standard * np.sqrt((df - 1) / (df - standard**2)),
            "cooks_distance": standard**2 * h / (1 - h) / p,
            "predicted": new_x @ b,
            "se_fit": se_fit,
        }
        meats = {"hc0": 1, "hc1": n / np.float64(df), "hc2": 1 / (1 - h), "hc3": 1 / (1 - h) ** 2}
        bread = a @ inverse if normal or covariance else q @ half.T
        pushes = bread * (e * root_w)[:, None]
        for kind, stretch in meats.items():
            found[f"{kind}_std_errors"] = np.sqrt((pushes.T**2 * stretch).sum(axis=1) / (df > 0))
        if cluster := request.get("cluster"):
            totals = (np.unique(cluster)[:, None] == cluster) @ pushes
            correction = len(totals) / (len(totals) - 1) * (n - 1) / df
            found["cluster_std_errors"] = np.sqrt(correction * (totals**2).sum(axis=0))
        intervals = {"coefficient": (b, se), "mean": (new_x @ b, se_fit)}
        intervals["prediction"] = new_x @ b, np.hypot(se_fit, sigma)
        for name, (centre, error) in intervals.items():
            found[f"{name}_lower"] = centre - t_star * error
            found[f"{name}_upper"] = centre + t_star * error
        return found

    return answer


def pivoting(request):
    """Take the longest columns first, and drop those that LAPACK's usual rule calls dependent."""
    x, new_x = np.array(request["x"]), np.array(request["new_x"])
    r, order = linalg.qr(x, mode="r", pivoting=True)
    kept = order[abs(np.diag(r)) > len(x) * 2.0**-52 * abs(r[0, 0])]
    intercept = (x[:, 0] == 1).all()
    found = solver(intercept=intercept)(request | {"x": x[:, kept], "new_x": new_x[:, kept]})
    del found["anova_sum_sq"]  # it would follow the order of the pivots
    for key in found:
        if key.startswith("coefficient") or key.endswith(("std_errors", "t_values", "p_values")):
            values, found[key] = found[key], np.full(x.shape[1], np.nan)
            found[key][kept] = values
    return found
