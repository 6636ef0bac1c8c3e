# A weekly surveillance report that needs no network. The data is simulated: see data/simulate_traps.py.
title: Mosquito surveillance in a simulated district
source:
  csv: data/simulated_traps.csv
series:
  date: sample_end_date
  value: sample_value
  label: Female mosquitoes
  site: sample_location
  every: epiweek
  aggregate: sum
  per: trap_night
  gaps: keep
report:
  background: |
    **This data is simulated.** No trap was set and the places do not exist. It has
    {{ series.observed }} weeks of trapping, with an outbreak of *Culex pipiens* put in at two sites
    in the last three weeks.
