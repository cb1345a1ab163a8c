"""When a sentence is over, whether it was said, and whether it is wanted now."""
