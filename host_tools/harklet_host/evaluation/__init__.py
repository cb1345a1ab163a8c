"""Measures a table on labelled recordings."""
