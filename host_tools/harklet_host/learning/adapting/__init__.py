"""Speaker adaptation, and learning pronunciations with a shipped model."""
