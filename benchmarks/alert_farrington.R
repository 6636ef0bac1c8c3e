# The improved Farrington method's expected count and dispersion, for the given periods of each series.
# Usage: Rscript alert_farrington.R COUNTS.csv OUT.csv PERIODS_A_YEAR PERIOD...   (one series a row, no header)
suppressMessages(library(surveillance))
arguments <- commandArgs(TRUE)
counts <- as.matrix(read.csv(arguments[1], header = FALSE))
m <- as.integer(arguments[3])
control <- list(
  b = 5, w = if (m == 52) 3 else 1, noPeriods = if (m == 52) 10 else 4, pastWeeksNotIncluded = m / 2,
  weightsThreshold = 2.58, pThresholdTrend = 1, thresholdMethod = "nbPlugin", alpha = 0.01, limit54 = c(0, 4),
  glmWarnings = FALSE
)
fits <- NULL
for (row in seq_len(nrow(counts))) {
  series <- sts(unname(counts[row, ]), start = c(2001, 1), frequency = m)
  for (period in as.integer(arguments[-(1:3)])) {
    fit <- suppressWarnings(farringtonFlexible(series, c(control, list(range = period))))@control
    fits <- rbind(fits, c(expected = fit$mu0Vector[1], dispersion = fit$phiVector[1]))
  }
}
write.csv(fits, arguments[2], row.names = FALSE)
