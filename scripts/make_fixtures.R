# Regenerates fixtures/ from R 4.5 or later, with jsonlite, carData, car, lmtest and MASS.
# Run from the project's root:  Rscript scripts/make_fixtures.R

stopifnot(getRversion() >= "4.5")
source("scripts/export_data.R")
source("scripts/r_results.R")

read_data <- function(name) read.csv(file.path("fixtures", "data", paste0(name, ".csv")))
save_fixture <- function(name, cases) {
  lines <- paste(vapply(cases, to_json, ""), collapse = ",\n")
  text <- sprintf('{"r_version": "%s", "cases": [\n%s\n]}', getRversion(), lines)
  writeLines(text, file.path("fixtures", paste0(name, ".json")))
}
on <- function(data, ..., weights = NULL, subset = NULL) {
  lapply(c(...), function(f) list(data = data, formula = f, weights = weights, subset = subset))
}

# ---- Linear models ----
models <- c(
  on("cars", "dist ~ speed", "dist ~ 0 + speed", "dist ~ speed - 1", "dist ~ 1", "sqrt(dist) ~ speed",
     "log(dist) ~ log(speed)", "dist ~ poly(speed, 3)", "dist ~ poly(speed, 2, raw = TRUE)",
     "dist ~ speed + I(speed^2)", "dist ~ scale(speed)", "dist ~ I(speed > 15)", "dist ~ poly(speed, 1)"),
  on("mtcars", "mpg ~ .", "mpg ~ . - disp - hp", "log(mpg) ~ . - cyl", "mpg ~ wt * hp", "mpg ~ wt:hp + qsec",
     "mpg ~ (wt + hp + qsec)^2", "mpg ~ (wt + hp + qsec)^3 - wt:hp", "mpg ~ factor(cyl) * wt",
     "mpg ~ factor(cyl)/wt", "mpg ~ factor(cyl):wt", "mpg ~ 0 + factor(cyl):wt + factor(am)",
     "mpg ~ factor(cyl) * factor(gear)", "mpg ~ relevel(factor(cyl), ref = '8') + wt",
     "mpg ~ wt + offset(-0.03 * hp)", "mpg ~ 0 + wt + offset(qsec) + offset(drat)",
     "I(1/mpg) ~ log2(hp) + log10(disp) + log1p(carb)", "mpg ~ exp(-wt) + abs(qsec - 18) + sin(drat) + cos(drat)",
     "mpg ~ wt + I(2 * wt) + hp", "am ~ wt", "I(mpg > 20) ~ wt", "mpg ~ (am == 1) * wt",
     "mpg ~ poly(wt, 2) * factor(am)", "mpg ~ poly(hp, degree = 2, raw = T) + log(wt, 2)",
     "mpg ~ wt %in% factor(am)", "mpg ~ factor(gear, levels = c(5, 4, 3))", "scale(mpg) ~ scale(wt, scale = FALSE) + hp",
     "mpg ~ I(hp >= 100 & wt < 3.5) + I(cyl %in% c(4, 8)) + I(carb%%2)"),
  on("mtcars", "mpg ~ wt + hp", "mpg ~ 0 + wt", "mpg ~ factor(cyl) + offset(log(hp))", weights = "carb"),
  on("mtcars", "mpg ~ wt", weights = "am"),
  on("mtcars", "mpg ~ wt + factor(carb)", "mpg ~ poly(wt, 2)", subset = "cyl != 6 & hp < 260"),
  on("mtcars", "mpg ~ wt + hp", subset = "cyl == 6"),
  on("iris", "Sepal.Length ~ Species * Petal.Width", "Sepal.Length ~ 0 + Species", "`Petal.Length` ~ Species/Sepal.Width - 1"),
  on("iris", "Sepal.Width ~ Species + Sepal.Length", subset = "Species != 'setosa'"),
  on("airquality", "Ozone ~ Solar.R + Wind + Temp", "log(Ozone) ~ . - Solar.R", "Ozone ~ factor(Month) + sin(2 * pi * Day/31)"),
  on("airquality", "Wind ~ Temp", subset = "Ozone > 30"),
  on("warpbreaks", "breaks ~ wool * tension", "breaks ~ wool:tension", "breaks ~ 0 + wool:tension",
     "breaks ~ tension + wool:tension", "breaks ~ 0 + tension + wool"),
  on("npk", "log(yield) ~ factor(block) + factor(N) * factor(P) * factor(K)"),
  on("ToothGrowth", "len ~ supp * factor(dose)", "len ~ supp * log2(dose)"),
  on("PlantGrowth", "weight ~ group"), on("trees", "log(Volume) ~ log(Girth) + log(Height)", "Volume ~ I(Girth^2 * Height)"),
  on("women", "weight ~ poly(height, 4)"), on("swiss", "Fertility ~ ."), on("stackloss", "stack.loss ~ .^2"),
  on("LifeCycleSavings", "sr ~ ."), on("longley", "Employed ~ ."), on("anscombe", "y1 ~ x1", "y2 ~ x2", "y3 ~ x3"),
  on("Prestige", "prestige ~ education + log2(income) + type", "prestige ~ type * income"),
  on("Duncan", "prestige ~ income + education + type"), on("Davis", "weight ~ repwt * sex"),
  on("UN", "infantMortality ~ log(ppgdp)", "log(infantMortality) ~ log(ppgdp)", "fertility ~ region")
)
# R would learn these again from the new rows, so they are compared without predictions.
without_newdata <- on("cars", "dist ~ I((speed - mean(speed))/sd(speed))", "dist ~ I((speed - min(speed))/max(speed))")

save_fixture("linear", c(
  lapply(models, function(model) {
    data <- read_data(model$data)
    fit <- fit_model(model, data)
    used <- as.integer(names(fit$residuals))
    model$new_rows <- used[c(1, length(used) %/% 2, length(used))]
    c(model, describe(fit, data[model$new_rows, ]))
  }),
  lapply(without_newdata, function(model) c(model, describe(fit_model(model, read_data(model$data)))))
))

nested <- list(
  on("mtcars", "mpg ~ wt", "mpg ~ wt + hp", "mpg ~ wt * hp + qsec"),
  on("mtcars", "mpg ~ wt + hp", "mpg ~ wt"),
  on("mtcars", "mpg ~ cyl", "mpg ~ factor(cyl)", weights = "carb"),
  on("mtcars", "mpg ~ offset(-5 * wt)", "mpg ~ wt"),
  on("cars", "dist ~ speed", "dist ~ poly(speed, 3)"),
  on("warpbreaks", "breaks ~ 1", "breaks ~ wool", "breaks ~ wool * tension")
)
save_fixture("nested", lapply(nested, function(models) {
  table <- do.call(anova, lapply(models, fit_model, read_data(models[[1]]$data)))
  list(models = models, table = unname(as.matrix(table)), text = printed(table))
}))

save_fixture("drop1", lapply(c(
  on("mtcars", "mpg ~ wt + hp + qsec", "mpg ~ wt * hp + factor(cyl)", "mpg ~ (wt + hp + qsec)^3", "mpg ~ 1",
     "mpg ~ wt + wt:hp:qsec + hp:qsec", "mpg ~ poly(wt, 2) + hp + I(hp^2)", "mpg ~ wt + hp + offset(-qsec)",
     "mpg ~ wt + I(2 * wt) + hp", "mpg ~ cyl + factor(cyl) + wt", "mpg ~ factor(cyl) * factor(gear)",
     "mpg ~ 0 + wt", "mpg ~ 0 + factor(cyl) + factor(am) + wt", "mpg ~ factor(cyl)/wt"),
  on("mtcars", "mpg ~ wt + factor(cyl)", "mpg ~ 0 + wt + hp + offset(log(hp))", weights = "carb"),
  on("mtcars", "mpg ~ wt + factor(carb)", subset = "cyl != 6"),
  on("airquality", "Wind ~ Ozone + Solar.R + factor(Month)"), on("Prestige", "prestige ~ education + type"),
  on("warpbreaks", "breaks ~ wool:tension", "breaks ~ wool + tension"), on("longley", "Employed ~ GNP + Year")
), function(model) {
  table <- drop1(fit_model(model, read_data(model$data)), test = "F")
  c(model, list(table = unname(as.matrix(table)), text = printed(table)))
}))

# ---- Diagnostics ----
# car, lmtest and MASS refuse or mishandle weights and aliasing. So each is given the equivalent
# ordinary model: the estimable columns, with every row multiplied by the root of its weight.
diagnose <- function(model) {
  data <- read_data(model$data)
  fit <- fit_model(model, data)
  w <- if (is.null(weights(fit))) rep(1, nobs(fit)) else weights(fit)
  x <- model.matrix(fit)[w > 0, !is.na(coef(fit)), drop = FALSE]
  y <- model.response(model.frame(fit))[w > 0]
  w <- w[w > 0]
  rownames(x) <- names(y) <- NULL
  ordinary <- lm(I(sqrt(w) * y) ~ 0 + I(sqrt(w) * x))
  predictors <- x[, colnames(x) != "(Intercept)"]
  test <- function(t) list(statistic = t$statistic[[1]], df = t$parameter[[1]], p_value = t$p.value)
  lambdas <- seq(-2, 2, 0.1)
  plain <- all(w == 1) && attr(terms(fit), "intercept") == 1
  profile <- if (plain) MASS::boxcox(lm(y ~ predictors, y = TRUE), lambdas, plotit = FALSE)$y else {
    sapply(lambdas, function(l) {
      z <- (if (abs(l) < 1e-9) log(y) else (y^l - 1) / l) / exp(mean(log(y)))^l
      -length(y) / 2 * log(deviance(lm(z ~ 0 + x, weights = w)))
    })
  }
  vif <- if (anyNA(coef(fit)) || length(labels(fit)) < 2) NULL else unname(car::vif(fit))
  e <- residuals(ordinary)
  c(model, list(
    dffits = many(dffits(fit)), dfbetas = unname(dfbetas(fit)), vif = vif, box_cox = profile,
    breusch_pagan = test(lmtest::bptest(ordinary, ~predictors)),
    durbin_watson = sapply(c("greater", "less", "two.sided"), simplify = FALSE,
                           function(side) test(lmtest::dwtest(ordinary, alternative = side, iterations = 200))),
    acf = c(acf(e, 8, plot = FALSE)$acf), pacf = c(pacf(e, 8, plot = FALSE)$acf),
    ljung_box = test(Box.test(e, 6, "Ljung-Box"))
  ))
}
save_fixture("diagnostics", lapply(c(
  on("cars", "dist ~ speed", "dist ~ speed + I(speed^2)"),
  on("mtcars", "mpg ~ wt + hp + qsec", "mpg ~ wt + factor(cyl) + poly(hp, 2)", "mpg ~ wt + I(2 * wt) + hp", "mpg ~ 0 + wt + hp"),
  on("mtcars", "mpg ~ wt + factor(cyl)", weights = "carb"), on("mtcars", "mpg ~ wt + hp", weights = "am"),
  on("airquality", "Ozone ~ Solar.R + Wind + Temp"), on("Prestige", "prestige ~ education + income + type"),
  on("warpbreaks", "breaks ~ wool * tension"), on("longley", "Employed ~ GNP + Population + Year")
), diagnose))

save_fixture("series", lapply(c("lh", "LakeHuron", "Nile", "presidents"), function(name) {
  x <- read_data(name)$value
  list(data = name, acf = c(acf(x, plot = FALSE, na.action = na.pass)$acf),
       pacf = c(pacf(x, plot = FALSE, na.action = na.pass)$acf), q = Box.test(x, 10, "Ljung-Box")$statistic[[1]])
}))

# ---- The random stream, and loops that use it ----
save_fixture("random", lapply(c(0, 1, 4.6, 85, -7.9, 2147483647, -2147483647), function(seed) {
  set.seed(seed)
  draws <- list(
    runif(3), rnorm(3), sample(10), runif(4, c(1, 5), 5), rnorm(4, 10, c(2, 0)), sample(7, 9, TRUE), sample(1),
    sample(65536, 3, TRUE), sample(32770, 6), sample(1e6, 4), sample(2e7, 4), sample(1e12, 3, TRUE),
    sample(c(2.5, 7, 11), 2), tail(rnorm(2000), 2), runif(2, -3, 8)
  )
  list(seed = seed, draws = lapply(draws, many))
}))

loops <- function(model) {
  data <- read_data(model$data)
  fit <- fit_model(model, data)
  x <- model.matrix(fit)
  y <- model.response(model.frame(fit))
  w <- if (is.null(weights(fit))) rep(1, length(y)) else weights(fit)
  seeded <- function(turn) {
    set.seed(11)
    unname(do.call(rbind, lapply(1:25, function(i) turn())))
  }
  errors <- sqrt(w) * residuals(fit)
  last <- tail(labels(fit), 1)
  tested <- fit$assign == max(fit$assign)
  reduced <- lm(y ~ 0 + x[, !tested], weights = w)
  strength <- function(y) anova(lm(y ~ 0 + x[, !tested], weights = w), lm(y ~ 0 + x, weights = w))$F[2]
  shuffled <- seeded(function() {
    y <- fitted(reduced) + sample(sqrt(w) * residuals(reduced)) / sqrt(w)
    c(tail(lm.wfit(x, y, w)$coefficients, 1), strength(y))
  })
  c(model, list(
    cases = seeded(function() { i <- sample(length(y), replace = TRUE); lm.wfit(x[i, ], y[i], w[i])$coefficients }),
    residuals = seeded(function() lm.wfit(x, fitted(fit) + sample(errors - mean(errors), replace = TRUE) / sqrt(w), w)$coefficients),
    term = last, permutations = shuffled[, if (sum(tested) == 1) 1 else 2],
    observed = if (sum(tested) == 1) tail(coef(fit), 1)[[1]] else strength(y),
    p_value = (1 + sum(shuffled[, 2] >= strength(y))) / 26,
    simulated = unname(as.matrix(simulate(fit, 2, seed = 11)))
  ))
}
save_fixture("resampling", lapply(c(
  on("cars", "dist ~ speed"), on("mtcars", "mpg ~ wt + drat", "mpg ~ wt + factor(carb)"),
  on("mtcars", "mpg ~ hp + qsec", weights = "carb")
), loops))

set.seed(4.6)
x <- runif(30, 0, 25)
population <- rnorm(1000, 0, 20)
turns <- function(errors) t(replicate(20, {
  fit <- lm(I(20 + x + errors()) ~ x)
  c(coef(fit), confint(fit, level = 0.8))
}))
save_fixture("sampling", lapply(list(
  normal = function() rnorm(30, 0, 20), with = function() sample(population, 30, TRUE),
  without = function() sample(population, 30)
), function(errors) list(turns = unname(turns(errors)))))
