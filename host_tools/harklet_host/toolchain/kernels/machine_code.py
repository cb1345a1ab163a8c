"""A kernel as one block of a board's machine code, which runs at any address."""

import functools
import struct
from dataclasses import dataclass, replace

from harklet.kernel_language import Kernel
from harklet_host.toolchain.kernels import (
    backend,
    elf,
    handwritten,
    high_registers,
    program,
    xtensa,
)
from harklet_host.toolchain.kernels.targets import XTENSA, target_for


@dataclass(frozen=True)
class MachineCode:
    code: bytes  # it starts with its entry
    functions: dict[Kernel, int]  # the offset of each kernel within it


@functools.cache
def compile_kernel(kernel: Kernel, arch: str, plain: bool = False) -> MachineCode:
    """`plain` leaves out what is written by hand."""
    target = target_for(arch)
    kernels = {program.name_of(each): each for each in program.reached(kernel)}
    written = {name: handwritten.code_for(each, arch) for name, each in kernels.items()}
    by_hand = {name: code for name, code in written.items() if code and not plain}
    source = program.for_micropython(kernel, target, by_hand)
    if target is XTENSA:
        code, offsets = xtensa.translate(backend.emit(source, target, as_text=True).decode())
    else:
        made = elf.read(backend.emit(source, target))
        text = made.text
        if arch == "armv6m" and len(kernels) > 1:  # a lone kernel is too small to gain
            text = high_registers.rewrite(made, backend.emit(source, target, as_text=True).decode())
        before = high_registers.SAVING if text != made.text else b""
        code, offsets = _link(replace(made, text=text), by_hand, arch)
        code, offsets = before + code, {name: len(before) + at for name, at in offsets.items()}
    found = {kernels[name]: offset for name, offset in offsets.items() if name in kernels}
    return MachineCode(code, {kernel: 0} | found)


def _link(
    made: elf.ObjectFile, by_hand: dict[str, bytes], arch: str
) -> tuple[bytes, dict[str, int]]:
    """Only Thumb's calls are left for a linker."""
    code = bytearray(made.text)
    offsets = {name: offset & ~1 for name, offset in made.functions.items()}
    for name, function in by_hand.items():
        code += bytes(-len(code) % 4)
        offsets[name] = len(code)
        code += function
    for at, name in made.references:
        if name not in offsets or not arch.startswith("arm"):
            raise NotImplementedError(f"on {arch}, a kernel needs {name or 'a table'} from outside")
        halfwords = offsets[name] - (at + 4) >> 1
        struct.pack_into(
            "<HH", code, at, 0xF000 | halfwords >> 11 & 0x7FF, 0xF800 | halfwords & 0x7FF
        )
    return bytes(code), offsets
