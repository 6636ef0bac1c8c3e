"""Files, URLs and VecDyn in, columns of text out. The only stage that reads data."""
