title: Deaths from lung disease in the UK
source:
  csv: data/ldeaths.csv
series:
  date: date
  value: deaths
  label: Deaths
  every: month
  aggregate: sum
analysis:
  transform: none
  models:
    trend + season: {trend: linear, season: harmonic}
    trend + season + lag: {trend: linear, lags: [1], season: harmonic}
    trend + months: {trend: linear, season: dummies}
report:
  background: |
    Monthly deaths from bronchitis, emphysema and asthma in the United Kingdom, from
    {{ series.first | period }} to {{ series.last | period }}. The data are the `ldeaths` series of R's
    `datasets` package, from P. J. Diggle, *Time Series: A Biostatistical Introduction* (1990).
