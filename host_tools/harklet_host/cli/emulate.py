"""`harklet emulate`"""

import signal
import sys
import time
from pathlib import Path

import click

from harklet_host.cli import options
from harklet_host.errors import HarkletError


@click.command()
@options.recordings
@click.option(
    "--port",
    required=True,
    type=click.Path(path_type=Path),
    help="Where its serial port is to appear.",
)
@options.board
@click.option(
    "--disk",
    type=click.Path(path_type=Path),
    help="A file that keeps its storage from one run to the next.",
)
@click.option("--uf2", metavar="FILE", help="Emulate a whole Pico that runs this MicroPython.")
def command(
    files: tuple[str, ...], port: Path, board: str, disk: Path | None, uf2: str | None
) -> None:
    """Run a virtual board, whose microphone plays the files in a loop, until Ctrl-C.

    It is desktop MicroPython behind a serial port. Give that port to flash, monitor, mic or
    mpremote in another terminal.
    """
    from harklet_host.emulator.pico import WholePico
    from harklet_host.emulator.virtual import VirtualBoard

    if uf2 and (disk or board != options.DEFAULT_BOARD):
        raise HarkletError("--uf2 makes a Pico with empty storage; leave out --board and --disk")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # not nohup
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        with (
            WholePico(uf2, files, port=port)
            if uf2
            else VirtualBoard(files, board=board, port=port, disk=disk)
        ):
            click.echo(f"A virtual {board} is at {port}. Ctrl-C unplugs it.", err=True)
            while port.exists():
                time.sleep(0.5)
            raise HarkletError(f"the board at {port} has gone")
    except KeyboardInterrupt:
        pass
