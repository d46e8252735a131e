"""Linear models on any data: a second reading of least_squares.py.

That chapter forms X′X, which loses digits, and it has no weights, gaps or dependent columns. Here
the columns are made orthogonal instead, and every statistic is read off that one solution.

    solver.py           the method; rank.py, rounding_error.py and originals.py judge its edges
    model.py, lm.py     what every fit has; and lm, with s, R², F and the likelihood
    inference.py        tests and intervals for coefficients
    prediction.py       and for new rows
    anova.py            what each term, or each model, adds
    diagnostics.py      leverage, and what one point can do
    assumptions.py      overlapping predictors, unequal scatter, the ladder of powers
    robust.py           standard errors for unequal scatter, and for clusters
    slopes.py           the slope at a point, where no single slope exists

Three helpers recur, and none is statistics. `like(a, 2)` is 2 in the same kind of number as a, so
that the oracle can run this code on 60 digits. `plain` unwraps a numpy number. And `@quietly` lets
0/0 be NaN, "not a number", which is the one value with b != b. `nan_like(a)` writes one.
"""
