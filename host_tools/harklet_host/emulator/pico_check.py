"""Flash a whole emulated Pico, play it recordings, and measure it.

    python -m harklet_host.emulator.pico_check RPI_PICO.uf2 orders.gram order.flac

It fails unless the Pico gives the desktop's commands and loses no sound, although its program
blocks for 200 ms after each command, and has a state machine and a DMA channel of its own. What
`harklet mic` records there must also be, bit for bit, what the desktop's kernels give.
"""

import json
import math
import tempfile
from pathlib import Path
from typing import Any

import click
import numpy as np

from harklet_host import api, audio
from harklet_host.board import reports
from harklet_host.board.install import install
from harklet_host.board.link import Link, connect
from harklet_host.board.sound import BoardMicrophone
from harklet_host.compiler import profiles
from harklet_host.compiler.microphones import ANALOGUE, I2S, PDM
from harklet_host.emulator import microphones, tape
from harklet_host.emulator.pico import SLICE_MS, Trace, WholePico
from harklet_host.errors import HarkletError

PINS: dict[str, dict[str, int | str]] = {
    I2S: {"sck": 10, "ws": 11, "sd": 12},
    PDM: {"clk": 23, "dat": 22},
    ANALOGUE: {"adc": 27},
}

_BLOCK = 480
_RECORDED_S = 3
_SPEECH, _QUIET = 1, 2  # parts of the tape
_QUIET_MS = 3000
_WORST_MS = 300
_CATCHING_UP_MS = 600  # from the start of a block, which is left out of the worst load

_PROGRAM = """\
import gc, json, rp2, time, uctypes

@rp2.asm_pio()
def others_program():
    wait(1, gpio, 0)

rp2.StateMachine(7, others_program, freq=2000).active(1)
others_channel = rp2.DMA()
others_channel.write = 1234
gc.collect()
found = {{"heap_at": uctypes.addressof(bytearray(1)), "heap_before": gc.mem_free(), "blocks": []}}

began = time.ticks_ms()
import harklet
listener = harklet.listen({table!a})
found["from_ms"] = time.ticks_ms()
found["start_ms"] = found["from_ms"] - began
found["heap_left"] = gc.mem_free()
while listener.next(found["from_ms"] + {play_ms} - time.ticks_ms()):
    found["blocks"].append(time.ticks_ms())
    time.sleep_ms(200)
listener.next({quiet_ms})
found["overruns"] = listener.overruns
found["undisturbed"] = rp2.StateMachine(7).active() and others_channel.write == 1234
listener.close()
found["heap_closed"] = gc.mem_free()
print(json.dumps(found))
"""


def measure(uf2: str, grammar: str, paths: list[str], kind: str = I2S) -> dict[str, Any]:
    recordings = [audio.read(path) for path in paths]
    quiet_room = np.random.default_rng(0).integers(
        -14, 15, _QUIET_MS * audio.RATE // 1000, np.int16
    )
    pico = WholePico(uf2, [*recordings, quiet_room], pins=PINS[kind])
    with pico, tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "main.py"
        play_ms = 1000 * (len(pico.samples) - tape.TAIL_SAMPLES) // audio.RATE - _QUIET_MS
        table = Path(grammar).stem + ".hark"
        program.write_text(_PROGRAM.format(table=table, play_ms=play_ms, quiet_ms=_QUIET_MS))
        with connect(str(pico.port)) as link:
            install(link, [grammar], main=program, pins=PINS[kind])
            link.restart()
            heard, found = _follow(link)
            trace = pico.trace(found["heap_at"])
            link.stop_program()
            microphone = BoardMicrophone(link)
            if fault := microphone.fault():
                raise HarkletError(fault)
            recorded = microphone.record(_RECORDED_S)
    samples = pico.samples if kind == I2S else microphones.captured(kind, pico.signal)
    desktop = [said.as_dict() for said in api.recognize(grammar, samples)]
    return {
        "commands": [said["text"] for said in heard],
        "same_as_desktop": list(map(_meaning, heard)) == list(map(_meaning, desktop)),
        "same_samples": _is_on_the_tape(recorded, kind, pico),
        "overruns": found["overruns"],
        "others_undisturbed": found["undisturbed"],
        "start_ms": found["start_ms"],
        "heap_left": found["heap_left"],
        "ram_bytes": found["heap_before"] - found["heap_left"],
        "ram_bytes_once_closed": found["heap_before"] - found["heap_closed"],
        **_loads(trace, recordings, found["from_ms"], found["blocks"]),
    }


def _follow(link: Link) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    heard = []
    while True:
        printed, report = reports.parse(link.read_line(math.inf))
        if report and report.name == "command":
            heard.append(report.detail)
        elif printed.startswith("{"):
            return heard, json.loads(printed)
        elif "Error" in printed:
            raise HarkletError(f"the Pico stopped with {printed}")


def _is_on_the_tape(recorded: audio.Samples, kind: str, pico: WholePico) -> bool:
    """A recording starts at some block of the tape, where the filters start afresh."""
    if kind == I2S:
        return bool(recorded.any()) and recorded.tobytes() in np.tile(pico.samples, 2).tobytes()
    size = len(pico.signal) // len(pico.samples)
    loop = 2 * pico.signal
    for start in range(0, len(pico.signal), size * _BLOCK):
        if all(
            np.array_equal(microphones.captured(kind, loop[start : start + size * n]), recorded[:n])
            for n in (_BLOCK, len(recorded))
        ):
            return True
    return False


def _meaning(fields: dict[str, Any]) -> tuple[object, ...]:
    return fields["intent"], fields["slots"], fields["text"]


def _loads(
    trace: Trace, recordings: list[audio.Samples], from_ms: int, blocks_ms: list[int]
) -> dict[str, float]:
    """`load` is taken while the recordings play; `quiet_load` in the third second of a hiss."""
    slice_cycles = profiles.load("pico").clock_hz * SLICE_MS / 1000
    busy = (trace.kernels + trace.interpreter) / slice_cycles
    ms = SLICE_MS * np.arange(len(busy))
    listening = (ms > from_ms) & (np.diff(trace.played, prepend=0) > 0)
    settled_room = np.repeat(np.array([0, 0, _QUIET], np.int16), audio.RATE)
    part = tape.join([*(np.full_like(samples, _SPEECH) for samples in recordings), settled_room])
    playing, quiet = (listening & (part[trace.played] == kind) for kind in (_SPEECH, _QUIET))
    steady = listening.copy()
    for block_ms in blocks_ms:
        steady[(ms >= block_ms) & (ms < block_ms + _CATCHING_UP_MS)] = False
    window = _WORST_MS // SLICE_MS
    figures = {
        "load": busy[playing].mean(),
        "worst_load": np.convolve(busy * steady, np.ones(window) / window).max(),
        "quiet_load": busy[quiet].mean(),
        "interpreter_load": trace.interpreter[playing].mean() / slice_cycles,
    }
    return {name: round(float(value), 3) for name, value in figures.items()}


def passes(result: dict[str, Any]) -> bool:
    needed = ("commands", "same_as_desktop", "same_samples", "others_undisturbed")
    return all(result[name] for name in needed) and not result["overruns"]


@click.command(help=__doc__)
@click.argument("uf2")
@click.argument("grammar")
@click.argument("recordings", metavar="AUDIO...", nargs=-1, required=True)
@click.option("--microphone", type=click.Choice(PINS, case_sensitive=False), default=I2S)
def main(uf2: str, grammar: str, recordings: tuple[str, ...], microphone: str) -> None:
    try:
        result = measure(uf2, grammar, list(recordings), microphone)
    except HarkletError as error:
        raise click.ClickException(str(error)) from error
    click.echo(json.dumps(result, indent=2))
    if not passes(result):
        raise SystemExit(1)


if __name__ == "__main__":
    main()
