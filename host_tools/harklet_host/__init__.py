"""Harklet's host tools."""
