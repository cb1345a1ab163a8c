"""One module for each kind of acoustic model: features in, a cost for each senone out."""
