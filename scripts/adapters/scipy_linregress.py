"""scipy's linregress, for `slr conform -- python scripts/adapters/scipy_linregress.py`."""

import json
import sys

from scipy.stats import linregress


def answer(request):
    first, *others = zip(*request["x"])
    if "order" in request or request["weights"] or len(others) != 1 or set(first) != {1}:
        return {"skip": True}
    fit = linregress(others[0], request["y"])
    return {
        "coefficients": [fit.intercept, fit.slope],
        "std_errors": [fit.intercept_stderr, fit.stderr],
        "r_squared": fit.rvalue**2,
        "f_p_value": fit.pvalue,  # with one predictor, the slope's t test is the F test
    }


for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps({"id": request["id"], **answer(request)}), flush=True)
