"""Learning from a user's recordings: their own words, voice and pronunciations. Needs no torch."""
