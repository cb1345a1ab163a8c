"""The firmware as a board runs it: .mpy files, with the kernels in its own machine code."""

import ast
import functools
import os
import subprocess
import tempfile
from pathlib import Path

import mpy_cross

from harklet_host.errors import HarkletError
from harklet_host.toolchain import linking, mpy
from harklet_host.toolchain.kernels.machine_code import compile_kernel
from harklet_host.toolchain.syntax import Parts, statements_of

MPY_VERSION = (6, 3)  # of native code, in MicroPython 1.23 and newer
# In the order in which `sys.implementation._mpy` and a .mpy header number them.
ARCHES = [None, "x86", "x64", "armv6", "armv6m", "armv7m", "armv7em", "armv7emsp", "armv7emdp"]
ARCHES += ["xtensa", "xtensawin", "rv32imc", "rv64imc"]


def compile_module(source: Path, arch: str, name: str | None = None, *options: str) -> bytes:
    """The .mpy of one file. `name` is what a traceback calls it."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "module.mpy"
        arguments = [f"-march={arch}", "-s", name or source.name, "-o", str(output), str(source)]
        compiler = mpy_cross.run(*options, *arguments, stderr=subprocess.PIPE, encoding="utf-8")
        complaint = compiler.communicate()[1]
        if compiler.returncode:
            shown = name or str(source)
            complaint = complaint.strip().replace(str(source), shown)
            raise HarkletError(f"MicroPython cannot compile {shown}:\n{complaint}")
        return output.read_bytes()


def compile_text(text: str, arch: str, name: str, *options: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "module.py"
        source.write_text(text, encoding="utf-8")
        return compile_module(source, arch, name, *options)


def compile_entry(entry: str, arch: str) -> bytes:
    """The .mpy of one of a board's modules. It has no line numbers, which would mean nothing."""
    return _compile_entry(entry, arch, _keeps_names())


def compile_extended(entry: str, source: Path, arch: str) -> bytes:
    """The same, with the code of `source` at its end."""
    return _compile(linking.link_extended(entry, source, _keeps_names()), entry, arch)


def _keeps_names() -> bool:
    return bool(os.environ.get("HARKLET_KEEP_NAMES"))


@functools.cache
def _compile_entry(entry: str, arch: str, keep_names: bool) -> bytes:
    return _compile(linking.link(keep_names)[entry], entry, arch)


def compile_alone(entry: str, arch: str) -> bytes:
    """The .mpy of a capture, which runs without the rest of the firmware."""
    return _compile(linking.link_alone(entry), entry, arch)


def _compile(parts: Parts, entry: str, arch: str) -> bytes:
    codes = [compile_kernel(kernel, arch).code for kernel in linking.kernels_in(parts)]
    text = ast.unparse(ast.Module(statements_of(parts), []))
    # A traceback calls it by a name that the board holds already.
    return mpy.with_viper_code(compile_text(text, arch, entry, "-O3"), codes)


def compile_firmware(arch: str) -> dict[str, bytes]:
    """Every module that such a board needs, by its path: "harklet/table.mpy"."""
    return {f"harklet/{entry}.mpy": compile_entry(entry, arch) for entry in linking.MODULES}
