"""A measurement as text, with what was counted and what was assumed."""

import textwrap

from harklet_host.bench.measure import Measurement
from harklet_host.bench.timing import XTENSA_CYCLES_PER_INSTRUCTION
from harklet_host.compiler.profiles import Profile

_TIMING = {
    "armv6m": "at the Cortex-M0+'s timings",
    "xtensawin": f"at an assumed {XTENSA_CYCLES_PER_INSTRUCTION} cycles an instruction",
    "rv32imc": "at two cycles a load or a taken branch, and one for the rest",
}
_OTHER_TIMING = "at the Cortex-M4's timings, with no overlap of loads"


def describe(measured: Measurement, profile: Profile) -> str:
    rows = [["cycles a 30 ms step", "total", "modelled", "all compiled", "floor", "bytes"]]
    for name, stage in measured.stages.items():
        numbers = (stage.cycles, stage.modelled, stage.plain, stage.floor, stage.bytes)
        rows.append([name, *(f"{number:,}" if number else "-" for number in numbers)])
    return "\n".join(
        [
            f"{profile.title} at {profile.clock_hz / 1e6:g} MHz, emulated, "
            f"on {measured.seconds:.1f} s of audio, awake for {measured.awake:.0%}",
            "",
            f"load         {measured.load:.3f} of one core",
            f"worst_load   {measured.worst_load:.3f} in the busiest 300 ms",
            f"ram_bytes    {measured.ram_bytes:,} of code, table and buffers",
            f"table_bytes  {measured.table_bytes:,}",
            "",
            *(f"{name:<20}" + "".join(f"{cell:>13}" for cell in cells) for name, *cells in rows),
            "",
            *_remarks(measured, profile),
            textwrap.fill(
                "The kernels' machine code is counted instruction by instruction, "
                f"{_TIMING.get(profile.arch, _OTHER_TIMING)}. Bytecode and capture are modelled. "
                "Nothing is from a real board, and misses of the flash cache are left out.",
                width=85,
            ),
        ]
    )


def _remarks(measured: Measurement, profile: Profile) -> list[str]:
    remarks = []
    if measured.load >= 1:
        remarks += ["This board cannot keep up. Use a smaller grammar or model.", ""]
    return remarks
