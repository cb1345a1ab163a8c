"""The host's part in lists that a board is given while it runs: `<LIST:name>`."""
