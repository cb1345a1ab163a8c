"""A line at the foot of the terminal that is redrawn in place, such as a level meter."""

import sys

import click


class LiveLine:
    def __init__(self) -> None:
        self.visible = sys.stderr.isatty()
        self._width = 0

    def show(self, text: str) -> None:
        if self.visible:
            click.echo(f"\r{text:<{self._width}}\r", nl=False, err=True)
            self._width = len(text)

    def clear(self) -> None:
        self.show("")
