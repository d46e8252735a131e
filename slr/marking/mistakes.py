"""The mistakes that students make, and what to tell them. slips.py says what each one does."""

# What was done. Why it is wrong. The right formula. p counts the intercept.
MISTAKES = {
    "mixed-ddof": "The slope's covariance and variance have different divisors. np.cov divides by "
    "n − 1 and np.var by n, so the two do not cancel. Use b₁ = Σ(x − x̄)(y − ȳ) / Σ(x − x̄)².",
    "wrong-t-df": "The t distribution has the wrong degrees of freedom. Each estimated "
    "coefficient, the intercept included, uses one up. Use n − p, which is n − 2 for a line.",
    "z-for-t": "The normal distribution (or 1.96, or 2) stands where t belongs. s only estimates "
    "σ, and t's heavier tails allow for that. Use t on n − p degrees of freedom, which is "
    "n − 2 for a line.",
    "flat-band": "The interval is ŷ ± t*·s. That ignores the uncertainty of the line itself, which "
    "grows away from x̄. Use ŷ ± t*·s·√(1 + 1/n + (x₀ − x̄)²/Sxx) for a new value, and leave out "
    "the first 1 for the mean.",
    "r-squared-swapped": "The observed and fitted values changed places in R². The total sum of "
    "squares is that of the observed y, so the order matters. Use R² = 1 − Σ(y − ŷ)² / Σ(y − ȳ)².",
    "variance-over-n": "The residual sum of squares was divided by n. The fit hugs its own data, "
    "so that underestimates σ². Use s² = RSS/(n − p), which is RSS/(n − 2) for a line.",
    "variance-over-n-minus-1": "The residual sum of squares was divided by n − 1. That allows for "
    "one estimate, a mean, but each coefficient uses up a degree of freedom. Use s² = RSS/(n − p), "
    "which is RSS/(n − 2) for a line, and the same n − p for t.",
    "intercept-se": "The intercept's standard error leaves out x̄², or does not square it. The "
    "intercept is the line's height at x = 0, and is less certain the farther that is from x̄. Use "
    "s·√(1/n + x̄²/Sxx).",
    "no-abs": "The p-value mishandles the sign of t. A two-sided test must ignore the sign, or it "
    "can give a probability above 1, and a one-sided test must keep it. Use p = 2·P(T > |t|) for "
    "two sides, P(T > t) for the alternative 'greater', and P(T < t) for 'less'.",
    "one-sided": "The p-value counts the wrong number of tails. In a two-sided test, an estimate "
    "as far away on the other side would be just as surprising, so use p = 2·P(T > |t|). Only a "
    "one-sided test counts one tail, on the side of its alternative.",
    "intervals-swapped": "The intervals for the mean and for a new value are confused. A new value "
    "has an error of its own, on top of the line's. Use ŷ ± t*·s·√(1 + 1/n + (x₀ − x̄)²/Sxx) for a "
    "new value, and leave out the first 1 for the mean.",
    "x-y-swapped": "x was regressed on y. That minimises horizontal misses, and gives a different "
    "line. Make y the response: b₁ = Sxy/Sxx.",
    "coefficients-swapped": "The slope and the intercept, or their standard errors, are in each "
    "other's place. The order varies: np.polyfit gives the slope first, R and statsmodels the "
    "intercept. In ŷ = b₀ + b₁x, b₀ is the intercept and b₁ the slope. Check which one "
    "you took, and return answers in the assignment's order.",
    "no-square-root": "A variance stands where a standard deviation belongs. It is in squared "
    "units, so it cannot be set against an estimate. Take the root: s = √(RSS/(n − p)), and "
    "SE(b₁) = √(s²/Sxx).",
    "r-for-r-squared": "The correlation, or the adjusted R², stands where R² belongs. Neither is "
    "the share of the variation that the model explains. Use R² = 1 − RSS/SST, which is r².",
    "wrong-level": "t* was taken at the wrong probability. The interval must leave half of "
    "1 − level in each tail. Use the quantile at (1 + level)/2, which is 0.975 for 95%.",
    "no-intercept": "The model has no intercept. That forces the line through the origin, and "
    "biases the slope. Add a column of ones (sm.add_constant), so that b₀ = ȳ − b₁x̄.",
    "variance-of-y": "The variance of y stands in place of s². It includes the variation that the "
    "model explains, and σ² is only the scatter around it. Use s² = Σ(y − ŷ)²/(n − p).",
    "density-for-tail": "The p-value uses the density at t. That is the height of the curve, and a "
    "probability is an area under it. Use p = 2·P(T > |t|), from sf, cdf or pt.",
    "log-base": "The logarithm has the wrong base. That rescales the variable, and the results "
    "with it. log is the natural logarithm, in R and numpy alike, and log10(x) = log(x)/log(10).",
    "wrong-null": "The test is of another null hypothesis than the one that was set. A model's "
    "summary tests each coefficient, and all the slopes together, against zero. Use "
    "t = (b − null value)/SE(b), and compare nested models by F = (drop in RSS / drop in df)/s².",
    "weights-ignored": "The model was fitted without its weights. That trusts every row equally, "
    "though some are more precise than others. Minimise Σw(y − ŷ)², with lm's weights or WLS.",
}
# Only `slr.check` looks for these. Many give a value that a right program also holds on its way,
# such as r, t or s. So they say much about an answer that was typed under its name, and little
# about a number found in a program.
HAND_MISTAKES = {
    "wrong-weights": "The weights were inverted, or their roots were used. A row counts for less "
    "the more it varies. Use w = 1/variance, and minimise Σw(y − ŷ)².",
    "reciprocal-slope": "This is 1 over the slope of x on y. That line minimises horizontal "
    "misses, so it is another line, and the two slopes multiply to R², not to 1. Use b₁ = Sxy/Sxx.",
    "ratio-inverted": "The ratio is upside down. A slope is in units of y for each unit of x, and "
    "t counts standard errors. Use b₁ = Sxy/Sxx, and t = b/SE(b).",
    "r-for-slope": "The correlation stands where the slope belongs. It has no units, and is the "
    "slope only if x and y have the same spread. Use b₁ = r·sd(y)/sd(x).",
    "wrong-units": "The change in x's units was left out, or made the wrong way. A smaller unit "
    "of x goes with a smaller change in y. Where x is multiplied by c, divide the slope by c.",
    "intercept-formula": "The intercept has the wrong sign for b₁x̄, or x̄ and ȳ in each other's "
    "place. The line passes through the two means, so ȳ = b₀ + b₁x̄. Use b₀ = ȳ − b₁x̄.",
    "group-coding": "The groups' coefficients are their means, or the wrong differences. The "
    "intercept is the first group's mean. For each other group, take its mean minus the first's.",
    "variance-over-n-minus-2": "The residual sum of squares was divided by n − 2. That is right "
    "only for a line, since each coefficient uses up a degree of freedom. Use s² = RSS/(n − p).",
    "s-left-out": "The standard errors leave out s. The predictors alone cannot say how noisy y "
    "is. Use the roots of the diagonal of s²(X′X)⁻¹, which for a line's slope is s/√Sxx.",
    "slope-se": "For the slope's standard error, s was divided by the wrong thing, or by nothing. "
    "Both more points and a wider spread of x steady the slope. Use s/√Sxx, with Sxx = Σ(x − x̄)².",
    "unexplained-share": "This is the share of the variation that the model leaves. R² is the "
    "share that it explains. Use R² = 1 − RSS/SST.",
    "percentage": "This is a percentage. R² is a share, from 0 to 1. Divide by 100.",
    "r-squared-df": "The degrees of freedom in R² are miscounted. RSS has n − p of them, and SST "
    "has n − 1. Use adjusted R² = 1 − (1 − R²)(n − 1)/(n − p), and for a line R² = F/(F + n − 2).",
    "f-formula": "F is t itself, or a ratio of plain sums of squares. It compares two variances, "
    "each a sum over its degrees of freedom. Use F = (SSR/(p − 1))/s², which for a line is t².",
    "no-t-star": "The interval reaches one standard error each way. That holds the truth in only "
    "about two samples of three. Use estimate ± t*·SE.",
    "limits-swapped": "The limits are in each other's place. t* is positive, though the quantile "
    "of the lower tail is not. Use lower = estimate − t*·SE, and upper = estimate + t*·SE.",
    "term-left-out": "The prediction leaves out a term. Every coefficient counts, those of dummies "
    "and interactions too. Multiply each by its column's value in the new row, and add them all.",
    "new-x-not-logged": "The new x went into the line as it stands. The line was fitted to log x. "
    "Use ŷ = b₀ + b₁·log x.",
    "log-undone": "This is in the units of y. The model's response is log y, and its predictions "
    "are checked on that scale. Give the value before you undo the log.",
}
# For a quantity to which the usual words would give the wrong formula.
REWORDED = {
    ("no-square-root", "rmse"): "The square root was left out. A mean square is in squared units, "
    "so it cannot be set against y. Use RMSE = √(RSS/n).",
    ("no-square-root", "mse"): "A standard deviation stands where a variance belongs. The mean "
    "squared error is in squared units, so take no root. Use MSE = RSS/(n − p).",
    ("variance-over-n-minus-1", "rmse"): "The residual sum of squares was divided by n − 1. The "
    "RMSE is the root of a plain mean, and not a sample's standard deviation. Use √(RSS/n).",
    ("r-for-r-squared", "correlation"): "R², or its positive root, stands where the correlation "
    "belongs. Neither says which way the line slopes. Use r = Sxy/√(Sxx·Syy).",
    ("mixed-ddof", "correlation"): "The covariance and the standard deviations have different "
    "divisors. np.cov divides by n − 1 and np.std by n, so they do not cancel. Use "
    "r = Sxy/√(Sxx·Syy).",
}
