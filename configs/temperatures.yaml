title: Daily high temperature in New York, 1973
source:
  csv: data/airquality.csv
series:
  date: date
  value: temp
  label: The daily high
  unit: °F
  every: day
  aggregate: mean
analysis:
  transform: none
  moving_average: 5
  models:
    line: {trend: linear}
    curve: {trend: quadratic}
    curve + lag: {trend: quadratic, lags: [1]}
report:
  background: |
    The highest temperature at La Guardia Airport on each of {{ series.observed | periods }}. The data are
    from the US National Weather Service, by way of the `airquality` table of R's `datasets` package.
