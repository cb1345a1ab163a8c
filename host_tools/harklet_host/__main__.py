"""`python -m harklet_host` is the `harklet` command."""

from .cli import main

main(prog_name="harklet")
