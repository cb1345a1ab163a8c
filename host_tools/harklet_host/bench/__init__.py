"""Counts the cycles and bytes that the firmware takes on a board, by running its machine code."""
