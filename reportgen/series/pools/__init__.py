"""Pooled tests: which rows are pools, the infection rate that they give, and the vector index."""
