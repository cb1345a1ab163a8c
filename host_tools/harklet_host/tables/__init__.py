"""Writing and reading the files whose format `harklet.layout` defines."""
