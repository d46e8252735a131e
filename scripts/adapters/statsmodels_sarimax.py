"""statsmodels' SARIMAX, for `slr conform --only arma -- python statsmodels_sarimax.py`."""

import json
import sys

import numpy as np
from statsmodels.tsa.statespace.sarimax import SARIMAX


def answer(request):
    (p, d, q), data, alpha = request["order"], request["data"], 1 - request["level"]
    # `x` lacks the rows of the gaps, so the regressors come from `data`. Differences lose the 1s.
    ones = np.ones(len(data["y"]))
    x = np.column_stack([ones, data["x"]] if "x" in request["formula"] else [ones])[:, d:]
    fit = SARIMAX(np.array(data["y"], float), x, order=(p, d, q)).fit(disp=False)
    new_x = np.array(request["new_x"])[:, d:]
    new = fit.get_forecast(len(new_x), exog=new_x)
    # statsmodels has the regressors first, and σ² last.
    order = np.roll(np.arange(len(fit.params) - 1), p + q)
    found = {
        "n": fit.nobs,
        "coefficients": fit.params[order],
        "std_errors": fit.bse[order],
        "t_values": fit.zvalues[order],
        "p_values": fit.pvalues[order],
        "sigma": np.sqrt(fit.params[-1]),
        "log_likelihood": fit.llf,
        "aic": fit.aic,
        "bic": fit.bic,
        "fitted": fit.fittedvalues,
        "residuals": fit.resid,
        "predicted": new.predicted_mean,
        "se_fit": new.se_mean,
    }
    found["coefficient_lower"], found["coefficient_upper"] = fit.conf_int(alpha)[order].T
    found["prediction_lower"], found["prediction_upper"] = new.conf_int(alpha=alpha).T
    return {key: np.asarray(value).tolist() for key, value in found.items()}


for line in sys.stdin:
    request = json.loads(line)
    found = answer(request) if "order" in request else {"skip": True}
    print(json.dumps({"id": request["id"], **found}), flush=True)
