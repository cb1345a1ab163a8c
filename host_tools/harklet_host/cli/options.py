"""Arguments and options that several commands share."""

import click

DEFAULT_BOARD = "pico"

grammar = click.argument("grammar")
board = click.option(
    "--board", default=DEFAULT_BOARD, show_default=True, metavar="NAME", help="The board's profile."
)
model = click.option(
    "--model",
    metavar="NAME|FILE",
    help="small, large, or a model's file.  [default: the board's]",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
sensitivity = click.option(
    "--sensitivity",
    type=click.FloatRange(0, 1),
    default=0.5,
    show_default=True,
    help="Higher misses fewer commands, and accepts more that nobody said.",
)
