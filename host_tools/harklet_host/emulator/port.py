"""A serial port at a chosen path, with a process behind it."""

import contextlib
import os
import select
import sys
from pathlib import Path

from harklet_host.errors import HarkletError


class VirtualPort:
    """Like a USB port: output is lost while nobody has it open, and waits while nobody reads."""

    def __init__(self, path: Path) -> None:
        if sys.platform == "win32":
            raise HarkletError("the virtual board needs a pseudo-terminal: use Linux, or WSL")
        import tty

        self._path = path
        self._master, slave = os.openpty()
        tty.setraw(slave)
        self._device = os.ttyname(slave)
        os.close(slave)
        os.set_blocking(self._master, False)
        self._is_open = False
        self._unsent = b""
        try:
            if path.is_symlink() and (not path.exists() or os.readlink(path) == self._device):
                path.unlink()  # left by an emulator that was killed
            path.symlink_to(self._device)
        except OSError as error:
            os.close(self._master)
            raise HarkletError(
                f"cannot make the port {path}: {error.strerror}; choose another path"
            ) from error

    def exchange(self, board_output: int, timeout_s: float = 0.01) -> bytes:
        """Pass on what the board has written to `board_output`. Returns what the host wrote."""
        readers = [self._master] * self._is_open + [board_output] * (not self._unsent)
        writers = [self._master] * bool(self._unsent)
        if board_output in select.select(readers, writers, [], timeout_s)[0]:
            self._unsent = os.read(board_output, 4096)
        received = self._receive()
        if not self._is_open:
            self._unsent = b""
        elif self._unsent:
            with contextlib.suppress(OSError):
                self._unsent = self._unsent[os.write(self._master, self._unsent) :]
        return received

    def _receive(self) -> bytes:
        try:
            received = os.read(self._master, 4096)
            self._is_open = bool(received)
            return received
        except OSError as error:
            self._is_open = isinstance(error, BlockingIOError)
            return b""

    def close(self) -> None:
        self._path.unlink(missing_ok=True)
        os.close(self._master)
