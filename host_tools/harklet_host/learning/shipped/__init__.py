"""Training of the network models. Needs the `train` extra."""
