"""Measures the shipped models on real speech, beside PocketSphinx. Not part of the package."""
