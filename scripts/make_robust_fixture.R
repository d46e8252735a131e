# Write fixtures/robust.json from sandwich and lmtest:  Rscript scripts/make_robust_fixture.R

model <- function(data, formula, cluster, weights = NULL, subset = NULL) {
  rows <- read.csv(sprintf("fixtures/data/%s.csv", data))
  # sandwich 3.0 counts rows of weight zero in one part of its formula only, so they are left out.
  rows$w <- if (is.null(weights)) 1 else eval(str2lang(weights), rows)
  if (!is.null(subset)) rows <- rows[eval(str2lang(subset), rows), ]
  rows <- na.omit(rows[rows$w > 0, unique(c(all.vars(as.formula(formula)), cluster, "w"))])
  fit <- lm(as.formula(formula), rows, weights = w)
  describe <- function(v, df = fit$df.residual) list(
    vcov = unname(v), confint = unname(na.omit(lmtest::coefci(fit, vcov. = v, df = df))[, , drop = FALSE]),
    text = paste(capture.output(lmtest::coeftest(fit, v, df = df)), collapse = "\n")
  )
  types <- sapply(paste0("HC", 0:3), function(t) describe(sandwich::vcovHC(fit, t)), simplify = FALSE)
  groups <- rows[[cluster]]
  types$cluster <- describe(sandwich::vcovCL(fit, groups, type = "HC1"), length(unique(groups)) - 1)
  list(data = data, formula = formula, cluster = cluster, weights = weights, subset = subset, types = types)
}

options(useFancyQuotes = FALSE)
models <- list(
  model("mtcars", "mpg ~ wt + hp", "cyl"),
  model("mtcars", "mpg ~ 1", "gear"),
  model("mtcars", "mpg ~ 0 + wt + offset(qsec)", "carb"),
  model("mtcars", "mpg ~ wt + I(2 * wt) + qsec", "carb", weights = "hp"),
  model("mtcars", "mpg ~ wt", "carb", weights = "carb - 1"),
  model("airquality", "Ozone ~ Solar.R + Wind", "Month", subset = "Day > 3"),
  model("ChickWeight", "weight ~ Time * factor(Diet)", "Chick"),
  model("iris", "Sepal.Length ~ Petal.Width", "Species")
)
to_json <- function(value) jsonlite::toJSON(value, auto_unbox = TRUE, digits = I(17), null = "null")
writeLines(sprintf('{"r_version": "%s", "sandwich_version": "%s", "models": [\n%s\n]}', getRversion(),
                   packageVersion("sandwich"), paste(sapply(models, to_json), collapse = ",\n")),
           "fixtures/robust.json")
