"""The limits at which a number changes the report's words."""

CLEAR_EVIDENCE = 0.01
"""A p-value below this is clear evidence; one below alpha is some evidence."""

FEWEST_TO_MODEL = 8
FEWEST_FOR_TREND = 18
"""The shortest record on which the trend test was simulated."""

SHORT_RECORD_POINTS = 36
SHORT_RECORD_SEASONS = 5

BASELINE_SEASONS = 5
FEWEST_BASELINE_SEASONS = 3

TINY_BASE = 5
"""No percentage is given on a base of fewer counted things than this."""

CLOSE_BIC = 2
"""Models whose BIC differs by less than this do about as well as each other."""
