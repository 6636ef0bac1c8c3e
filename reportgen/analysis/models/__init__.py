"""Regression models under one result type: their terms, their fits, their checks and their comparison."""
