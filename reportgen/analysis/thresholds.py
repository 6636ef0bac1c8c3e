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

HANDFUL = 2
"""So many counted things are never an alarm."""

CLOSE_BIC = 2
"""Models whose BIC differs by less than this do about as well as each other."""

THIN_EFFORT = 0.6
"""Page one says so if the latest period has at most this share of the recent effort."""

ALIKE = 0.2
"""Neighbours are called alike from this correlation on."""

OVERDISPERSED = 1.5
"""Counts that vary this many times more than Poisson allows make its p-values too small."""
