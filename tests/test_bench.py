"""`harklet bench`: its counting, its budgets, and guards against growth."""

import json
import struct

import numpy as np
import pytest
import soundfile

from benchmarks import speed
from harklet_host import api, resources
from harklet_host.bench import memory
from harklet_host.bench.machine import Machine
from harklet_host.bench.measure import measure
from harklet_host.compiler import profiles

LAMP = resources.examples() / "lamp"


def bench(table, clips, board="pico", with_plain=False):
    return measure(table, clips, profiles.load(board), with_plain=with_plain)


@pytest.fixture(scope="module")
def speech(shared):
    return speed.noisy_orders(shared, 1)


@pytest.fixture(scope="module")
def orders(shared):
    return lambda board: api.build(shared / "grammars/orders.gram", board)


@pytest.fixture(scope="module")
def pico(orders, speech):
    return bench(orders("pico"), speech)


@pytest.mark.parametrize(
    ("arch", "halfwords", "cycles"),
    [
        # movs r0, #3; subs r0, #1; bne back; bx lr
        ("armv6m", [0x2003, 0x3801, 0xD1FD, 0x4770], 1 + 3 * 1 + (2 + 2 + 1) + 2),
        ("armv7emsp", [0x2003, 0x3801, 0xD1FD, 0x4770], 1 + 3 * 1 + (3 + 3 + 1) + 3),
        # push {r4, r5, lr}; ldr r0, [sp]; muls r0, r0; pop {r4, r5, pc}
        ("armv6m", [0xB530, 0x9800, 0x4340, 0xBD30], 4 + 2 + 1 + 6),
        # push.w {r8, r9}; mla r0, r0, r0, r0; pop.w {r8, r9}; bx lr
        ("armv7emsp", [0xE92D, 0x0300, 0xFB00, 0x0000, 0xE8BD, 0x0300, 0x4770], 3 + 1 + 3 + 3),
    ],
)
def test_cycles_are_those_of_the_processors_manual(arch, halfwords, cycles):
    """The branch into a function is counted in place of the one out of it."""
    with Machine(arch) as machine:
        function = machine.processor.load(struct.pack(f"<{len(halfwords)}H", *halfwords))
        assert machine.processor.call(function, [])[1] == cycles


def test_memory_counts_only_the_buffers_that_are_held():
    heap = memory.Memory()
    part = heap.allocate(100)[10:]
    heap.allocate(200)
    assert list(heap.live.values()) == [100]
    with pytest.raises(ValueError, match="allocate"):
        heap.address(bytearray(part))


def test_the_emulated_board_hears_what_the_desktop_does(pico, orders, speech):
    whole_steps = speech[0][: len(speech[0]) // 480 * 480]
    assert pico.commands == [said.as_dict() for said in api.recognize(orders("pico"), whole_steps)]
    assert pico.commands


def test_a_pico_keeps_to_its_budget(pico):
    assert pico.load <= 0.20
    assert pico.load < pico.worst_load <= 0.35
    assert pico.table_bytes <= 85_000
    assert pico.ram_bytes <= 140_000
    assert pico.stages["scorer"].cycles <= 1.5 * pico.stages["scorer"].floor


def test_a_quiet_room_costs_little(orders):
    quiet = bench(orders("pico"), [speed.quiet_room(20)])
    assert quiet.load <= 0.04 and quiet.awake < 0.1


@pytest.mark.parametrize(
    ("board", "model", "most"),
    [
        ("pico2", "large", 0.20),
        ("esp32", "small", 0.15),
        ("esp32s3", "large", 0.22),
        ("esp32c3", "small", 0.20),
    ],
)
def test_other_boards_keep_to_their_budgets(shared, board, model, most):
    table = api.build(shared / "grammars/orders.gram", "pico2", model)
    clips = speed.noisy_orders(shared, 5 if board == "pico2" else 1)  # it has little to spare
    assert bench(table, clips, board).load <= most


def test_a_thousand_names_cost_at_most_twice_a_hundred(speech):
    busy = [speech[0][16000:64000]]
    few, many = (bench(speed.names_table(n, "pico2"), busy, "pico2") for n in (100, 1000))
    assert few.load < many.load <= 2 * few.load
    assert many.worst_load < 1


def test_no_stage_has_grown(pico):
    """Cycles for each step that was awake, with room for a retrained model of the same shape."""
    awake = pico.awake
    most = {
        "front end": (235_000, 6_500),
        "scorer": (450_000, 9_400),
        "search": (130_000, 12_900),
        "decision": (100_000, 14_700),
    }
    for name, (cycles, size) in most.items():
        assert pico.stages[name].cycles <= cycles * awake, name
        assert pico.stages[name].bytes <= size, name


def test_the_command_prints_each_stage_beside_its_references(cli, tmp_path):
    clip = tmp_path / "noise.wav"
    soundfile.write(clip, np.random.default_rng(0).normal(0, 0.01, (22050, 2)), 44100)
    found = json.loads(cli("bench", LAMP / "lamp.gram", clip, "--json").stdout)
    assert 0 < found["load"] <= found["worst_load"] < 1
    assert found["table_bytes"] == len(api.build(LAMP / "lamp.gram")) < found["ram_bytes"]
    stages = found["stages"]
    assert sum(stage["bytes"] for stage in stages.values()) == found["ram_bytes"]
    total = sum(stage["cycles"] for stage in stages.values())
    assert total / 3_750_000 == pytest.approx(found["load"], abs=1e-4)
    for name in ("front end", "scorer"):  # what is written by hand must earn its keep
        assert stages[name]["floor"] < stages[name]["cycles"] < 0.9 * stages[name]["plain"]

    text = cli("bench", LAMP / "lamp.gram", clip, "--quick").stdout
    assert f"{found['ram_bytes']:,}" in text and "emulated" in text and "modelled" in text


def test_bad_input_gets_one_message(cli, tmp_path):
    soundfile.write(tmp_path / "short.wav", np.zeros(100), 16000)
    for arguments, message in [
        ([tmp_path / "short.wav"], "shorter than 30 ms"),
        ([tmp_path / "absent.wav"], "absent.wav"),
        ([tmp_path / "short.wav", "--snr", "6"], "--noise and --snr together"),
        ([tmp_path / "short.wav", "--board", "uno"], "no board"),
    ]:
        result = cli("bench", LAMP / "lamp.gram", *arguments)
        assert result.exit_code and message in result.stderr and not result.stdout
