"""A user's takes: recording, reading, augmenting and recognising them."""
