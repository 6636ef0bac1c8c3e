# Writes r_more.json: R's results for gaps, STL, RESET, counts and ARIMA errors.
# Run from the repository's root: Rscript tests/data/r_more.R  (needs jsonlite, lmtest and MASS)
air <- read.csv("configs/data/airquality.csv")
deaths <- read.csv("configs/data/ldeaths.csv")$deaths
passengers <- read.csv("tests/data/airpassengers.csv")$passengers
nile <- read.csv("tests/data/nile.csv")$flow
time <- 1:72
sin1 <- sin(2 * pi * time / 12)
cos1 <- cos(2 * pi * time / 12)
month <- factor((time - 1) %% 12 + 1)
year <- factor((time - 1) %/% 12 + 1974)
effort <- 10 + time %% 7 # invented, to exercise the offset
tight <- glm.control(epsilon = 1e-12, maxit = 100)

table_of <- function(fit) {
  rows <- unname(coef(summary(fit)))
  list(estimate = rows[, 1], se = rows[, 2], p = rows[, 4], n = nobs(fit), aic = AIC(fit), bic = BIC(fit))
}
arima_of <- function(...) {
  fit <- arima(..., method = "ML", SSinit = "Rossignol2011", optim.control = list(reltol = 1e-14, maxit = 1000))
  list(estimate = as.list(coef(fit)), se = as.list(sqrt(diag(vcov(fit)))), loglik = fit$loglik, aic = fit$aic)
}
harmonic <- lm(deaths ~ time + sin1 + cos1)
reset <- lmtest::resettest(harmonic)
parts <- stl(ts(log(passengers), frequency = 12), s.window = 11)$time.series
negbin <- MASS::glm.nb(deaths ~ time + sin1 + cos1 + offset(log(effort)), control = tight)
poisson <- glm(deaths ~ time + sin1 + cos1 + offset(log(effort)), poisson, control = tight)
by_year <- lm(deaths ~ month + year)
year_means <- cbind(1, matrix(1 / 12, 6, 11), rbind(0, diag(5)))
before <- c(NA, head(deaths, -1))

results <- list(
  r = R.version.string,
  ozone_acf = c(acf(air$ozone, 24, plot = FALSE, na.action = na.pass)$acf)[-1],
  ozone_pacf = c(pacf(air$ozone, 24, plot = FALSE, na.action = na.pass)$acf),
  ozone_covariates = table_of(lm(ozone ~ c(NA, head(ozone, -1)) + temp + c(NA, head(temp, -1)) + wind, air)),
  reset = list(stat = unname(reset$statistic), p = reset$p.value),
  stl = list(trend = c(parts[, "trend"]), seasonal = c(parts[, "seasonal"])),
  negbin = c(table_of(negbin), alpha = 1 / negbin$theta),
  poisson = c(table_of(poisson), dispersion = sum(residuals(poisson, "pearson")^2) / 68),
  year_levels = list(
    estimate = c(year_means %*% coef(by_year)),
    margin = qt(0.975, 55) * sqrt(diag(year_means %*% vcov(by_year) %*% t(year_means)))
  ),
  shared_bic = list(
    harmonic = BIC(update(harmonic, subset = time > 1)),
    lagged = BIC(lm(deaths ~ before)),
    walk = BIC(lm(diff(deaths) ~ 1))
  ),
  airline = arima_of(diff(diff(log(passengers)), 12), c(0, 0, 1), list(order = c(0, 0, 1), period = 12),
                     include.mean = FALSE),
  nile_arma = arima_of(nile, c(1, 0, 1)),
  ozone_arma = arima_of(log(air$ozone), c(2, 0, 0), xreg = cbind(time = 1:153)),
  deaths_seasonal = arima_of(deaths, c(1, 0, 0), list(order = c(1, 0, 0), period = 12), xreg = cbind(time))
)
jsonlite::write_json(results, "tests/data/r_more.json", auto_unbox = TRUE, digits = I(12))
