"""Teaches a shipped network the words of a user's takes, in any language."""
