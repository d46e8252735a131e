# R's own print-outs, for docs/r-output.md. From the project's root:
#     Rscript scripts/make_r_output.R > fixtures/r-output.txt
#     python scripts/make_r_output_page.py

options(show.signif.stars = FALSE)
fit <- lm(mpg ~ wt + hp, mtcars)
new <- data.frame(wt = 3, hp = 150)
year <- 1875:1972 - 1920
# R's default measures the curvature on another scale, which moves a standard error's last digit.
lake <- arima(LakeHuron, c(2, 0, 0), xreg = year, transform.pars = FALSE)
plotted <- data.frame(
  fitted = fitted(fit), residual = resid(fit), quantile = qqnorm(rstandard(fit), plot.it = FALSE)$x,
  standardised = rstandard(fit), root = sqrt(abs(rstandard(fit))), leverage = hatvalues(fit),
  cook = cooks.distance(fit)
)
calls <- expression(
  summary(fit), anova(fit), confint(fit), predict(fit, new, interval = "confidence"),
  predict(fit, new, interval = "prediction", se.fit = TRUE)[1:2], AIC(fit),
  round(plotted[c(1, 17), ], 4), lake, sapply(predict(lake, n.ahead = 2, newxreg = 53:54), round, 3)
)
for (call in calls) {
  cat(">", deparse1(call), "\n")
  print(eval(call))
}
