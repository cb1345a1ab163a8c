"""From firmware source to the .mpy files that a board runs."""
