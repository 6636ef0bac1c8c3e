# The Suffolk analysis of VectorByte's 2026 workshop, setting for setting. It downloads from VecDyn.
# It counts months without trapping as zero and ignores effort; suffolk.yaml does neither.
title: Mosquitoes in Suffolk, Virginia, as in the 2026 workshop
source:
  vecdyn: {search: Suffolk Virginia mosquito control}
series:
  date: sample_start_date
  value: sample_value
  label: Mosquitoes caught
  start: 2008-01
  end: 2023-12
  every: month
  aggregate: sum
  per: none
  gaps: zero
  duplicates: keep                   # the workshop stacks the datasets as they come
analysis:
  transform: none
  models:
    workshop: {trend: linear, lags: [1], season: dummies}
report:
  background: |
    City of Suffolk Mosquito Control traps adult mosquitoes and shares its counts through VecDyn.
    This report adds up all species and traps, from {{ data.origin.credits | selectattr("rows") | list | length }}
    datasets that hold {{ data.origin.credits | sum(attribute="rows") | number }} rows.

    Traps were set in {{ series.periods - series.filled }} of the {{ series.periods }} months. The other
    {{ series.filled }} are counted as zero, as in the workshop, although nobody looked for mosquitoes in them.
  conclusions: |
    {% set fit = models.workshop %}
    Time, the previous month's total and the month of the year together account for
    {{ (100 * fit.r2) | round | int }}% of the variation in the monthly totals. With the other terms held fixed,
    the total changes by {{ fit.terms.time.estimate | number }} a month, and by
    {{ fit.terms.lag1.estimate | number }} for each mosquito caught in the month before.

    Totals rise and fall with the number of traps set, so these figures describe the catch, and not how many
    mosquitoes there were.
