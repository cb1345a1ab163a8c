"""From a grammar or a text to a table."""
