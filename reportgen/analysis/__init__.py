"""A `Series` in, `Findings` out. Knows no file, figure or sentence."""
