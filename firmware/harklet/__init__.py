"""Voice commands from a text grammar."""
