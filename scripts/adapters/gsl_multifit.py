"""GSL's gsl_multifit_wlinear, for `slr conform -- python gsl_multifit.py`."""

import ctypes
import ctypes.util
from ctypes import byref, c_double, c_size_t, c_void_p

import numpy as np
from protocol import serve

gsl = ctypes.CDLL(ctypes.util.find_library("gsl"))
gsl.gsl_set_error_handler_off()
gsl.gsl_multifit_linear_alloc.restype = c_void_p


def view(array):
    """A gsl_vector or gsl_matrix: its sizes, a stride, the data, and no block of its own."""
    stride = array.strides[0] // array.itemsize
    words = [*array.shape, stride, array.ctypes.data, 0, 0]
    return (c_size_t * len(words))(*words)


def answer(x, y, weights, request):
    n, p = x.shape
    if n < p:
        return {"error": "GSL needs as many rows as columns"}
    w, b, covariance = np.array(weights or np.ones(n)), np.zeros(p), np.zeros((p, p))
    work = c_void_p(gsl.gsl_multifit_linear_alloc(c_size_t(n), c_size_t(p)))
    status = gsl.gsl_multifit_wlinear(*map(view, (x, w, y, b, covariance)), byref(c_double()), work)
    gsl.gsl_multifit_linear_free(work)
    return {"error": f"GSL error {status}"} if status else {"coefficients": b}


serve(answer)
