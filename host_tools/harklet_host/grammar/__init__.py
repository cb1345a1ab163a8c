"""From a grammar's text to a graph of words."""
