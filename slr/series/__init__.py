"""Regression on a time series of any length. Read the chapter arma.py first.

The chapter takes n³ steps a trial, searches from one start, and has no gaps, differences or
forecasts. Here a banded matrix gives the same likelihood in about n steps, from many starts.

Read timeline.py (when is each row?), autocorrelation.py (are the errors independent?), levinson.py,
likelihood.py, search.py (the call to scipy.optimize) and then arima.py, which joins them. The other
files serve these.
"""
