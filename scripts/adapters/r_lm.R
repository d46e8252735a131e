# R's lm and arima, for `slr conform -- Rscript scripts/adapters/r_lm.R`. Needs jsonlite.

limits <- function(name, ends) {
  setNames(list(ends[, 1], ends[, 2]), paste0(name, c("_lower", "_upper")))
}

linear <- function(request, data, newdata) {
  fit <- lm(as.formula(request$formula), data, weights = request$weights)
  s <- summary(fit)
  f <- s$fstatistic
  new <- function(...) predict(fit, newdata, level = request$level, ...)
  c(
    list(
      n = nobs(fit), df_residual = fit$df.residual, coefficients = coef(fit),
      std_errors = coef(s)[, 2], t_values = coef(s)[, 3], p_values = coef(s)[, 4],
      sigma = s$sigma, r_squared = s$r.squared, adj_r_squared = s$adj.r.squared,
      f_statistic = f[1], f_p_value = if (length(f)) pf(f[1], f[2], f[3], lower.tail = FALSE),
      log_likelihood = c(logLik(fit)), aic = AIC(fit), bic = BIC(fit),
      anova_df = anova(fit)$Df, anova_sum_sq = anova(fit)$`Sum Sq`,
      fitted = fitted(fit), residuals = resid(fit), leverage = hatvalues(fit),
      rstandard = rstandard(fit), rstudent = rstudent(fit), cooks_distance = cooks.distance(fit),
      predicted = new(), se_fit = new(se.fit = TRUE)$se.fit
    ),
    limits("coefficient", confint(fit, level = request$level)),
    limits("mean", new(interval = "confidence")[, -1, drop = FALSE]),
    limits("prediction", new(interval = "prediction", weights = 1)[, -1, drop = FALSE])
  )
}

with_arma_errors <- function(request, data, newdata) {
  names <- all.vars(as.formula(request$formula))
  regressors <- function(rows) if (length(names) > 1) as.matrix(rows[names[-1]])
  xreg <- regressors(data)
  fit <- arima(data[[names[1]]], request$order, xreg = xreg, method = "ML")
  ahead <- predict(fit, nrow(newdata), regressors(newdata))
  margin <- qnorm((1 + request$level) / 2) * c(ahead$se)
  list(
    coefficients = coef(fit), std_errors = sqrt(diag(fit$var.coef)), sigma = sqrt(fit$sigma2),
    log_likelihood = fit$loglik, aic = fit$aic, predicted = c(ahead$pred),
    prediction_lower = c(ahead$pred) - margin, prediction_upper = c(ahead$pred) + margin
  )
}

input <- file("stdin", "r")
while (length(line <- readLines(input, n = 1))) {
  request <- jsonlite::fromJSON(line)
  model <- if (is.null(request$order)) linear else with_arma_errors
  answer <- tryCatch(
    suppressWarnings(model(request, data.frame(request$data), data.frame(request$newdata))),
    error = function(problem) list(error = conditionMessage(problem))
  )
  answer$id <- request$id
  cat(jsonlite::toJSON(answer, auto_unbox = TRUE, digits = I(17), na = "null", null = "null"), "\n")
  flush(stdout())
}
