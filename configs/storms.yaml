title: Storms each year
source:
  csv: data/hurricanes.csv
series:
  date: year
  value: hurricanes
  label: Storms
  every: year
  aggregate: sum
report:
  background: |
    The yearly counts are those in W. Hordijk, "Maths in a minute: Linear regression".
