import numpy as np
from scipy import stats


def regress(x, y, x_new):
    n = len(x)
    sxx = np.sum((x - x.mean()) ** 2)
    b1 = np.sum((x - x.mean()) * (y - y.mean())) / sxx
    b0 = y.mean() - b1 * x.mean()
    s = np.sqrt(np.sum((y - b0 - b1 * x) ** 2) / (n - 2))
    se = s / np.sqrt(sxx)
    p = 2 * stats.t.sf(abs(b1 / se), n - 2)
    spread = s * np.sqrt(1 + 1 / n + (x_new - x.mean()) ** 2 / sxx)
    interval = stats.t.interval(0.95, n - 2, b0 + b1 * x_new, spread)
    return {"b0": b0, "b1": b1, "SE slope": se, "p.value": round(p, 3), "PI": interval}
