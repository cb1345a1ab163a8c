"""The processors that kernels are compiled for."""

from dataclasses import dataclass

from harklet_host.errors import HarkletError


@dataclass(frozen=True)
class Target:
    triple: str
    cpu: str
    features: str = ""
    word_bits: int = 32
    far_addresses: bool = True  # whether an address may be too large for MicroPython's small int


_M4 = Target("thumbv7em-none-eabi", "cortex-m4", "+strict-align,+soft-float,-fpregs")

# LLVM as llvmlite builds it has no Xtensa, so `xtensa` translates its RISC-V. That is held to
# the 14 registers that can be had, and given the extensions for which Xtensa has instructions.
_RESERVED = ",".join(f"+reserve-x{number}" for number in range(18, 32))
XTENSA = Target(
    "riscv32-none-elf", "generic-rv32", f"+m,+zba,+zbb,+xtheadbb,{_RESERVED}", far_addresses=False
)

# By mpy-cross's name for the architecture.
_TARGETS = {
    "armv6m": Target("thumbv6m-none-eabi", "cortex-m0plus", "+strict-align", far_addresses=False),
    "armv7m": Target("thumbv7m-none-eabi", "cortex-m3", "+strict-align"),
    "armv7em": _M4,
    "armv7emsp": _M4,
    "armv7emdp": _M4,
    "rv32imc": Target("riscv32-none-elf", "generic-rv32", "+m,+c"),
    "xtensawin": XTENSA,
    "x64": Target("x86_64-none-elf", "x86-64", "-sse,+soft-float", word_bits=64),
}


def target_for(arch: str) -> Target:
    if arch not in _TARGETS:
        raise HarkletError(f"Harklet cannot compile for {arch}, but for {', '.join(_TARGETS)}")
    return _TARGETS[arch]
