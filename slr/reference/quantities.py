"""The quantities that a program or a student can be asked for, and their groups."""


def for_coefficients(aspect: str, vector: str, words: str) -> dict[str, str]:
    scalars = {f"{name}_{aspect}": f"the {name}'s {words}" for name in ("slope", "intercept")}
    return scalars | {vector: f"each coefficient's {words}"}


# In the order of the calculation: each may depend on those above it, and on none below.
QUANTITIES = {
    "n": "the number of observations",
    "df_residual": "the residual degrees of freedom",
    "sxx": "Sxx, the sum of squares of x about its mean",
    "sxy": "Sxy, the sum of products of x and y about their means",
    "sst": "the total sum of squares Σ(y − ȳ)²",
    "correlation": "the correlation r",
    "slope": "the slope",
    "intercept": "the intercept",
    "coefficients": "the coefficients",
    "fitted": "the fitted values",
    "residuals": "the residuals",
    "sse": "the residual sum of squares Σ(y − ŷ)²",
    "ssr": "the regression sum of squares Σ(ŷ − ȳ)²",
    "mse": "the mean squared error SSE/(n − p)",
    "sigma": "the residual standard deviation s",
    "rmse": "the root mean squared error √(SSE/n)",
    **for_coefficients("se", "std_errors", "standard error"),
    "r_squared": "R²",
    "adj_r_squared": "the adjusted R²",
    **for_coefficients("t", "t_values", "t statistic"),
    **for_coefficients("p", "p_values", "p-value"),
    "f_statistic": "the F statistic",
    "f_p_value": "the F test's p-value",
    **for_coefficients("lower", "coefficient_lower", "lower confidence limit"),
    **for_coefficients("upper", "coefficient_upper", "upper confidence limit"),
    "predicted": "the predicted value",
    "se_fit": "the standard error of the mean response",
    "mean_lower": "the lower limit for the mean response",
    "mean_upper": "the upper limit for the mean response",
    "prediction_lower": "the lower prediction limit",
    "prediction_upper": "the upper prediction limit",
    "anova_df": "the degrees of freedom in the ANOVA table",
    "anova_sum_sq": "the sums of squares in the ANOVA table",
    "log_likelihood": "the log-likelihood",
    "aic": "AIC",
    "bic": "BIC",
    "leverage": "the leverages",
    "rstandard": "the standardised residuals",
    "rstudent": "the studentised residuals",
    "cooks_distance": "Cook's distances",
}
VECTORS = {"": "coefficients", "_se": "std_errors", "_t": "t_values", "_p": "p_values"}
VECTORS |= {"_lower": "coefficient_lower", "_upper": "coefficient_upper"}
P_VALUES = "slope_p", "intercept_p", "p_values", "f_p_value"

# The report has all but the slope's and the intercept's, which are parts of its vectors.
# It adds the robust standard errors, which no student is asked for.
ROBUST = tuple(f"{kind}_std_errors" for kind in ("hc0", "hc1", "hc2", "hc3", "cluster"))
PER_COEFFICIENT = (*VECTORS.values(), *ROBUST)
PER_ROW = "fitted", "residuals", "leverage", "rstandard", "rstudent", "cooks_distance"
PER_NEW_ROW = tuple(name for name in QUANTITIES if name.startswith(("predict", "se_fit", "mean_")))
OF_ONE_PREDICTOR = "sxx", "sxy", "correlation"
ESTIMATES = "coefficients", "fitted", "residuals", "predicted"  # any one pins down the fit
OVERALL = "sigma", "r_squared", "adj_r_squared", "f_statistic", "f_p_value"
LIKELIHOOD = "log_likelihood", "aic", "bic"
COUNTS = "n", "df_residual", "anova_df"
NUMBERS = (*PER_COEFFICIENT, *OVERALL, *LIKELIHOOD, *COUNTS, "anova_sum_sq", *PER_ROW, *PER_NEW_ROW)
LABELS = "id", "format", "formula", "terms", "anova_terms"
