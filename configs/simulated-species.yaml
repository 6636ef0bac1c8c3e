# A report for each species, and a bulletin of them all. The data is simulated: see data/simulate_traps.py.
title: Mosquito species in a simulated district
source:
  csv: data/simulated_traps.csv
series:
  date: sample_end_date
  value: sample_value
  label: Female mosquitoes
  by: [species]
  site: sample_location
  every: epiweek
  aggregate: sum
  per: trap_night
  gaps: keep
report:
  background: |
    **This data is simulated.** No trap was set and the places do not exist. An outbreak of *Culex pipiens*
    was put in at two sites in the last three weeks; the other species have none.
