"""Runs Xtensa code under QEMU, which shares nothing with our assembler and interpreter."""

import os
import struct
import subprocess
from contextlib import contextmanager

from harklet_host.bench.machine import Machine
from harklet_host.bench.memory import BASE, SIZE, Memory
from harklet_host.toolchain.kernels.xtensa_assembler import Assembler

_LOADED_AT = 0x400000
_HEADERS = 52 + 32
_READ, _WRITE, _MMAP2, _EXIT = 12, 13, 80, 118
_DEPTH = 4  # of calls around a kernel, so that register windows overflow and come back


class _Server(Assembler):
    """Maps the machine's memory. Then reads a function and four arguments, and writes a result."""

    def __init__(self, descriptor):
        super().__init__()
        self._system(_MMAP2, BASE, SIZE, 7, 0x11, descriptor, 0)
        self._call_the_next(0x15)  # call4, as the first frame has no room to save more
        self.label("serve")
        self.constant(7, _LOADED_AT)
        self._system(_READ, 0, _LOADED_AT, 20)
        self.transfer("beqz", "end", 2)
        self._call_the_next(0x25, then="reply")
        for _ in range(_DEPTH):
            self._call_the_next(0x25)
        self.constant(7, _LOADED_AT)
        for register in range(9, 14):
            self.access("l32i", register, 7, 4 * (register - 9))
        self._items.append(b"\xe0\x09\x00")  # callx8 a9
        self.move(2, 10)
        self.leave(windowed=True)
        self.label("reply")
        self.access("s32i", 10, 7, 0)
        self._system(_WRITE, 1, _LOADED_AT, 4)
        self.transfer("j", "serve")
        self.label("end")
        self._system(_EXIT, 0)

    def _system(self, call, *arguments):
        for register, value in zip((2, 6, 3, 4, 5, 8, 9), (call, *arguments), strict=False):
            self.constant(register, value)
        self._items.append(b"\x00\x50\x00")

    def _call_the_next(self, call, then=None):
        """Call the code that comes after this, and return its result."""
        name = str(len(self._items))
        self.transfer("j", name)
        self.label(name, alignment=4)
        self._items.append((1 << 6 | call).to_bytes(3, "little"))  # to 8 bytes on
        if then:
            self.transfer("j", then)
        else:
            self.move(2, 10)
            self.leave(windowed=True)
        self.label(name + ".next", alignment=4)
        self.enter_window(48)


class _Qemu:
    def __init__(self, memory, process):
        self.load, self._process = memory.add_code, process

    def call(self, function, arguments):
        os.write(self._process.stdin.fileno(), struct.pack("<5I", function, *arguments))
        return struct.unpack("<I", self._process.stdout.read(4))[0], 0


@contextmanager
def machine_on(qemu, folder):
    with (folder / "memory").open("w+b") as file:
        file.truncate(SIZE)
        code = _Server(file.fileno()).finish()[0]
        size = _HEADERS + len(code)
        elf = b"\x7fELF\1\1\1" + bytes(9)
        elf += struct.pack("<HH5I6H", 2, 94, 1, _LOADED_AT + _HEADERS, 52, 0, 0, 52, 32, 1, 0, 0, 0)
        elf += struct.pack("<8I", 1, 0, _LOADED_AT, _LOADED_AT, size, size, 7, 4096)
        (folder / "server").write_bytes(elf + code)
        (folder / "server").chmod(0o755)
        command = [qemu, "-cpu", "dc233c", folder / "server"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with (
            subprocess.Popen(command, pass_fds=[file.fileno()], **pipes) as process,
            Machine("xtensawin", memory=Memory(file.fileno())) as machine,
        ):
            machine.processor = _Qemu(machine.memory, process)
            yield machine
