"""What R and statsmodels call things, and the call that gives each of them here.

A near spelling is never offered: `pt` is nearly `qt`, and `dfbeta` nearly `dfbetas`, but each is
another function. Every hint says what its call gives, so a name with two meanings has two rows.
Nor is a call offered in place of one whose arguments it would lose.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from .spelling import squeezed

OTHERWISE = "dir() lists what it has. Functions give the rest, as in slr.summary(fit)"

# Each is spelled like one of slr's functions but gives other numbers, so only itself matches it.
LOOKALIKES = "Anova", "Arima", "BoxCox", "boxcox"


class Hint(NamedTuple):
    spellings: str  # letter case and punctuation make no difference, but for LOOKALIKES
    gives: str
    call: str
    only: str = ""  # "lm" or "arima", where just that kind of fit has it


# fmt: off
HINTS = [Hint(*row) for row in (
    ("ols linregress LinearRegression regress", "a linear model with an intercept",
     'slr.lm("y ~ x", data)'),
    ("wls", "weighted least squares with an intercept", 'slr.lm("y ~ x", data, weights=w)'),
    ("update", "a changed model, fitted afresh", 'slr.lm("y ~ x + z", data)', "lm"),
    ("update", "a model with ARIMA errors, fitted afresh",
     'slr.arima("y ~ x + z", data, order=(1, 0, 0))', "arima"),
    ("SARIMAX", "ARIMA errors with no season and, as in SARIMAX, no intercept",
     'slr.arima("y ~ 0 + x", data, order=(1, 0, 0))', "arima"),
    ("Arima", "Arima's coefficients, with the smaller σ² and narrower forecasts of R's arima",
     'slr.arima("y ~ x", data, order=(1, 0, 0))', "arima"),
    ("read_table read_delim read_csv2", "a file's columns", "slr.read_csv(path)"),
    ("summary summary2", "the summary", "slr.summary(fit)"),
    ("fit", "the results of the model, which is fitted already", "slr.summary(fit)"),
    ("fit cov_type get_robustcov_results", "statsmodels' robust errors of a type",
     'slr.robust(fit, type="HC1")', "lm"),
    *((f"HC{k}_se", f"the HC{k} standard errors", f'slr.robust(fit, type="HC{k}").std_errors', "lm")
      for k in range(4)),
    *((f"cov_HC{k}", f"the HC{k} covariances", f'slr.vcov(slr.robust(fit, type="HC{k}"))', "lm")
      for k in range(4)),
    ("vcovHC hccm", "robust covariances", 'slr.vcov(slr.robust(fit, type="HC3"))', "lm"),
    ("sandwich", "the plain sandwich", 'slr.vcov(slr.robust(fit, type="HC0"))', "lm"),
    ("vcovCL cov_cluster", "covariances with clusters g",
     "slr.vcov(slr.robust(fit, cluster=g))", "lm"),
    ("coeftest", "the usual tests of the coefficients", "slr.summary(fit).coefficients"),
    ("coeftest robust", "tests with robust errors", 'slr.robust(fit, type="HC3")', "lm"),
    ("coeftest robust cov_type get_robustcov_results", "tests with errors clustered by g",
     "slr.robust(fit, cluster=g)", "lm"),
    ("lm_robust", "estimatr's tests without clusters", 'slr.robust(fit, type="HC2")', "lm"),
    ("formula", "the call that made the fit", "fit.call"),
    ("coef coefs coeff coeffs coefficients params", "all the coefficients", "slr.coef(fit)"),
    ("intercept", "the intercept", 'slr.coef(fit)["(Intercept)"]', "lm"),
    ("slope", "the coefficient of x", 'slr.coef(fit)["x"]'),
    ("bse se stderr std_error std_errors", "the coefficients' standard errors", "fit.std_errors"),
    ("tvalues t_value", "the t values", 'slr.summary(fit).coefficients["t value"]', "lm"),
    ("tvalues zvalues", "the z values", 'slr.summary(fit).coefficients["z value"]', "arima"),
    ("pvalues p_value", "the coefficients' p-values",
     'slr.summary(fit).coefficients["Pr(>|t|)"]', "lm"),
    ("pvalues p_value", "the coefficients' p-values",
     'slr.summary(fit).coefficients["Pr(>|z|)"]', "arima"),
    ("conf_int confint", "the coefficients' intervals", "slr.confint(fit, level=0.95)"),
    ("cov_params cov vcov var_coef", "the coefficients' covariances", "slr.vcov(fit)"),
    ("t_test", "a test of one coefficient", 'slr.t_test(fit, "x")'),
    ("rsquared r2 rsq r", "R²", "slr.summary(fit).r_squared", "lm"),  # as in s.r.squared
    ("rsquared_adj adj_r_squared adjusted_r_squared adj_r2 adj", "adjusted R²",
     "slr.summary(fit).adj_r_squared", "lm"),
    ("fvalue fstatistic", "the model's F", "slr.summary(fit).f_statistic", "lm"),
    ("f_pvalue p_value", "the p-value of F", "slr.summary(fit).f_p_value", "lm"),
    ("sigma rse", "the estimate of σ", "fit.sigma"),
    ("sigma2 mse_resid", "the estimate of σ²", "fit.sigma ** 2"),
    ("nobs n", "the number of observations", "fit.n"),
    ("df df_resid df_residual", "the residual degrees of freedom", "fit.df_residual", "lm"),
    ("deviance rss sse ssr", "the residual sum of squares",
     'slr.anova(fit)["Residuals", "Sum Sq"]', "lm"),
    ("ess ssr", "the explained sum of squares", 'slr.anova(fit)["Sum Sq"][:-1].sum()', "lm"),
    ("anova anova_lm", "the sequential (Type I) analysis of variance", "slr.anova(fit)", "lm"),
    ("Anova anova_lm drop1 dropterm", "Type II tests of the terms that no interaction contains",
     "slr.drop1(fit)", "lm"),
    ("Anova anova_lm", "the Type II tests of x and then x:z in y ~ x * z",
     'slr.anova(*(slr.lm(f, data) for f in ["y ~ z", "y ~ x + z", "y ~ x * z"]))', "lm"),
    ("step stepAIC", "the term that backward selection by AIC drops next, or '<none>'",
     'slr.drop1(fit).to_pandas()["AIC"].idxmin()', "lm"),
    ("regsubsets", "the two numeric columns of a pandas frame that best predict y",
     'min(itertools.combinations(frame.columns.drop("y"), 2), '
     'key=lambda xs: slr.lm("y ~ .", frame.dropna()[["y", *xs]]).sigma)', "lm"),
    ("logLik llf log_likelihood", "the log-likelihood", "slr.log_likelihood(fit)"),
    ("AIC", "AIC as R counts it", "slr.aic(fit)"),
    ("AIC", "AIC as statsmodels counts it, without σ", "slr.aic(fit) - 2", "lm"),
    ("BIC", "BIC as R counts it", "slr.bic(fit)"),
    ("BIC", "BIC as statsmodels counts it, without σ", "slr.bic(fit) - numpy.log(fit.n)", "lm"),
    ("resid residuals", "the residuals, not multiplied by any weights", "slr.residuals(fit)"),
    ("fitted fittedvalues", "the fitted values", "slr.fitted(fit)"),
    ("contrasts", "the columns that code each factor", "slr.model_matrix(fit)"),
    ("model_matrix", "the design matrix", "slr.model_matrix(fit)"),
    ("predict forecast", "predictions at new rows", "slr.predict(fit, new_rows)"),
    ("get_prediction", "predictions with intervals for the mean response",
     'slr.predict(fit, new_rows, interval="confidence")', "lm"),
    ("get_prediction get_forecast", "predictions with intervals for new responses",
     'slr.predict(fit, new_rows, interval="prediction")'),
    ("influence get_influence", "each row's influence", "slr.influence(fit)", "lm"),
    ("hatvalues leverage", "the leverages", 'slr.influence(fit)["leverage"]', "lm"),
    ("rstandard", "the standardised residuals", 'slr.influence(fit)["rstandard"]', "lm"),
    ("rstudent", "the studentised residuals", 'slr.influence(fit)["rstudent"]', "lm"),
    ("cooks_distance cooks", "Cook's distances", 'slr.influence(fit)["cooks_distance"]', "lm"),
    ("dffits", "DFFITS", 'slr.influence(fit)["dffits"]', "lm"),
    ("vif variance_inflation_factor", "variance inflation factors", "slr.vif(fit)", "lm"),
    ("bptest het_breuschpagan", "the Breusch–Pagan test", "slr.breusch_pagan(fit)", "lm"),
    ("dwtest", "the Durbin–Watson test, one-sided as in R",
     'slr.durbin_watson(fit, alternative="greater")', "lm"),
    ("Box_test acorr_ljungbox", "the Ljung–Box test of a series x (not Box–Pierce)",
     "slr.ljung_box(x, lags=10)"),
    ("boxcox box_cox", "the Box–Cox profile of a model, as in MASS", "slr.box_cox(fit)", "lm"),
    ("boxcox BoxCox", "y transformed by the Box–Cox power 0.5", "scipy.special.boxcox(y, 0.5)"),
    ("shapiro shapiro_test", "the Shapiro–Wilk test", "scipy.stats.shapiro(x)"),
    ("plot", "R's diagnostic plots", "slr.plots.diagnostics(fit, which=(1, 2, 3, 5))", "lm"),
    ("plot abline", "the data with the fitted line", "slr.plots.fitted_line(fit)", "lm"),
    ("plot plot_diagnostics tsdiag checkresiduals", "plots of a series' residuals",
     "slr.plots.check_residuals(fit)", "arima"),
    ("qqnorm qqplot qq", "a normal Q–Q plot", "slr.plots.qq(x)"),
    ("termplot", "each term's partial residuals", "slr.plots.terms(fit)", "lm"),
    ("boot", "the bootstrap of a fit", "slr.bootstrap(fit, reps=1000)", "lm"),
    ("qt", "a quantile of t", "scipy.stats.t.ppf(p, df)"),
    ("pt", "the lower tail of t", "scipy.stats.t.cdf(q, df)"),
    ("qf", "a quantile of F", "scipy.stats.f.ppf(p, df1, df2)"),
    ("pf", "the lower tail of F", "scipy.stats.f.cdf(q, df1, df2)"),
    ("qnorm", "a normal quantile", "scipy.stats.norm.ppf(p)"),
    ("pnorm", "the lower tail of the normal", "scipy.stats.norm.cdf(q)"),
    ("set_seed rnorm", "R's normal numbers after set.seed(1)", "slr.RRandom(1).rnorm(10)"),
    ("cor corr correlation r", "the correlation of two columns", "numpy.corrcoef(x, y)[0, 1]"),
    ("cor_test", "the test of a correlation", "scipy.stats.pearsonr(x, y)"),
    ("sd", "a column's standard deviation", "numpy.std(x, ddof=1)"),
    ("var", "a column's variance", "numpy.var(x, ddof=1)"),
    ("cov", "the covariance of two columns", "numpy.cov(x, y)[0, 1]"),
    ("lag shift", "x from k rows earlier, in rows that are in time order",
     "pandas.Series(x).shift(k)"),
    ("diff", "the change in x since k rows earlier, in rows that are in time order",
     "pandas.Series(x).diff(k)"),
    ("cut", "x sorted into intervals, where breaks is their ends or their number",
     "pandas.cut(x, breaks)"),
    ("which_max", "the position of the largest value, from 0", "numpy.nanargmax(x)"),
    ("data_frame tibble", "a table of data", '{"x": x, "y": y}'),
    ("mean", "a column's mean", "numpy.mean(x)"),
)]
# fmt: on

# The same for the functions of a formula, where {0} and {1} stand for the arguments.
IN_FORMULAS = {
    "C": "factor({0})",
    "ln": "log({0})",
    "center": "scale({0}, scale = FALSE)",
    "ceil": "ceiling({0})",
    "square": "I(({0})^2)",
    "power": "I(({0})^({1}))",
    "maximum": "pmax({0}, {1})",
    "minimum": "pmin({0}, {1})",
    "where": "ifelse({0}, {1}, {2})",
    **{name: name + "({0})" for name in ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs")},
    **{name: name + "({0})" for name in ("sin", "cos", "floor", "mean", "median", "min", "max")},
}
# Where no rewriting is sure to give the same columns.
EXPLAINED = {
    "C": "slr has only treatment coding, which compares each level with a baseline. "
    "relevel(g, ref = 'b') chooses the baseline. For any other coding, add its columns to the data",
    "Q": "Write `the name` in backticks",
    "i": "For a factor, write factor(g). For arithmetic, write I(x^2)",
    "LOG": "Write log10(x) for a spreadsheet's LOG, or log(x) for the natural logarithm",
}
# Steps that are taken before the fit, or between fits. The table above says how.
NEW_COLUMNS = "lag", "shift", "diff", "cut"
SELECTION = "step", "stepAIC", "regsubsets"


@lru_cache(maxsize=1024)
def bare(name: str) -> str:
    return f"exactly {name}" if name in LOOKALIKES else squeezed(name)


def respelled(name: str, known: Iterable[str]) -> list[str]:
    """The known names that differ from this one only in letter case and punctuation."""
    return [other for other in known if bare(other) == bare(name)]


def advice(name: str, kind: str = "") -> str:
    """What the table says about a name, to the owner of this kind of fit. It may say nothing.

    >>> advice("hatvalues")
    'For the leverages, use slr.influence(fit)["leverage"]'
    """
    if name.startswith("_"):  # Python and notebooks try such names to learn what an object can do
        return ""
    found = [hint for hint in HINTS if respelled(name, hint.spellings.split())]
    suited = [hint for hint in found if not kind or hint.only in ("", kind)]
    if found and not suited:
        return f"Only a fit from slr.{found[0].only} has {found[0].gives}."
    return "\n".join(f"For {hint.gives}, use {hint.call}" for hint in suited)


def no_attribute(owner: str, name: str, hint: str) -> AttributeError:
    # Given a name and no object, Python does not add a near spelling of its own.
    return AttributeError(f"{owner} has no attribute {name!r}. {hint}", name=name)


def function_advice(name: str, arguments: list[str], known: Iterable[str]) -> str:
    """The end of a message about a function that formulas do not have.

    >>> function_advice("np.log", ["dose"], ["log"])
    'Write log(dose)'
    """
    module, _, rest = name.partition(".")
    template = IN_FORMULAS.get(rest if module in ("np", "numpy", "math") else name)
    if template and len(arguments) == template.count("{"):
        return "Write " + template.format(*arguments)
    if name in EXPLAINED:
        return EXPLAINED[name]
    last = name.rpartition(".")[2]  # so that pd.cut and x.shift are known too
    if respelled(last, NEW_COLUMNS):
        return f"Add it to the data as a column. {advice(last)}"
    if respelled(last, SELECTION):
        return f"A formula does not choose its own terms. {advice(last)}"
    if same := respelled(name, known):
        return f"Did you mean {same[0]!r}?"
    return f"Add it to the data as a column. Formulas have {', '.join(sorted(known))}"


class Hinted:
    """A fit or its summary, which answers an attribute that it lacks from the table."""

    made_by: ClassVar[str]  # "lm" or "arima"

    if not TYPE_CHECKING:  # or type checkers would let every misspelling pass

        def __getattr__(self, name: str) -> object:
            own = respelled(name, (known for known in dir(self) if not known.startswith("_")))
            hint = advice(name, self.made_by) or (f"Use .{own[0]}" if own else OTHERWISE)
            raise no_attribute(f"This {type(self).__name__}", name, hint)

        def __getitem__(self, name: object) -> object:  # R's fit$coefficients and fit[["sigma"]]
            is_own = name in dir(self) and not callable(getattr(self, name))
            hint = f"Use .{name}" if is_own else advice(str(name), self.made_by) or OTHERWISE
            raise TypeError(f"This {type(self).__name__} takes no [ ]. {hint}")

        __iter__ = None  # or Python would try to loop by way of [ ]
