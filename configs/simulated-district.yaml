# A weekly bulletin of traps and pooled tests. The data is simulated: see data/simulate_district.py.
title: West Nile virus in a simulated district
source: {csv: data/district_traps.csv}
series: {date: date, every: epiweek, by: zone, site: trap, species: species}
measures:
  abundance:
    series: {value: females, per: collection}
  infection:
    source: {csv: data/district_pools.csv}
    series: {pools: {size: size, positive: {result: pos}}}
  index:
    vector_index: {abundance: abundance, infection: infection}
    analysis: {threshold: 0.5}
report:
  group_reports: false
  notes: "**This data is simulated.** No trap was set, and the zones do not exist."
