"""`harklet doctor`"""

import click

from harklet_host.cli import board_options
from harklet_host.errors import HarkletError


@click.command()
@board_options.port
@board_options.attached_board
def command(port: str | None, board: str | None) -> None:
    """Check the attached board: its kernels' bits, its load and memory, and its microphone.

    The board need not be flashed, and its files stay as they are. Paste what this prints into a
    bug report.
    """
    from harklet_host.board.doctor import examine
    from harklet_host.board.link import connect

    faults = []
    with connect(port) as link:
        for topic, text, is_fault in examine(link, board):
            click.echo(f"{topic:<15} {'FAULT: ' * is_fault}{text}")
            faults += [topic] * is_fault
    if faults:
        raise HarkletError(f"there is a fault in: {', '.join(faults)}")
    click.echo("No fault was found.")
