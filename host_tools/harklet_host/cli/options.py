"""Arguments and options that several commands share."""

import math

import click

DEFAULT_BOARD = "pico"


class Number(click.FloatRange):
    """As FloatRange, which lets "nan" through."""

    def convert(
        self, value: float, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        number: float = super().convert(value, param, ctx)
        return self.fail("it is not a number", param, ctx) if math.isnan(number) else number


def tell(line: str) -> None:
    """What is not a result goes to standard error."""
    click.echo(line, err=True)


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
    type=Number(0, 1),
    default=0.5,
    show_default=True,
    help="Higher misses fewer commands, and accepts more that nobody said.",
)
