"""Fitting a shipped model to a voice, and learning pronunciations with it."""
