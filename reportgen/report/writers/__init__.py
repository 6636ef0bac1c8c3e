"""A `Report` into the bytes of one format. They choose no word, and compute no number but a position."""
