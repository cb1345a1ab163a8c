"""The kernel compiler: what the language means on each processor, and what it refuses."""

import importlib.util
import itertools
import re
import struct
import subprocess

import capstone
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qemu_xtensa
from harklet.kernels import dense, fft, network
from harklet.kernels.narrow import narrow
from harklet.portable import address
from harklet_host import resources
from harklet_host.bench.machine import Machine
from harklet_host.errors import HarkletError
from harklet_host.toolchain import mpy, native
from harklet_host.toolchain.kernels import backend, handwritten, program, thumb_assembler
from harklet_host.toolchain.kernels.machine_code import compile_kernel
from harklet_host.toolchain.kernels.targets import target_for
from harklet_host.toolchain.kernels.translation import KernelError

ARCHES = ("armv6m", "armv7m", "armv7emsp", "rv32imc", "xtensawin")
_names = itertools.count()


def kernel_of(folder, *lines):
    path = folder / f"made_{next(_names)}.py"
    head = "from harklet.kernel_language import *\n@kernel\ndef made(words: Array[i32]) -> int:\n"
    path.write_text(head + "".join(f"    {line}\n" for line in lines))
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.made


def run(machine, kernel, content):
    words = machine.allocate(len(content))
    words[:] = content
    return machine.call(kernel, machine.address(words)), bytes(words)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("kernels")


@pytest.fixture(scope="module")
def machines(tool, folder):
    with qemu_xtensa.machine_on(tool("qemu-xtensa"), folder) as qemu:
        yield [*(Machine(arch, checked=True) for arch in ARCHES), qemu]


NUMBERS = st.sampled_from([0, 1, -1, 7, 95, -33, 255, 2047, -2049, 0x8000, 0xFFFF, 0x12345678])
NUMBERS |= st.integers(-(1 << 31), (1 << 31) - 1)
LOADS = [f"Array[{kind}](words)[{n}]" for kind in ("i8", "u8", "i16", "u16") for n in (1, 5, 300)]
OPERANDS = st.sampled_from(["words[0]", "words[1]", "words[2]", "(words + 9)[-8]", *LOADS])
OPERATIONS = [
    *(f"{{}} {operator} {{}}" for operator in ("+", "-", "*", "&", "|", "^", "& ~", "| ~")),
    *(f"{{}} {operator} {{}}" for operator in ("<", "<=", "==", "!=", ">", ">=")),
    *("{} << ({} & 31)", "{} >> ({} & 31)", "({} << 3) + {}", "({} >> 9 & 63) - ({} >> 20)"),
    *("min({}, {})", "max({}, {})", "abs({}) + -{}", "(not {}) + ({} > 0)"),
    *("{0} if {0} < 0 or {1} & 4 else {1}", "clamp({}, -32768, 32767) ^ {}"),
]
STEPS = st.tuples(st.sampled_from(OPERATIONS), OPERANDS, OPERANDS | NUMBERS.map("({})".format))


@settings(max_examples=12)
@given(st.lists(STEPS, min_size=25, max_size=25), st.lists(NUMBERS, min_size=3, max_size=3))
def test_every_processor_computes_what_python_does(machines, folder, steps, numbers):
    lines = [f"words[{n + 3}] = {form.format(*pair)}" for n, (form, *pair) in enumerate(steps)]
    kernel = kernel_of(folder, *lines, "words[280] = 0", "return words[3] >> 1")
    content = struct.pack("<3i", *numbers) * 100
    interpreted, compiled = bytearray(content), bytearray(content)
    expected = kernel.interpret(address(interpreted)), interpreted
    assert (kernel(address(compiled)), compiled) == expected
    for machine in machines:
        assert run(machine, kernel, content) == expected, machine.arch


def test_every_processor_reaches_the_far_end_of_a_large_frame(machines, folder):
    lines = ["own = Array[i32].local(400)", "own[398] = 7", "own[399] = 0"]
    kernel = kernel_of(folder, *lines, "return own[words[0]] + 2 * own[words[1]]")
    for machine in machines:
        assert run(machine, kernel, struct.pack("<2i", 398, 399))[0] == 7, machine.arch


@pytest.mark.parametrize("arch", ARCHES)
@pytest.mark.parametrize(
    "stray", ["words[2] = 0", "return words[-1]", "return Array[i32](words, 2)[0]"]
)
def test_a_stray_or_unaligned_access_is_caught(folder, arch, stray):
    with Machine(arch, checked=True) as machine, pytest.raises(ValueError, match="outside"):
        run(machine, kernel_of(folder, stray), bytes(8))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("return words[0] // 3", "no FloorDiv"),
        ("words = 0", "one type"),
        ("return len(words)", "cannot call"),
        ("return 0 < words[0] < 9", "cannot compare"),
        ("assert words[0]", "cannot run this Assert"),
    ],
)
def test_what_is_not_in_the_language_is_refused_at_its_line(folder, line, message):
    with pytest.raises(KernelError, match=message) as raised:
        compile_kernel(kernel_of(folder, "pass", line), "armv6m")
    assert raised.value.lineno == 5


def test_an_architecture_with_no_back_end_is_named():
    with pytest.raises(HarkletError, match="cannot compile for armv6,"):
        compile_kernel(narrow, "armv6")


def test_bench_refuses_an_argument_that_a_board_would_misread():
    with Machine("armv6m") as machine, pytest.raises(TypeError, match="3 integers"):
        machine.call(narrow, 0, 0, False)


def test_micropython_may_give_an_address_as_a_long_integer(tool, tmp_path):
    """As an ESP32-C6 does, whose memory lies above 2**30."""
    stub = native.compile_text("@micropython.viper\ndef narrow(): pass", "x64", "made.py")
    (tmp_path / "made.mpy").write_bytes(
        mpy.with_viper_code(stub, [compile_kernel(narrow, "x64").code])
    )
    main = """
import array, made, uctypes
words = array.array("i", [-5 << 13])
at = uctypes.addressof(words)
print(made.narrow(at + (1 << 64), at, 1), words[0] & 0xFFFF)
"""
    printed = subprocess.check_output([tool("micropython"), "-c", main], cwd=tmp_path, text=True)
    assert printed.split() == ["1", str(-5 & 0xFFFF)]


def test_the_cache_gives_nothing_stale_or_damaged(folder, tmp_path, monkeypatch):
    def code(line):
        target = target_for("armv6m")
        return backend.emit(program.for_micropython(kernel_of(folder, line), target), target)

    monkeypatch.setenv("HARKLET_CACHE", str(tmp_path))
    first = code("return 1")
    (stored,) = tmp_path.glob("kernels/*")
    written = stored.stat().st_ino
    assert code("return 1") == first != code("return 2")
    assert stored.stat().st_ino == written
    stored.write_bytes(stored.read_bytes()[:-1])
    assert code("return 1") == first
    monkeypatch.setenv("HARKLET_CACHE", str(stored))  # where no folder can be made
    assert code("return 1") == first


BY_HAND = [
    (kernel, arch)
    for kernel in (dense.multiply, network.convolve, fft.transform)
    for arch in ("armv6m", "armv7emsp")
    if handwritten.source_for(kernel, arch)
]


def test_little_is_written_by_hand():
    sources = set(resources.firmware().rglob("*.s"))
    assert sources == {handwritten.source_for(*each) for each in BY_HAND}
    assert sum(len(source.read_text().splitlines()) for source in sources) <= 800


@pytest.mark.parametrize(("kernel", "arch"), BY_HAND)
def test_a_disassembler_reads_each_instruction_as_it_was_written(kernel, arch):
    def operands(text, names):
        text = re.sub(r"#([^,\]]+)", lambda n: f"#{eval(n[1], dict(names)) & 0xFFFFFFFF}", text)
        parts = re.findall(r"#?\w+", text.replace("#0]", "]"))
        return list(dict.fromkeys(parts))  # it may write the destination twice

    disassembler = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB)
    disassembler.syntax = capstone.CS_OPT_SYNTAX_NOREGNAME
    source, names = handwritten.source_for(kernel, arch).read_text(), kernel.function.__globals__
    for line, code in thumb_assembler.listing(source, names, wide=arch != "armv6m"):
        (found,) = disassembler.disasm(code, 0)
        mnemonic, written = line.split(maxsplit=1)
        assert found.mnemonic.removesuffix(".w") == mnemonic.removesuffix(".w"), line
        if not mnemonic.startswith(("b", "cb")):
            assert operands(found.op_str, {}) == operands(written, names), line


@pytest.mark.parametrize(
    "line", ["mla r0, r1, r2, r3", "adds r8, #1", "ldr r0, [r1, #2]", "push {r5, r4}"]
)
def test_what_an_m0_cannot_run_is_not_assembled(line):
    with pytest.raises(SyntaxError):
        thumb_assembler.assemble(line, {}, wide=False)
