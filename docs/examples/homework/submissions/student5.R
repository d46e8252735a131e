regress <- function(x, y, x_new) {
  fit <- lm(y ~ x)
  band <- predict(fit, data.frame(x = x_new), interval = "prediction")
  c(coef(fit), summary(fit)$coefficients[2, c(2, 4)], band[2:3])
}
