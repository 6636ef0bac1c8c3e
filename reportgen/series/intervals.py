"""The 95% sampling interval of a catch per effort."""

TAIL = 0.025
Z = 1.959963984540054
"""The normal quantile that leaves `TAIL` above it."""
