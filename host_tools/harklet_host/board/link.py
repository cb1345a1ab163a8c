"""The one way from the host to a board's interpreter, over mpremote's transport."""

import ast
import contextlib
import io
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mpremote.transport import TransportError

from harklet_host.board import ports
from harklet_host.errors import HarkletError

_TIMEOUT_S = 60  # of silence from a board that is at work
_ANSWER_S = 10  # for a board to come to its prompt
_PIECE = 16384  # bytes that the slowest port carries within _ANSWER_S
_SOFT_RESET = _END = b"\x04"


class BoardError(HarkletError):
    """Code raised an exception on the board."""

    def __init__(self, traceback: str) -> None:
        self.reason = traceback.strip().splitlines()[-1]
        super().__init__(f"the board says: {self.reason}")


class BoardLost(HarkletError):
    """The board no longer answers."""


class Link:
    def __init__(self, port: str) -> None:
        self.port = port
        self._transport = ports.open_transport(port, _ANSWER_S)
        self._transport.serial.write_timeout = _TIMEOUT_S

    def stop_program(self) -> None:
        """Interrupt whatever runs, and start the interpreter afresh without main.py."""
        try:
            with contextlib.redirect_stdout(io.StringIO()):  # mpremote prints what it got
                self._transport.enter_raw_repl(timeout_overall=_ANSWER_S)
        except (TransportError, OSError) as error:
            raise HarkletError(
                f"no MicroPython prompt at {self.port}; close any other program that reads the "
                "port, check that MicroPython is installed, and press the board's reset button"
            ) from error

    def run(self, code: str, limit_s: float | None = None) -> str:
        """Run code on the board. Returns what it prints.

        `limit_s` is for code that may crash it: a board that restarts need not fall silent.
        """
        try:
            self._transport.exec_raw_no_follow(code)
            output, traceback = self._until_end(limit_s), self._until_end(limit_s)
        except (TransportError, OSError) as error:
            raise self._lost() from error
        if traceback:
            raise BoardError(traceback.decode(errors="replace"))
        return str(output.decode(errors="replace"))

    def _until_end(self, limit_s: float | None) -> bytes:
        answer: bytes = self._transport.read_until(1, _END, _TIMEOUT_S, timeout_overall=limit_s)
        if not answer.endswith(_END):
            raise self._lost()
        return answer[:-1]

    def fetch(self, code: str, size: int) -> bytes:
        """Run code that writes `size` raw bytes. `run` would read them one at a time."""
        content = b""
        try:
            self._transport.exec_raw_no_follow(code)
            while piece := self._transport.serial.read(min(size - len(content), _PIECE)):
                content += piece
            self._transport.follow(_ANSWER_S)
        except (TransportError, OSError) as error:
            raise self._lost() from error
        return content

    def define(self, script: str) -> None:
        """Run one of the scripts in remote/, whose functions can then be called."""
        self.run((Path(__file__).parent / "remote" / script).read_text(encoding="utf-8"))

    def call(self, function: str, *arguments: object, limit_s: float | None = None) -> Any:
        """Call a function on the board. Arguments and result travel as literals."""
        printed = self.run(f"print(repr({function}(*{arguments!a})))", limit_s)
        return ast.literal_eval(printed.strip().splitlines()[-1])

    def restart(self) -> None:
        """Start main.py, as at power-up."""
        if self._transport.in_raw_repl:
            with contextlib.suppress(OSError):
                self._transport.serial.write(b"\x03")  # in case Ctrl-C here left code running
                self._transport.exit_raw_repl()
                self._transport.read_until(1, b">>> ", timeout_overall=_ANSWER_S)
                self._transport.serial.write(_SOFT_RESET)
                self._transport.read_until(1, b"reboot\r\n", timeout_overall=_ANSWER_S)

    def read_line(self, timeout_s: float) -> str:
        """What the running program prints next, as far as it has come when the time is up."""
        serial, line = self._transport.serial, bytearray()
        deadline = time.monotonic() + timeout_s
        try:
            # mpremote's `read_until` would wait for ever on a line that keeps growing.
            while not line.endswith(b"\n") and time.monotonic() < deadline:
                if serial.in_waiting:
                    line += serial.read(1)
                else:
                    time.sleep(0.01)
        except OSError as error:
            raise self._lost() from error
        return line.decode(errors="replace")

    def _lost(self) -> BoardLost:
        return BoardLost(f"lost the board at {self.port}; check its cable, and try again")

    def close(self) -> None:
        ports.close_transport(self._transport)


@contextlib.contextmanager
def connect(port: str | None, *, restart: bool = True) -> Iterator[Link]:
    """Borrow a board. Its own program starts again afterwards, whatever happens."""
    link = Link(ports.choose(port))
    try:
        link.stop_program()
        yield link
    finally:
        if restart:
            link.restart()
        link.close()
