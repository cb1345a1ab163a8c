"""The firmware as a board runs it: .mpy files, with the kernels in its own machine code."""

import functools
import subprocess
import tempfile
from pathlib import Path

import mpy_cross

from . import folding, resources
from .errors import HarkletError

MPY_VERSION = (6, 3)  # of native code, in MicroPython 1.23 and newer
# In the order in which `sys.implementation._mpy` and a .mpy header number them.
ARCHES = [None, "x86", "x64", "armv6", "armv6m", "armv7m", "armv7em", "armv7emsp", "armv7emdp"]
ARCHES += ["xtensa", "xtensawin", "rv32imc", "rv64imc"]

_HOST_ONLY = {"desktop"}
_DSP = {"armv7em", "armv7emsp", "armv7emdp"}
# A module whose name has one of these endings is for those processors alone.
_ONLY_FOR = {"_thumb": {"armv6m", "armv7m", *_DSP}, "_dsp": _DSP}


def compile_module(source: Path, arch: str, name: str | None = None) -> bytes:
    """The .mpy of one file. `name` is what a traceback calls it."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "module.mpy"
        arguments = [f"-march={arch}", "-s", name or source.name, "-o", str(output), str(source)]
        compiler = mpy_cross.run(*arguments, stderr=subprocess.PIPE, encoding="utf-8")
        complaint = compiler.communicate()[1]
        if compiler.returncode:
            shown = name or str(source)
            complaint = complaint.strip().replace(str(source), shown)
            raise HarkletError(f"MicroPython cannot compile {shown}:\n{complaint}")
        return output.read_bytes()


def compile_folded(source: Path, arch: str) -> bytes:
    """The .mpy of one of the firmware's own files, with its constants written in place."""
    with tempfile.TemporaryDirectory() as folder:
        folded = Path(folder) / source.name
        folded.write_text(folding.fold(source), encoding="utf-8")
        return compile_module(folded, arch, source.name)


@functools.cache
def compile_firmware(arch: str) -> dict[str, bytes]:
    """Every module that such a board needs, by its path: "harklet/kernels/fft.mpy"."""
    package = resources.firmware()
    modules = {}
    for source in sorted(package.rglob("*.py")):
        if _is_for(source.stem, arch):
            path = source.relative_to(package.parent).with_suffix(".mpy").as_posix()
            modules[path] = compile_folded(source, arch)
    return modules


def _is_for(module: str, arch: str) -> bool:
    return module not in _HOST_ONLY and all(
        arch in arches for ending, arches in _ONLY_FOR.items() if module.endswith(ending)
    )
