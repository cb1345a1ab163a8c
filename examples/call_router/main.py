"""Routes telephone calls by a keyword anywhere in what the caller says.

The line interface is on UART 1. While a call lasts it sends the caller's voice, as 8 kHz
mu-law. It is sent lines: `PLAY greeting`, `PLAY again`, and `ROUTE <intent>`.
"""

import time
from array import array

import micropython
from machine import UART

import harklet

RATE = 8000
BLOCK = 240  # samples: 30 ms
TURN_S = 8  # for the prompt and the caller's answer
SURE = 0.7  # a call sent to the wrong place costs more than asking again
HUNG_UP_MS = 1000  # with no audio

line = UART(1, 115200, rxbuf=2048)
recognizer = harklet.Recognizer("calls.hark", rate=RATE)
codes = bytearray(BLOCK)
samples = array("h", bytes(2 * BLOCK))


class HungUp(Exception):
    pass


@micropython.viper
def expand(codes: ptr8, samples: ptr16, count: int) -> int:  # noqa: F821
    """Decode G.711 mu-law."""
    for i in range(count):
        code = codes[i] ^ 0xFF
        size = ((((code & 15) << 3) + 0x84) << (code >> 4 & 7)) - 0x84
        samples[i] = 0 - size if code & 0x80 else size
    return count


def receive() -> None:
    """Fill `samples` with the caller's next block."""
    began = time.ticks_ms()
    while line.any() < BLOCK:
        if time.ticks_diff(time.ticks_ms(), began) > HUNG_UP_MS:
            line.read()
            raise HungUp
        time.sleep_ms(5)
    line.readinto(codes)
    expand(codes, samples, BLOCK)


def ask(prompt: str) -> str | None:
    """The route that the caller asks for, or None if that is not clear."""
    line.write(f"PLAY {prompt}\n")
    recognizer.reset()
    for _ in range(TURN_S * RATE // BLOCK):
        receive()
        for command in recognizer.feed(samples):
            if command.confidence >= SURE:
                return command.intent
    return None


while True:
    try:
        receive()  # a call has come
        route = ask("greeting") or ask("again") or "operator"
        line.write(f"ROUTE {route}\n")
        while True:
            receive()
    except HungUp:
        pass
