"""pyfixest's feols, for `slr conform -- python pyfixest_feols.py`."""

import pandas as pd
from protocol import SKIP, has_intercept, serve
from pyfixest import feols, ssc


def answer(x, y, weights, request):
    if weights and 0 in weights:  # it takes only positive weights
        return SKIP
    ones = int(has_intercept(x))
    columns = {f"x{j}": x[:, j] for j in range(ones, x.shape[1])}
    data = pd.DataFrame({"y": y, "w": weights, "cluster": request["cluster"], **columns})
    formula = " + ".join([f"y ~ {ones}", *columns])
    options = {"vcov": "iid", "weights": weights and "w"}
    fit = feols(formula, data, **options)
    plain = feols(formula, data, ssc=ssc(k_adj=False), **options)  # no n/(n − p) on top of HC2
    names = ["Intercept"] * ones + list(columns)  # a column that it drops comes back as NaN
    found = {"coefficients": fit.coef(), "std_errors": fit.se(), "p_values": fit.pvalue()}
    kinds = {
        "hc0": (plain, "HC1"),
        "hc1": (fit, "HC1"),
        "hc2": (plain, "HC2"),
        "hc3": (plain, "HC3"),
    }
    if request["cluster"]:
        kinds["cluster"] = fit, {"CRV1": "cluster"}
    for name, (model, kind) in kinds.items():
        found[f"{name}_std_errors"] = model.vcov(kind).se().copy()
    return {key: values.reindex(names) for key, values in found.items()}


serve(answer)
