"""The hot loops: small typed functions over buffers, which call nothing."""
