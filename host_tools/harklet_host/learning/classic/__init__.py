"""Models of a user's own words: cepstra, codebooks and discrete hidden Markov models."""
