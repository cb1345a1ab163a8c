"""Every processor, real MicroPython and CPython itself get the same bits from the kernels."""

import functools
import json
import os
import subprocess

import numpy as np
import pytest
import unicorn
from hypothesis import given, settings
from hypothesis import strategies as st

import kernel_trace
import qemu_xtensa
import stages
from benchmarks.speed import names_table
from harklet import portable
from harklet.kernel_language import Kernel
from harklet.kernels.search import SearchState
from harklet_host import api, audio
from harklet_host.bench.machine import Machine
from harklet_host.compiler import grammar
from harklet_host.compiler.graph import WIDE_SEARCH
from harklet_host.model.acoustic import Model
from harklet_host.model.container import pack, to_json, unpack
from harklet_host.model.packing_frontend import frontend_sections
from harklet_host.model.packing_network import network_sections

LAYOUT = {name: field.offset for name, field in SearchState.fields.items()}


@pytest.fixture(scope="module")
def machines(tool, tmp_path_factory):
    """But for QEMU, each stops at a load or store that is unaligned or outside the buffers."""
    with qemu_xtensa.machine_on(tool("qemu-xtensa"), tmp_path_factory.mktemp("qemu")) as qemu:
        yield {
            "M0+": Machine("armv6m", checked=True),
            "M0+, all compiled": Machine("armv6m", plain=True, checked=True),
            "M33": Machine("armv7emsp", checked=True),
            "M3": Machine("armv7m", checked=True),
            "RISC-V": Machine("rv32imc", checked=True),
            "Xtensa": Machine("xtensawin", checked=True),
            "Xtensa under QEMU": qemu,
        }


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
    "calls": "public <a> = <w> to <w>; public <b> = no; public <c> = (0..30) {x} <w> (0..30) {y};"
    "<w> = sue fee | law shoe | thigh mow | joy | chow;",
}


@functools.cache
def table_for(name):
    if name == "names":  # several pages, and the wide search
        sections = unpack(names_table(900, "pico"))
        wide = to_json(json.loads(dict(sections)[b"GRAM"]) | {"tokens": WIDE_SEARCH})
        return pack([(tag, wide if tag == b"GRAM" else part) for tag, part in sections]).hex()
    return api.compile_grammar(grammar.loads(GRAMMARS[name], name), Model.load("small")).hex()


def search_case(seed, name="loops", spread=24, steps=70):
    random = np.random.default_rng(seed)
    costs = random.integers(0, spread, (steps, Model.load("small").info["senones"]), np.uint8)
    costs[np.arange(steps) % 40 > 29, 0] = 0  # pauses
    return {
        "stage": "searcher",
        "layout": LAYOUT,
        "table": table_for(name),
        "settings": [(35, "is_open", 0), (45, "is_open", 1)],
        "costs": [step.tobytes().hex() for step in costs],
    }


def assert_the_same_everywhere(machines, case):
    expected = kernel_trace.trace(portable, kernel_trace.load, case)
    assert len(expected) > 5
    for name, machine in machines.items():
        notes = kernel_trace.trace(machine, machine.module, case)
        for made, wanted in zip(notes, expected, strict=True):
            assert made == wanted, f"{name}: {made[0]}"
    return expected


@settings(max_examples=20)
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


@settings(max_examples=15)
@given(
    seed=st.integers(0, 1 << 30),
    channels=st.sampled_from([16, 96, 256]),
    senones=st.sampled_from([1, 47, 48]),
    extreme=st.booleans(),
)
def test_each_kernel_of_the_scorer(machines, seed, channels, senones, extreme):
    assert_the_same_everywhere(machines, scorer_case(seed, channels, senones, extreme))


@settings(max_examples=8)
@given(
    seed=st.integers(0, 1 << 30),
    name=st.sampled_from([*GRAMMARS, "names"]),
    spread=st.sampled_from([1, 8, 24, 80, 256]),
)
def test_each_kernel_of_the_search(machines, seed, name, spread):
    assert_the_same_everywhere(machines, search_case(seed, name, spread))


def test_the_search_through_calls(machines):
    assert_the_same_everywhere(machines, search_case(2, "calls", 8))


def test_the_search_when_its_counters_are_at_their_limits(machines):
    case = search_case(1, steps=300)
    case["settings"] = [(0, "garbage_cost", 255), (70, "start", 0)]
    case["costs"] = ["ff" * (len(step) // 2) for step in case["costs"]]
    assert_the_same_everywhere(machines, case)


def test_a_real_order_from_end_to_end(machines, shared, on_micropython):
    case = {
        "stage": "recognizer",
        "layout": LAYOUT,
        "table": api.build(shared / "grammars/orders.gram").hex(),
        "samples": audio.read(shared / "speech/orders/0075d273.flac").tobytes().hex(),
    }
    quick = {arch: Machine(arch) for arch in ("armv6m", "armv7emsp", "rv32imc")}  # unchecked
    quick |= {name: each for name, each in machines.items() if "Xtensa" in name}
    expected = assert_the_same_everywhere(quick, case)
    assert expected[-1][1], "the order was not heard"
    assert on_micropython(case) == expected


@pytest.fixture
def on_micropython(tool, linked_firmware, tmp_path):
    def trace(case):
        (tmp_path / "case.json").write_text(json.dumps(case))
        command = [tool("micropython"), "-X", "heapsize=16M", kernel_trace.__file__, "case.json"]
        environment = os.environ | {"MICROPYPATH": f".frozen:{linked_firmware}"}
        return json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment))

    return trace


CASES = {
    "noise": lambda: front_end_case(1),
    "loudest": lambda: front_end_case(2, "fastest", 10**7),
    "telephone": lambda: front_end_case(3, "clicks", 32768, 8000, every=5),
    "network": lambda: scorer_case(4),
    "extreme network": lambda: scorer_case(5, 256, extreme=True),
    "search": lambda: search_case(6, "names"),
}


@pytest.mark.parametrize("name", CASES)
def test_each_kernel_on_real_micropython(on_micropython, name):
    case = CASES[name]()
    expected = kernel_trace.trace(portable, kernel_trace.load, case)
    assert on_micropython(case) == expected


@pytest.mark.parametrize(
    "case",
    [
        lambda: front_end_case(3, "clicks", 32768, 8000, every=5),
        lambda: scorer_case(5, 16, extreme=True),
        lambda: search_case(6, "keywords", steps=32),
    ],
)
def test_the_source_means_the_same_to_cpython(monkeypatch, case):
    """Its integers do not wrap, so this also shows that nothing overflows."""
    expected = kernel_trace.trace(portable, kernel_trace.load, case())
    monkeypatch.setattr(Kernel, "compiled", property(lambda kernel: kernel.interpret))
    assert kernel_trace.trace(portable, kernel_trace.load, case()) == expected


@pytest.mark.parametrize("arch", ["armv6m", "armv7emsp"])
def test_the_callers_registers_are_restored(arch):
    with Machine(arch) as machine:
        engine = machine.processor.engine
        kept = [getattr(unicorn.arm_const, f"UC_ARM_REG_R{n}") for n in range(4, 12)]
        for register in kept:
            engine.reg_write(register, register)
        for case in front_end_case(6), scorer_case(7, extreme=True), search_case(8):
            kernel_trace.trace(machine, machine.module, case)
        assert [engine.reg_read(register) for register in kept] == kept
