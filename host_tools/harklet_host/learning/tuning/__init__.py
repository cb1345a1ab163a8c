"""Trains a network to one grammar, from its text alone."""
