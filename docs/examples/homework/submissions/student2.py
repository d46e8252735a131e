import numpy as np
from scipy import stats


def regress(x, y, x_new):
    X = np.column_stack([np.ones(len(x)), x])
    inverse = np.linalg.inv(X.T @ X)
    beta = inverse @ X.T @ y
    variance = np.var(y - X @ beta, ddof=1)
    se = np.sqrt(variance * inverse[1, 1])
    t = stats.t(len(x) - 2)
    row = np.array([1, x_new])
    margin = t.ppf(0.975) * np.sqrt(variance * (1 + row @ inverse @ row))
    return *beta, se, 2 * t.sf(abs(beta[1] / se)), row @ beta - margin, row @ beta + margin
