"""The `harklet` command. Each subcommand is the `command` of the module of its name."""

import importlib
import io
import re
import sys

import click

from harklet_host.errors import HarkletError

# In the order of `--help`, which imports none of them.
COMMANDS = {
    "new": "Start a project: a grammar, a board program and a test.",
    "check": "Explain a grammar, and say whether it fits the board.",
    "parse": "Show what a typed sentence means.",
    "build": "Write the table that a board runs.",
    "recognize": "Recognise the commands in audio files.",
    "listen": "Recognise commands from this computer's microphone.",
    "explain": "Show why a recording was, or was not, understood.",
    "evaluate": "Measure accuracy on recordings, or estimate it without any.",
    "bench": "Count a board's load and memory, under emulation.",
    "flash": "Install the firmware and grammars on a board.",
    "monitor": "Watch what a board hears.",
    "mic": "Check a board's microphone.",
    "doctor": "Check a board's kernels, load, memory and microphone.",
    "emulate": "Run a virtual board behind a serial port.",
    "tune": "Train the model to a grammar, from its text alone.",
    "record": "Record your own voice, prompted by a grammar.",
    "train": "Make a model from recordings.",
    "adapt": "Fit a model to a voice.",
    "pronounce": "Learn how a word sounds from a few takes.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f".{cmd_name}", __name__).command
        command.name = cmd_name
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except HarkletError as error:
            # An editor can follow a grammar's "file:line:column: error:" only at a line's start.
            prefix = "" if re.match(r".*:\d+:\d+: error: ", str(error)) else "Error: "
            click.echo(f"{prefix}{error}", err=True)
            raise click.exceptions.Exit(1) from error


@click.group(
    cls=_Commands,
    commands=[click.Command(name) for name in COMMANDS],  # for click to suggest, after a typo
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="harklet")
def main() -> None:
    """Voice commands from a text grammar, on a MicroPython board."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot take every letter
        sys.stdout.reconfigure(errors="backslashreplace")
