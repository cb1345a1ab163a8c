"""`python -m harklet_host` is the `harklet` command."""

from harklet_host.cli import main

main(prog_name="harklet")
