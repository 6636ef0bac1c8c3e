"""Each file format as named columns of text."""
