"""Real speech with its phones aligned, and new sentences spliced from it."""
