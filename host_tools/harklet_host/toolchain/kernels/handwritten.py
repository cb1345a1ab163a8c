"""The few kernels that have assembler beside their Python: `NAME_m0.s` or `NAME_dsp.s`."""

from pathlib import Path

from harklet.kernel_language import Kernel
from harklet_host.toolchain.kernels import thumb_assembler

# The kind of file for each architecture. The M4 and the M33 have the DSP instructions.
ARCHES = {"armv6m": "m0", "armv7em": "dsp", "armv7emsp": "dsp", "armv7emdp": "dsp"}


def source_for(kernel: Kernel, arch: str) -> Path | None:
    name = f"{kernel.function.__name__}_{ARCHES.get(arch)}.s"
    path = Path(kernel.function.__code__.co_filename).with_name(name)
    return path if path.is_file() else None


def code_for(kernel: Kernel, arch: str) -> bytes | None:
    path = source_for(kernel, arch)
    if not path:
        return None
    source = path.read_text(encoding="utf-8")
    return thumb_assembler.assemble(source, kernel.function.__globals__, wide=arch != "armv6m")
