"""`harklet monitor`"""

import contextlib
from typing import TYPE_CHECKING

import click

from harklet_host.cli import board_options, heard, options
from harklet_host.cli.live_line import LiveLine

if TYPE_CHECKING:
    from harklet_host.board.reports import Report

_SILENCE_S = 12  # a listening board reports every 5 s


@click.command()
@board_options.port
@options.as_json
@click.option("--count", type=click.IntRange(1), help="Stop after this many commands.")
def command(port: str | None, as_json: bool, count: int | None) -> None:
    """Watch what a board hears, until Ctrl-C. Its program is not interrupted.

    Commands go to standard output, and so does what the program prints, except with --json.
    """
    from harklet_host.board import reports

    view = _View(as_json)
    with contextlib.suppress(KeyboardInterrupt), contextlib.closing(reports.watch(port)) as news:
        for report in news:
            view.show(report)
            if view.commands == count:
                break
    view.foot.clear()


class _View:
    def __init__(self, as_json: bool) -> None:
        self.commands = 0
        self.foot = LiveLine()
        self._as_json = as_json
        self._status = ""
        self._fault: str | None = None
        self._offline: str | None = None  # why
        self._quiet_s: float | None = None  # since connecting, while the firmware has not spoken

    def show(self, report: "Report | None") -> None:
        from harklet_host.board.ports import READ_TIMEOUT_S

        if report is None:
            if self._quiet_s is not None:
                self._quiet_s += READ_TIMEOUT_S
                if self._quiet_s > _SILENCE_S:
                    self._quiet_s = None
                    options.tell(
                        "The board is not listening. Press its reset button, or run "
                        "`harklet flash`; a main.py of your own must call harklet.listen()."
                    )
            return
        self.foot.clear()
        if report.name != "print":
            self._quiet_s = 0 if report.name == "connected" else None
        if line := self._line(report):
            options.tell(line)
        self.foot.show(self._status)

    def _line(self, report: "Report") -> str | None:
        """Print what is a result, and return what is only a note."""
        match report:
            case "command", fields:
                self.commands += 1
                click.echo((heard.json_line if self._as_json else heard.describe)(fields))
            case "print", text:
                click.echo(text, err=self._as_json)
            case "rejected", fields:
                return f"rejected: {heard.describe(fields)}"
            case "overrun", lost_ms:
                return f"overrun: {lost_ms} ms of sound were lost while the program was busy"
            case "overflow", lost:
                return f"overflow: {lost} commands were lost while the program was busy"
            case "wake_expired", _:
                return "no command followed the wake phrase"
            case "mic_fault", cause:
                self._fault = cause
                return f"{cause}. `harklet mic` tells which."
            case "status", [percent, overruns, fault]:
                first, self._status = not self._status, f"load {percent} %, overruns {overruns}"
                known, self._fault = self._fault, fault
                if fault and not known:
                    return self._line(report._replace(name="mic_fault", detail=fault))
                return self._status if first and not self.foot.visible else None
            case "online", broker:
                self._offline = None
                return f"connected to the broker at {broker}"
            case "offline", cause:
                told, self._offline = self._offline, cause
                return None if cause == told else f"offline: {cause}. It keeps trying."
            case "unsent", topic:
                return f"a message for {topic} did not reach the broker in time"
            case "listening", table:
                return f"listening for {table}"
            case "connected", port:
                return f"Watching {port}. Ctrl-C stops."
            case "disconnected", port:
                self._status, self._fault = "", None
                return f"{port} has gone; waiting for it to come back"
        return None
