"""`Findings` in, the bytes of each output file out. Computes no statistic."""
