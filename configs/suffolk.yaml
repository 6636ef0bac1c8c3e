# Suffolk's mosquitoes as we recommend reporting them. It downloads from VecDyn.
title: Mosquitoes in Suffolk, Virginia
source:
  vecdyn: {search: Suffolk Virginia mosquito control}    # a new year's dataset is picked up by itself
series:
  date: sample_end_date
  value: sample_value
  label: Mosquitoes
  every: month
  aggregate: sum
  per: trap_night                    # totals would rise and fall with the number of traps
  gaps: keep                         # a month without trapping is unknown, not zero
  duplicates: once                   # VecDyn holds some datasets under several ids
report:
  background: |
    City of Suffolk Mosquito Control traps adult mosquitoes and shares its counts through VecDyn.
    This report divides each month's catch, of all species together, by the number of trap-nights.
    Of the {{ series.periods }} months, {{ series.not_sampled }} had no trapping and are left as gaps.

    The programme added BG-Sentinel traps in 2009. Kinds of trap differ in what they catch, so a change in
    their mix can move the rate.
