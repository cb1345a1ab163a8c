"""Runs LLVM, through a cache that is keyed by all that decides the output."""

import contextlib
import functools
import hashlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import llvmlite

from harklet_host import resources
from harklet_host.toolchain.kernels.targets import Target

# Only the passes that tidy up after the translation. The usual ones rearrange loops to suit a
# processor with many registers, and here do worse than the source as it is written.
_PASSES = "always_inliner sroa sccp sroa jump_threading loop_rotate global_dead_code_eliminate"
# Likewise for the code generator: each option's setting, and its default.
_OPTIONS = {
    "disable-lsr": ("true", "false"),
    "enable-misched": ("false", "true"),
    "pre-RA-sched": ("source", "default"),
}


def emit(program: str, target: Target, *, as_text: bool = False) -> bytes:
    """An object file, or its assembly language."""
    key = repr((program, target, as_text, llvmlite.__version__, _own_source()))
    path = resources.cache() / "kernels" / hashlib.sha256(key.encode()).hexdigest()
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            return stored[32:]
    output = _run_llvm(program, target, as_text)
    with contextlib.suppress(OSError):  # without a cache it is only slower
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(hashlib.sha256(output).digest() + output)
        os.replace(file.name, path)
    return output


def machine_for(target: Target) -> Any:
    """A new one, as an execution engine takes its machine over."""
    found = llvm().Target.from_triple(target.triple)
    return found.create_target_machine(
        target.cpu, target.features, opt=2, reloc="pic", codemodel="small"
    )


@functools.cache
def llvm() -> Any:
    """Imported late: a board's code is usually in the cache."""
    from llvmlite import binding

    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    return binding


def _run_llvm(program: str, target: Target, as_text: bool) -> bytes:
    machine = machine_for(target)
    machine.set_asm_verbosity(True)
    module = llvm().parse_assembly(program)
    module.triple, module.data_layout = target.triple, str(machine.target_data)
    module.verify()
    passes = llvm().create_new_module_pass_manager()
    for name in _PASSES.split():
        getattr(passes, f"add_{name}_pass")()
    passes.run(module, llvm().create_pass_builder(machine, llvm().create_pipeline_tuning_options()))
    with _options():
        return bytes(
            machine.emit_assembly(module).encode() if as_text else machine.emit_object(module)
        )


@contextlib.contextmanager
def _options() -> Iterator[None]:
    """They hold for the whole process, so numba would get them too."""
    for name, (setting, _) in _OPTIONS.items():
        llvm().set_option("", f"-{name}={setting}")
    try:
        yield
    finally:
        for name, (_, default) in _OPTIONS.items():
            llvm().set_option("", f"-{name}={default}")


@functools.cache
def _own_source() -> str:
    return Path(__file__).read_text(encoding="utf-8")
