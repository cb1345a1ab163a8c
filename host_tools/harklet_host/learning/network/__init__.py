"""The one network trainer, in numpy and numba."""
