# Writes r_predict.json: R's `predict` for the models that `analysis.forecast_model` can name.
# Run from the repository's root: Rscript tests/data/r_predict.R  (needs jsonlite and MASS)
deaths <- read.csv("configs/data/ldeaths.csv")$deaths
air <- read.csv("configs/data/airquality.csv")
passengers <- read.csv("tests/data/airpassengers.csv")$passengers
nile <- read.csv("tests/data/nile.csv")$flow
terms_at <- function(time) {
  angle <- 2 * pi * time / 12
  data.frame(time, sin1 = sin(angle), cos1 = cos(angle), month = factor((time - 1) %% 12 + 1, 1:12))
}
past <- cbind(terms_at(1:72), deaths, lag1 = c(NA, head(deaths, -1)), effort = 10 + 1:72 %% 7) # invented effort
ahead <- cbind(terms_at(73:84), effort = 1)
tight <- glm.control(epsilon = 1e-10, maxit = 100)

of_lm <- function(fit, new, back = identity) {
  at <- function(level) back(unname(predict(fit, new, interval = "prediction", level = level)))
  list(forecast = at(0.8)[, 1], lo80 = at(0.8)[, 2], hi95 = at(0.95)[, 3])
}
of_arima <- function(y, order, seasonal = c(0, 0, 0), xreg = NULL, newxreg = NULL, back = identity) {
  fit <- do.call(arima, list(y, order, list(order = seasonal, period = 12), xreg, method = "ML",
                             optim.control = list(reltol = 1e-14, maxit = 1000)))
  found <- predict(fit, 12, newxreg)
  at <- function(level) back(c(found$pred + qnorm(level) * found$se))
  list(forecast = at(0.5), lo80 = at(0.1), hi95 = at(0.975))
}
of_counts <- function(fit, new) {
  mean <- unname(predict(fit, new, type = "response"))
  at <- function(level) if (is.null(fit$theta)) qpois(level, mean) else qnbinom(level, fit$theta, mu = mean)
  list(forecast = mean, lo80 = at(0.1), hi95 = at(0.975))
}
lagged <- lm(deaths ~ time + lag1 + month, past)
path <- tail(deaths, 1)
for (step in 1:12) path <- c(path, unname(predict(lagged, cbind(ahead[step, ], lag1 = path[step]))))
air$temp2 <- c(NA, NA, head(air$temp, -2))

results <- list(
  r = R.version.string,
  dummies = of_lm(lm(deaths ~ time + month, past), ahead),
  curve_on_logs = of_lm(lm(log(deaths) ~ time + I(time^2) + sin1 + cos1, past), ahead, exp),
  lagged = modifyList(of_lm(lagged, cbind(ahead[1, ], lag1 = path[1])), list(forecast = path[-1])),
  covariate = of_lm(lm(log(ozone) ~ temp2, air), data.frame(temp2 = tail(air$temp, 2)), exp),
  airline = of_arima(log(passengers), c(0, 1, 1), c(0, 1, 1), back = exp),
  arma = of_arima(nile, c(1, 0, 1)),
  drift = of_arima(nile, c(0, 1, 0), xreg = 1:100, newxreg = 101:112),
  seasonal = of_arima(deaths, c(1, 0, 0), c(1, 0, 0), 1:72, 73:84),
  gaps = of_arima(log(air$ozone), c(2, 0, 0), back = exp),
  poisson = of_counts(glm(deaths ~ time + month, poisson, past, control = tight), ahead),
  negbin = of_counts(MASS::glm.nb(deaths ~ time + sin1 + cos1, past, control = tight), ahead),
  lagged_counts = of_counts(MASS::glm.nb(deaths ~ log(lag1 + 1) + sin1 + cos1, past, control = tight),
                            cbind(ahead[1, ], lag1 = path[1])),
  rate = of_counts(glm(deaths ~ sin1 + cos1 + offset(log(effort)), poisson, past, control = tight), ahead)[1]
)
jsonlite::write_json(results, "tests/data/r_predict.json", digits = I(10))
