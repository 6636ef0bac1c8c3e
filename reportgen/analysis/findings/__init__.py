"""What the analysis found, as plain immutable values that need only NumPy.

Every field goes into `results.json` under its own name, except NumPy arrays, which feed the figures and the
CSV files. A number that does not exist is None. Dates are the ISO dates of `Series.dates`.
"""
