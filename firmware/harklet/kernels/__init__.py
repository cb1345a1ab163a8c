"""The hot loops, each written once in `kernel_language` and compiled for every processor."""
