"""Dated rows in, one value for each period out."""
