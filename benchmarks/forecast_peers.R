# Forecasts the last 12 months of each series in FOLDER/series.csv, and writes FOLDER/peers.csv.
suppressMessages(library(forecast))
folder <- commandArgs(TRUE)[1]
table <- read.csv(file.path(folder, "series.csv"))
rows <- list()
for (name in unique(table$series)) {
  train <- ts(head(table$value[table$series == name], -12), frequency = 12)
  for (method in c("auto.arima", "ets")) {
    f <- forecast(get(method)(train), h = 12, level = c(80, 95))
    rows[[length(rows) + 1]] <- data.frame(
      series = name, method = method, step = 1:12, point = c(f$mean),
      lo80 = c(f$lower[, 1]), hi80 = c(f$upper[, 1]), lo95 = c(f$lower[, 2]), hi95 = c(f$upper[, 2])
    )
  }
}
write.csv(do.call(rbind, rows), file.path(folder, "peers.csv"), row.names = FALSE)
