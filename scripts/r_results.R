# What R says about one linear model, in the report's keys. Shared by the fixtures and the random
# comparison with a live R.

options(width = 80, useFancyQuotes = FALSE, warn = -1)
invisible(Sys.setlocale("LC_COLLATE", "en_US.UTF-8"))
if (capabilities("ICU")) icuSetCollate(locale = "en_US")

printed <- function(x) paste0(paste(capture.output(print(x)), collapse = "\n"), "\n")
many <- function(x) I(unname(x))  # stays a JSON array even with one element
to_json <- function(x) {
  jsonlite::toJSON(x, digits = I(17), auto_unbox = TRUE, na = "null", null = "null", dataframe = "columns")
}

fit_model <- function(model, data) {
  call <- quote(lm(formula, data))
  call[[2]] <- as.formula(model$formula)
  if (!is.null(model$weights)) call$weights <- as.name(model$weights)
  if (!is.null(model$subset)) call$subset <- str2lang(model$subset)
  eval(call)
}

describe <- function(fit, newdata = NULL) {
  s <- summary(fit)
  column <- function(j) many(replace(coef(fit), !is.na(coef(fit)), s$coefficients[, j]))
  counts <- if (is.null(weights(fit))) TRUE else weights(fit) > 0
  table <- anova(fit)
  f <- s$fstatistic
  report <- list(
    n = nobs(fit), df_residual = fit$df.residual, sigma = s$sigma, r_squared = s$r.squared,
    adj_r_squared = s$adj.r.squared, f_statistic = if (is.null(f)) NA else f[[1]],
    f_p_value = if (is.null(f)) NA else pf(f[[1]], f[[2]], f[[3]], lower.tail = FALSE),
    log_likelihood = c(logLik(fit)), aic = AIC(fit), bic = BIC(fit),
    terms = many(names(coef(fit))), coefficients = column(1), std_errors = column(2),
    t_values = column(3), p_values = column(4),
    # confint() goes by name, so a repeated name would get its twin's interval.
    coefficient_lower = many(coef(fit) + qt(0.025, fit$df.residual) * c(column(2))),
    coefficient_upper = many(coef(fit) + qt(0.975, fit$df.residual) * c(column(2))),
    anova_terms = many(rownames(table)), anova_df = many(table$Df), anova_sum_sq = many(table$`Sum Sq`),
    fitted = many(fitted(fit)[counts]), residuals = many(residuals(fit)[counts]),
    leverage = many(hatvalues(fit)), rstandard = many(rstandard(fit)), rstudent = many(rstudent(fit)),
    cooks_distance = many(cooks.distance(fit))
  )
  text <- list(fit = printed(fit), summary = printed(s), anova = printed(table),
               confint = printed(confint(fit)), coef = printed(coef(fit)))
  if (length(coef(fit)) <= 6) text$vcov <- printed(vcov(fit))
  if (!is.null(newdata)) {
    rownames(newdata) <- NULL
    mean <- predict(fit, newdata, interval = "confidence", se.fit = TRUE)
    new <- predict(fit, newdata, interval = "prediction")
    report <- c(report, lapply(list(
      predicted = new[, 1], se_fit = mean$se.fit, mean_lower = mean$fit[, 2], mean_upper = mean$fit[, 3],
      prediction_lower = new[, 2], prediction_upper = new[, 3]), many))
    text$prediction <- printed(new)
  }
  list(report = report, text = text)
}
