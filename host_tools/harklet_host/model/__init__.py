"""An acoustic model's file, its units and its packing."""
