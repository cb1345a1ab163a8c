"""The host's side of the serial cable: finding, flashing, watching and recording a board."""
