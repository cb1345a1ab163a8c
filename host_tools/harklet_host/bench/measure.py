"""Listens to audio as a board would, and adds up what that takes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from harklet.kernel_language import Kernel
from harklet.kernels import decimation
from harklet.kernels.narrow import narrow
from harklet_host.audio import RATE, Samples
from harklet_host.bench.bytecode import Bytecode
from harklet_host.bench.floors import Floors
from harklet_host.bench.footprint import footprint, start_recognizer
from harklet_host.bench.machine import Machine
from harklet_host.bench.stages import CAPTURE, STAGES, source_of, stage_of
from harklet_host.compiler.microphones import ANALOGUE, I2S, PDM, kind_of
from harklet_host.compiler.profiles import Profile
from harklet_host.errors import HarkletError
from harklet_host.toolchain.kernels import handwritten

STEP = 480  # samples, as a listener feeds them
_WORST_STEPS = 10

# Cycles a step. The listener's loop was timed on the whole emulated Pico, and so was rp2's I2S
# driver, which stm32 shares. The ESP32's driver is a guess from its source: 150 a sample.
_LISTENER = 40_000
_CAPTURE = {"rp2": 0, "esp32": 72_000, "stm32": 670_000}
_DECIMATORS = {PDM: decimation.from_bits, ANALOGUE: decimation.from_readings}


@dataclass(frozen=True)
class Stage:
    """Cycles are for a mean step of 30 ms."""

    cycles: int
    modelled: int  # the part that was not counted: bytecode and capture
    plain: int | None  # with compiled code in place of hand-written assembler
    floor: int | None  # what the arithmetic needs
    bytes: int


@dataclass(frozen=True)
class Measurement:
    load: float
    worst_load: float
    ram_bytes: int
    table_bytes: int
    seconds: float
    awake: float  # the share of the steps that were not slept through
    stages: dict[str, Stage]
    kernels: dict[str, int]  # cycles for a mean step
    commands: list[dict[str, Any]]


class _Run:
    def __init__(self, table: bytes, profile: Profile, machine: Machine) -> None:
        self.machine = machine
        self.floors = Floors(machine)
        self.recognizer = start_recognizer(machine, table)
        self._setting_up = machine.cycles()
        self.bytecode = Bytecode(machine.package)
        self.commands: list[Any] = []
        self._block = self.machine.memory.allocate(4 * STEP)
        self._block_at = self.machine.address(self._block)
        kind = kind_of(profile.pins)
        self._narrows = kind == I2S and profile.port != "rp2"  # where PIO does it
        self._decimator = _DECIMATORS.get(kind)
        if self._decimator:  # it takes as long over any input, so it is given none of the audio
            self._filters = machine.memory.allocate(decimation.PdmFilters.SIZE)
            self._raw = machine.memory.allocate(8 * STEP)
        self._capture = _LISTENER + _CAPTURE[profile.port]

    def hear(self, step: Samples) -> int:
        """Returns all the cycles so far."""
        if self._decimator:
            filters_at, raw_at = map(self.machine.address, (self._filters, self._raw))
            self.machine.call(self._decimator, filters_at, raw_at, raw_at, STEP)
        if self._narrows:
            self._block[:] = (step.astype("<i4") << 13).tobytes()
            self.machine.call(narrow, self._block_at, self._block_at, STEP)
        else:
            self._block[: 2 * STEP] = step.astype("<i2").tobytes()
        with self.bytecode.counting():
            self.recognizer.take(self._block_at, STEP)
            self.commands += self.recognizer.commands()
        self.bytecode.cycles[CAPTURE] += self._capture
        return self.machine.total_cycles + self.bytecode.cycles.total()

    def by_kernel(self) -> Counter[Kernel]:
        return self.machine.cycles() - self._setting_up

    def by_stage(self) -> Counter[str]:
        totals = self.bytecode.cycles.copy()
        for kernel, cycles in self.by_kernel().items():
            totals[stage_of(source_of(kernel))] += cycles
        return totals


def measure(
    table: bytes, blocks: Iterable[Samples], profile: Profile, *, with_plain: bool = True
) -> Measurement:
    """`blocks` are 16 kHz audio, in pieces of any size."""
    with Machine(profile.arch) as best:
        run = _Run(table, profile, best)
        if profile.arch not in handwritten.ARCHES:
            return _measure(table, blocks, profile, run, run)
        if not with_plain:
            return _measure(table, blocks, profile, run, None)
        with Machine(profile.arch, plain=True) as plain:
            return _measure(table, blocks, profile, run, _Run(table, profile, plain))


def _measure(
    table: bytes, blocks: Iterable[Samples], profile: Profile, run: _Run, plain: _Run | None
) -> Measurement:
    totals = [run.machine.total_cycles]
    for step in _steps(blocks):
        totals.append(run.hear(step))
        if plain and plain is not run:
            plain.hear(step)
    steps = len(totals) - 1
    if not steps:
        raise HarkletError("the audio is shorter than 30 ms; give a few seconds of speech")

    cycles, modelled, least = run.by_stage(), run.bytecode.cycles, run.floors.cycles()
    compiled = plain.by_stage() if plain else None
    kernels = {
        f"{source_of(kernel).stem}.{kernel.function.__name__}": count // steps
        for kernel, count in run.by_kernel().most_common()
    }
    sizes = footprint(run.machine, run.recognizer, profile)
    available = profile.clock_hz * STEP / RATE
    window = min(_WORST_STEPS, steps)
    busiest = max(later - sooner for sooner, later in zip(totals, totals[window:], strict=False))
    return Measurement(
        load=round((totals[-1] - totals[0]) / steps / available, 4),
        worst_load=round(busiest / window / available, 4),
        ram_bytes=sizes.total(),
        table_bytes=len(table),
        seconds=steps * STEP / RATE,
        awake=round(run.floors.frames / 3 / steps, 4),
        stages={
            name: Stage(
                cycles[name] // steps,
                modelled[name] // steps,
                compiled[name] // steps if compiled else None,
                least[name] // steps if name in least else None,
                sizes[name],
            )
            for name in STAGES
        },
        kernels=kernels,
        commands=[command.as_dict() for command in (*run.commands, *run.recognizer.flush())],
    )


def _steps(blocks: Iterable[Samples]) -> Iterator[Samples]:
    left = np.zeros(0, np.int16)
    for block in blocks:
        left = np.concatenate([left, block])
        whole = len(left) - len(left) % STEP
        yield from left[:whole].reshape(-1, STEP)
        left = left[whole:]
