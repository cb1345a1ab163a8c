"""The desktop, real MicroPython, 32-bit viper and the assembler give the same bits."""

import functools
import json
import os
import re
import struct
import subprocess

import capstone
import numpy as np
import pytest
import unicorn
from hypothesis import given, settings
from hypothesis import strategies as st

import kernel_trace
import stages
from benchmarks.speed import names_table
from harklet import portable
from harklet.kernels import search
from harklet_host import api, audio, resources
from harklet_host.bench import memory
from harklet_host.bench.machine import Machine
from harklet_host.compiler import grammar
from harklet_host.model.acoustic import Model
from harklet_host.model.packing_frontend import frontend_sections
from harklet_host.model.packing_network import network_sections
from harklet_host.toolchain import folding

PROCESSORS = {
    "M0+ assembler": ("armv6m", False),
    "M33 assembler": ("armv7emsp", False),
    "M0+ viper": ("armv6m", True),
    "Xtensa viper": ("xtensawin", True),
    "RISC-V viper": ("rv32imc", True),
}
ASSEMBLER = [
    *sorted(resources.firmware().glob("kernels/*_thumb.py")),
    *sorted(resources.firmware().glob("kernels/*_dsp.py")),
]


@pytest.fixture(scope="module")
def machines():
    return {name: Machine(arch, plain=plain) for name, (arch, plain) in PROCESSORS.items()}


def sound(kind, level, random):
    time = np.arange(2500)
    if kind == "noise":
        return random.normal(0, level, len(time)) + random.integers(-30000, 30000)
    if kind == "clicks":
        return np.where(random.random(len(time)) < 0.005, 2 * level, 0) - level
    return level * np.cos(time * {"tone": random.uniform(0, np.pi), "fastest": np.pi}[kind])


def front_end_case(seed, kind="noise", level=3000, rate=16000, chunk=333, every=1):
    samples = np.clip(sound(kind, level, np.random.default_rng(seed)), -32768, 32767)
    return {
        "stage": "front_end",
        "sections": [content.hex() for _, content in frontend_sections()],
        "samples": samples.astype("<i2").tobytes().hex(),
        **{"rate": rate, "chunk": chunk, "every": every},
    }


def scorer_case(seed, channels=48, senones=47, extreme=False):
    network = stages.random_network(seed, channels, extreme=extreme)
    features = stages.random_features(seed, 6, extreme) + 128
    return {
        "stage": "scorer",
        "sections": [content.hex() for _, content in network_sections(network)],
        "senones": senones,
        "features": [bytes(step.tolist()).hex() for step in features],
    }


GRAMMARS = {
    "loops": "public <a> = ((0..99) {n} | red | read [it] | blue)+;"
    "public <b> = no; public <c> = go;",
    "keywords": "<WAKE> = hey you; <ALWAYS> = <a>; public <a> = stop; public <b> = left;"
    "public <c> = <GARBAGE> (call | cancel) <GARBAGE> now;",
}


@functools.cache
def table_for(name):
    if name == "names":  # several pages, and the larger beam
        return names_table(300, "pico").hex()
    return api.compile_grammar(grammar.loads(GRAMMARS[name], name), Model.load("small")).hex()


def search_case(seed, name="loops", spread=24, steps=70):
    random = np.random.default_rng(seed)
    costs = random.integers(0, spread, (steps, Model.load("small").info["senones"]), np.uint8)
    costs[np.arange(steps) % 40 > 29, 0] = 0  # pauses
    return {
        "stage": "searcher",
        "table": table_for(name),
        "settings": [(35, search.IS_OPEN, 0), (45, search.IS_OPEN, 1)],
        "costs": [step.tobytes().hex() for step in costs],
    }


def assert_the_same_everywhere(machines, case):
    expected = kernel_trace.trace(portable, kernel_trace.load, case)
    assert len(expected) > 10
    for name, machine in machines.items():
        notes = kernel_trace.trace(machine, machine.module, case)
        for made, wanted in zip(notes, expected, strict=True):
            assert made == wanted, f"{name}: {made[0]}"
    return expected


@settings(max_examples=25)
@given(
    seed=st.integers(0, 1 << 30),
    kind=st.sampled_from(["noise", "clicks", "tone", "fastest"]),
    level=st.sampled_from([0, 1, 40, 3000, 32768, 10**7]),
    rate=st.sampled_from([16000, 8000]),
    chunk=st.sampled_from([77, 480, 9999]),
    every=st.sampled_from([1, 2, 5]),
)
def test_each_kernel_of_the_front_end(machines, seed, kind, level, rate, chunk, every):
    assert_the_same_everywhere(machines, front_end_case(seed, kind, level, rate, chunk, every))


@settings(max_examples=20)
@given(
    seed=st.integers(0, 1 << 30),
    channels=st.sampled_from([16, 96, 256]),
    senones=st.sampled_from([1, 47, 48]),
    extreme=st.booleans(),
)
def test_each_kernel_of_the_scorer(machines, seed, channels, senones, extreme):
    assert_the_same_everywhere(machines, scorer_case(seed, channels, senones, extreme))


@settings(max_examples=12)
@given(
    seed=st.integers(0, 1 << 30),
    name=st.sampled_from([*GRAMMARS, "names"]),
    spread=st.sampled_from([1, 8, 24, 80, 256]),
)
def test_each_kernel_of_the_search(machines, seed, name, spread):
    assert_the_same_everywhere(machines, search_case(seed, name, spread))


def test_the_search_when_its_counters_are_at_their_limits(machines):
    case = search_case(1, steps=300)
    case["settings"] = [(0, search.GARBAGE_COST, 255), (70, search.START, 0)]
    case["costs"] = ["ff" * (len(step) // 2) for step in case["costs"]]
    assert_the_same_everywhere({"M0+": machines["M0+ assembler"]}, case)


def test_a_real_order_from_end_to_end(machines, shared, tool, tmp_path):
    case = {
        "stage": "recognizer",
        "table": api.build(shared / "grammars/orders.gram").hex(),
        "samples": audio.read(shared / "speech/orders/0075d273.flac").tobytes().hex(),
    }
    expected = assert_the_same_everywhere(machines, case)
    assert expected[-1][1], "the order was not heard"
    assert on_micropython(tool, tmp_path, case) == expected


def on_micropython(tool, folder, case):
    (folder / "case.json").write_text(json.dumps(case))
    printed = subprocess.check_output(
        [tool("micropython"), "-X", "heapsize=16M", kernel_trace.__file__, folder / "case.json"],
        env={**os.environ, "MICROPYPATH": f".frozen:{resources.firmware().parent}"},
    )
    return json.loads(printed)


CASES = {
    "noise": lambda: front_end_case(1),
    "loudest": lambda: front_end_case(2, "fastest", 10**7),
    "telephone": lambda: front_end_case(3, "clicks", 32768, 8000, every=5),
    "network": lambda: scorer_case(4),
    "extreme network": lambda: scorer_case(5, 256, extreme=True),
    "search": lambda: search_case(6, "names"),
}


@pytest.mark.parametrize("name", CASES)
def test_each_kernel_on_real_micropython(tool, tmp_path, name):
    case = CASES[name]()
    expected = kernel_trace.trace(portable, kernel_trace.load, case)
    assert on_micropython(tool, tmp_path, case) == expected


@pytest.mark.parametrize("arch", ["armv6m", "armv7emsp"])
def test_the_assembler_keeps_to_its_buffers_and_restores_registers(arch):
    machine = Machine(arch)
    engine, strays = machine.processor.engine, []
    kept = [getattr(unicorn.arm_const, f"UC_ARM_REG_R{n}") for n in range(4, 12)]
    for register in kept:
        engine.reg_write(register, register)

    def check(engine, access, at, size, value, data):
        stack = range(engine.reg_read(unicorn.arm_const.UC_ARM_REG_SP) - 36, memory.STACK_TOP)
        buffers = machine.memory.live.items()
        inside = at in stack or any(0 <= at - start <= length - size for start, length in buffers)
        if at % size or not inside:  # an M0+ faults on an unaligned address; Unicorn does not
            strays.append(at)

    engine.hook_add(unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE, check)
    front = front_end_case(6, rate=8000, every=9)
    scorer = scorer_case(7, channels=112, extreme=True)
    for case in (front, {**scorer, "features": scorer["features"][:2]}):
        kernel_trace.trace(machine, machine.module, case)
    assert len(machine.calls) == 12 and not strays
    assert [engine.reg_read(register) for register in kept] == kept


@pytest.mark.parametrize("source", ASSEMBLER, ids=lambda source: source.stem)
def test_each_spelled_out_instruction_is_the_one_that_is_there(source):
    disassembler = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB)
    disassembler.syntax = capstone.CS_OPT_SYNTAX_NOREGNAME
    text = source.read_text()
    lines = re.findall(r"data\(2, (.*)\)  # ([^;\n]*)", text)
    assert len(lines) == text.count("data(")
    for numbers, spelled in lines:
        halfwords = [int(number, 16) for number in numbers.split(",")]
        assert len(halfwords) == 1 or source.stem.endswith("_dsp"), "an M0+ has no wide forms"
        (found,) = disassembler.disasm(struct.pack(f"<{len(halfwords)}H", *halfwords), 0)
        assert f"{found.mnemonic} {found.op_str}" == spelled


@pytest.mark.parametrize("name", ["beam", "advance", "records"])
def test_a_kernels_copies_of_constants_are_true(name):
    def defined(module):
        values = folding.constants(resources.firmware() / f"{module}.py")
        return {name.lstrip("_"): value for name, value in values.items()}

    originals, copies = (
        defined("table/graph_format") | defined("kernels/search"),
        defined(f"kernels/{name}"),
    )
    shared = copies.keys() & originals.keys()
    assert len(shared) > 8
    assert {key: copies[key] for key in shared} == {key: originals[key] for key in shared}
