"""statsmodels' WLS, for `slr conform -- python scripts/adapters/statsmodels_wls.py`."""

import json
import sys

import numpy as np
from statsmodels.regression.linear_model import WLS


def answer(request):
    if "order" in request:
        return {"skip": True}
    fit = WLS(request["y"], request["x"], weights=request["weights"] or 1.0).fit()
    alpha = 1 - request["level"]
    new = fit.get_prediction(np.array(request["new_x"]), weights=1.0)
    found = {
        "n": fit.nobs,
        "df_residual": fit.df_resid,
        "coefficients": fit.params,
        "std_errors": fit.bse,
        "t_values": fit.tvalues,
        "p_values": fit.pvalues,
        "sigma": np.sqrt(fit.scale),
        "r_squared": fit.rsquared,
        "adj_r_squared": fit.rsquared_adj,
        "f_statistic": fit.fvalue,
        "f_p_value": fit.f_pvalue,
        "log_likelihood": fit.llf,
        "aic": fit.aic,
        "bic": fit.bic,
        "fitted": fit.fittedvalues,
        "residuals": fit.resid,
        "predicted": new.predicted_mean,
        "se_fit": new.se_mean,
    }
    found["coefficient_lower"], found["coefficient_upper"] = fit.conf_int(alpha).T
    found["mean_lower"], found["mean_upper"] = new.conf_int(alpha=alpha).T
    found["prediction_lower"], found["prediction_upper"] = new.conf_int(obs=True, alpha=alpha).T
    return {key: np.asarray(value).tolist() for key, value in found.items()}


for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps({"id": request["id"], **answer(request)}), flush=True)
