"""Language models of free text, compiled for the same decoder as grammars."""
