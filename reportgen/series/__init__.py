"""Columns of text in, a regular `Series` out, with a ledger of what happened to each row."""
