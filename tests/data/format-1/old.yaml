title: Simulated traps
source: {csv: old.csv}
series: {every: month, covariates: {rain: mean}}
report: {formats: json, notes: "It was {{ latest.value }}."}
