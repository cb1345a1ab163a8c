"""The firmware on an emulated processor: its Python runs here, and its kernels there.

Each `Machine` imports a copy of the firmware of its own, folded as a board's is, in which
`portable` is replaced. So buffers are in the emulated memory, and a kernel is the machine code
that mpy-cross made of it.
"""

import __future__

import functools
import importlib
import importlib.abc
import itertools
import struct
import sys
from collections import Counter
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, Self

from harklet_host import resources
from harklet_host.bench import mpy
from harklet_host.bench.memory import Memory
from harklet_host.bench.processors import Unicorn
from harklet_host.bench.xtensa import Xtensa
from harklet_host.toolchain import folding, linking, native

_CONVERSIONS = (3, 4)  # the entries of MicroPython's table of functions that box and unbox
_copies = itertools.count()


@functools.cache
def compiled(source: Path, arch: str) -> mpy.Module:
    return mpy.read(native.compile_text(folding.fold(source), arch, source.name))


class Machine(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """`plain` keeps to the viper kernels. `cycles` and `calls` count by "module.kernel"."""

    def __init__(self, arch: str, *, plain: bool = False) -> None:
        self.arch = arch
        self.memory = Memory()
        self.processor = Xtensa(self.memory) if arch == "xtensawin" else Unicorn(arch, self.memory)
        self.cycles: Counter[str] = Counter()
        self.calls: Counter[str] = Counter()
        self.watchers: list[Callable[[str, tuple[int, ...]], None]] = []  # told of each call
        self.owners: dict[int, str] = {}  # the module that allocated the buffer at each address
        self.address = self.memory.address
        self._loaded: Counter[Path] = Counter()
        self._frame = self._viper_frame()
        self._frame_at = self.address(self._frame)

        self._package = f"_harklet_{next(_copies)}"
        package = sys.modules[self._package] = ModuleType(self._package)
        package.__path__ = []
        portable = sys.modules[self._package + ".portable"] = ModuleType("portable")
        vars(portable).update(address=self.address, allocate=self.allocate)
        sys.meta_path.append(self)
        twins = {name: has and not plain for name, has in linking.twins_for(arch).items()}
        vars(self.module("kernels")).update(twins)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        """Let its copy of the firmware be collected."""
        sys.meta_path.remove(self)
        for name in [name for name in sys.modules if name.partition(".")[0] == self._package]:
            del sys.modules[name]

    def module(self, name: str) -> Any:
        """A module of the firmware: "recognizer", "kernels.dense"."""
        return importlib.import_module(f"{self._package}.{name}")

    def allocate(self, size: int) -> memoryview:
        buffer = self.memory.allocate(size)
        if size:
            self.owners[self.address(buffer)] = Path(sys._getframe(1).f_code.co_filename).stem
        return buffer

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        package, *parts = name.split(".")
        if package != self._package:
            return None
        place = resources.firmware().joinpath(*parts)
        source = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
        spec = ModuleSpec(name, self, origin=str(source), is_package=place.is_dir())
        return spec if source.is_file() else None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ and module.__spec__.origin
        source = Path(module.__spec__.origin)
        vars(module)["micropython"] = SimpleNamespace(viper=self._kernel, asm_thumb=self._kernel)
        unevaluated = __future__.annotations.compiler_flag
        exec(compile(folding.fold(source), source, "exec", unevaluated), vars(module))

    def _viper_frame(self) -> memoryview:
        """Four arguments, then one object that serves as function, context and constants."""
        frame = self.memory.allocate(4 * 200)
        at = self.address(frame)
        itself, constants, functions = at + 16, at + 32, at + 4 * 72
        struct.pack_into("<4I", frame, 16, 0, itself, 0, constants)
        struct.pack_into("<64I", frame, 32, *[functions] * 64)
        for entry in _CONVERSIONS:
            struct.pack_into("<I", frame, 4 * (72 + entry), self.processor.identity)
        return frame

    def _kernel(self, definition: Callable[..., Any]) -> Callable[..., int]:
        source = Path(definition.__code__.co_filename)
        natives = [f for f in compiled(source, self.arch).body.walk() if f.kind != mpy.BYTECODE]
        function = natives[self._loaded[source]]  # machine code has no name, but is in order
        self._loaded[source] += 1
        entry = self.processor.load(function.code)
        name = f"{source.stem}.{definition.__name__}"

        def call(*arguments: int) -> int:
            for watcher in self.watchers:
                watcher(definition.__name__, arguments)
            if function.kind == mpy.VIPER:
                words = [value & 0xFFFFFFFF for value in arguments]
                struct.pack_into(f"<{len(words)}I", self._frame, 0, *words)
                arguments = (self._frame_at + 16, len(words), 0, self._frame_at)
            result, cycles = self.processor.call(entry, arguments)
            self.cycles[name] += round(cycles)
            self.calls[name] += 1
            return (result ^ 1 << 31) - (1 << 31)

        return call
