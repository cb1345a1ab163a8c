"""Options that the commands for an attached board share."""

import re
from collections.abc import Callable
from typing import Any

import click

port = click.option(
    "--port", metavar="PORT", help="The board's serial port.  [default: the one attached]"
)
attached_board = click.option(
    "--board",
    metavar="NAME|FILE",
    help="The board's profile, or a .toml file.  [default: the one attached]",
)

_PINS = {
    "sck": "The pin of an I2S microphone's SCK (or BCLK).",
    "ws": "The pin of its WS (or LRCL).",
    "sd": "The pin of its SD (or DOUT).",
    "clk": "The pin of a PDM microphone's CLK.",
    "dat": "The pin of its DAT.",
    "adc": "The pin of an analogue microphone's output, on a Pico: 26 to 28.",
    "bus": "The I2S bus, on an ESP32 or a pyboard.",
}


def pins(command: Callable[..., Any]) -> Callable[..., Any]:
    for role, text in reversed(_PINS.items()):
        command = click.option(f"--{role}", metavar="N", help=text)(command)
    return command


def given_pins(options: dict[str, str | None]) -> dict[str, int | str]:
    return {role: _pin(name) for role, name in options.items() if name}


def _pin(name: str) -> int | str:
    """Pinouts write pin 2 as GP2, GPIO2 or IO2. A pyboard's have names, such as Y6."""
    number = re.fullmatch(r"(?:GP)?(?:IO)?(\d+)", name, re.IGNORECASE)
    return int(number[1]) if number else name
