"""The acoustic model as the host sees it: its front end, units and file."""
