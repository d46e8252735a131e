# Writes R's answers for the ARIMA tests. From the repository's root:
#     Rscript scripts/make_arima_fixtures.R
library(jsonlite)

save_cases <- function(cases, name) {
  lines <- vapply(cases, toJSON, "", auto_unbox = TRUE, digits = NA, na = "null")
  writeLines(c("[", paste(lines, collapse = ",\n"), "]"), file.path("fixtures", name))
}

# Real series. The trend is centred and the tolerance tight, so that R's numbers can be trusted.
# R gives the first d values a variance of kappa, where the exact likelihood has infinity.
real_case <- function(name, order, trend = FALSE, mean = TRUE, gaps = integer(0)) {
  data <- read.csv(file.path("fixtures", "data", paste0(name, ".csv")))
  y <- replace(data$value, gaps + 1, NA)
  t <- (seq_len(length(y) + 5) - 50) / 10
  x <- if (trend) cbind(t = t[seq_along(y)])
  fit_with <- function(...) arima(y, order, xreg = x, include.mean = mean, method = "ML",
                                  kappa = 1e9, SSinit = "Rossignol2011", ...)
  fit <- fit_with(optim.control = list(reltol = 1e-14, maxit = 2000))
  # arima() takes its Hessian in transformed coefficients, which costs the fourth digit.
  cost <- function(b) -fit_with(fixed = b, transform.pars = FALSE)$loglik
  steps <- sqrt(diag(vcov(fit))) * if (order[2] > 0) 0.03 else 0.002  # above kappa's rounding
  fit$var.coef <- solve(optimHess(coef(fit), cost, control = list(ndeps = steps)))
  fit$call$xreg <- x
  ahead <- predict(fit, n.ahead = 5, newxreg = if (trend) tail(t, 5))
  printed <- capture.output(print(fit))
  list(
    data = name, order = order, gaps = I(gaps),
    formula = paste("value ~", as.integer(mean), if (trend) "+ t" else ""),
    terms = I(names(coef(fit))), coefficients = I(unname(coef(fit))),
    std_errors = I(unname(sqrt(diag(vcov(fit))))), sigma = sqrt(fit$sigma2), n = nobs(fit),
    log_likelihood = fit$loglik, aic = AIC(fit), bic = BIC(fit),
    residuals = signif(c(residuals(fit)), 8), predicted = c(ahead$pred), se_fit = c(ahead$se),
    printed = paste(printed[-seq_len(grep("^Coefficients", printed) - 1)], collapse = "\n")
  )
}

save_cases(list(
  real_case("lh", c(1, 0, 0)),
  real_case("lh", c(3, 0, 0)),
  real_case("lh", c(1, 0, 1)),
  real_case("lh", c(0, 0, 2)),
  real_case("lh", c(1, 0, 0), mean = FALSE),
  real_case("LakeHuron", c(2, 0, 0), trend = TRUE),
  real_case("LakeHuron", c(1, 0, 1), trend = TRUE, gaps = c(0, 1, 40:49, 96, 97)),
  real_case("LakeHuron", c(2, 2, 0), gaps = c(1, 2, 4, 50, 97)),
  real_case("Nile", c(0, 1, 1)),
  real_case("Nile", c(1, 1, 1), trend = TRUE, gaps = c(0, 2, 30:33, 99)),
  real_case("presidents", c(1, 0, 0)),
  real_case("presidents", c(3, 0, 0)),
  real_case("presidents", c(0, 1, 1))
), "arima.json")

# A quadratic trend, which slr must match from raw calendar years. R is given centuries from 1920.
years_case <- function(name, order) {
  data <- read.csv(file.path("fixtures", "data", paste0(name, ".csv")))
  t <- (data$time - 1920) / 100
  fit_with <- function(...) arima(data$value, order, xreg = cbind(t, t^2), method = "ML", ...)
  fit <- fit_with(optim.control = list(reltol = 1e-14, maxit = 2000))
  cost <- function(b) -fit_with(fixed = b, transform.pars = FALSE)$loglik
  hessian <- optimHess(coef(fit), cost, control = list(ndeps = 0.002 * sqrt(diag(vcov(fit)))))
  list(data = name, order = order, coefficients = unname(coef(fit)),
       std_errors = unname(sqrt(diag(solve(hessian)))), log_likelihood = fit$loglik)
}

save_cases(list(years_case("LakeHuron", c(2, 0, 0)), years_case("Nile", c(1, 0, 1))),
           "arima-years.json")

# Simulated series, many of them short or fitted with more terms than made them. R's search stops
# where it may, so what is kept is the higher of its two methods' likelihoods, and where that was.
from_partials <- function(r) Reduce(function(phi, k) c(phi - k * rev(phi), k), r, numeric(0))

simulated_case <- function(i) {
  orders <- list(c(1, 0), c(0, 1), c(1, 1), c(2, 0), c(0, 2), c(1, 1), c(2, 1), c(1, 2), c(2, 2),
                 c(1, 0), c(0, 1), c(1, 1), c(3, 0))
  terms <- orders[[i %% length(orders) + 1]]
  d <- as.integer(i %% 5 == 0)
  n <- sample(c(30, 50, 80, 120), 1)
  truth <- lapply(pmax(terms - rbinom(1, 1, 0.3), 0), function(k) from_partials(runif(k, -0.95, 0.95)))
  u <- c(arima.sim(list(ar = truth[[1]], ma = -truth[[2]]), n))
  x <- if (i %% 2 == 0) round(rnorm(n), 1)
  y <- round((if (d) cumsum(u) else u) + (if (is.null(x)) 0 else 2 * x), 2)
  if (i %% 7 == 0) y[sample(n, n %/% 6)] <- NA
  order <- c(terms[1], d, terms[2])
  fits <- lapply(c("CSS-ML", "ML"), function(method) tryCatch(
    suppressWarnings(arima(y, order, xreg = x, method = method, kappa = 1e9)),
    error = function(e) list(loglik = -Inf)
  ))
  # R leaves out of its likelihood any value whose prediction variance is over 1e4 times sigma^2,
  # which is meant for differencing but also happens near a unit root. Such a fit is no yardstick.
  whole <- function(fit) is.finite(fit$loglik) &&
    abs(makeARIMA(fit$model$phi, fit$model$theta, numeric(0))$Pn[1, 1]) < 1e4
  fits <- Filter(whole, fits)
  if (!length(fits)) return(simulated_case(i))
  fit <- fits[[which.max(sapply(fits, `[[`, "loglik"))]]
  list(order = order, data = c(list(y = y), if (!is.null(x)) list(x = x)),
       coefficients = I(unname(fit$coef)), log_likelihood = fit$loglik)
}

set.seed(1979)
save_cases(lapply(1:200, simulated_case), "arima-simulated.json")

# A short series whose highest maximum is a narrow bump in the spectrum, which R happens upon.
y <- c(-0.26, -1.76, 4.28, 4.89, 0.99, -0.12, -0.6, -1.86, 3.02, 0.04, 2.91, 0.23, 0.16, -0.49,
       0.24, 0.84, 0.84, -2.98, -3.18, 2.19, -1.62, -3.99, 3.59, 0.8, -3.13, 3.72, 3.36,
       2.94, 3.06, -1.37, 0.63, -0.32, 2.28, 0.38, -0.07, -0.48, 1.09, -1.74, -1.5, -2.45)
x <- c(-0.3, -0.9, 2.2, 2, 0.7, 0.6, 0.7, -1.6, 0.5, -0.2, 1.4, -0.1, 0.1, -0.9, 0.6, 0.5, 0.7,
       -1.2, -1.1, 1.1, -0.4, -1.9, 0.9, 0.2, -2.1, 1.7, 1.3, 1, 0.7, -0.1, 0.1, -0.9,
       0.9, 0.7, 0.6, -0.2, 0.2, -1.2, -0.7, -0.4)
fits <- lapply(c("CSS-ML", "ML"), function(m) suppressWarnings(arima(y, c(2, 0, 2), xreg = x, method = m)))
save_cases(list(list(order = c(2, 0, 2), data = list(y = y, x = x),
                     log_likelihood = max(sapply(fits, `[[`, "loglik")))), "arima-bump.json")

# Series with gaps. The first two have a lower maximum on the MA boundary, which R avoids.
best_fit <- function(data, order) {
  fit_with <- function(m) suppressWarnings(arima(data$y, order, xreg = data$x, method = m, kappa = 1e9))
  fits <- lapply(c("CSS-ML", "ML"), fit_with)
  fit <- fits[[which.max(sapply(fits, `[[`, "loglik"))]]
  list(order = order, data = data, coefficients = unname(fit$coef), log_likelihood = fit$loglik)
}

gap_case <- function(pattern, order) {
  n <- 60
  model <- list(ar = from_partials(runif(order[1], -0.8, 0.8)),
                ma = -from_partials(runif(order[3], -0.95, 0.95)))
  u <- c(arima.sim(model, n))
  x <- round(rnorm(n), 1)
  y <- round((if (order[2]) cumsum(u) else u) + 2 * x, 2)
  gaps <- switch(pattern, few = sample(n, 6), many = sample(n, 24), block = 21:35,
                 weekends = which(seq_len(n) %% 7 < 2))
  best_fit(list(y = replace(y, gaps, NA), x = x), order)
}

set.seed(1980)
two_maxima <- fromJSON(file.path("fixtures", "ma2-with-gaps.json"), simplifyDataFrame = FALSE)
orders <- list(c(0, 0, 2), c(0, 1, 2), c(0, 0, 3), c(1, 0, 2), c(1, 1, 1), c(2, 0, 1))
save_cases(c(
  lapply(two_maxima, best_fit, c(0, 0, 2)),
  Map(gap_case, rep(c("few", "many", "block", "weekends"), each = 6), orders, USE.NAMES = FALSE)
), "arima-gaps.json")
