"""Everything that learns from speech."""
