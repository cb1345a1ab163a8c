"""Fits a model's confidence and thresholds on held-out speech, so that no user tunes them."""
