"""`harklet doctor`, and the trial that `harklet flash` gives a table before it commits."""

import re
import zlib

import pytest

from harklet.capture_check import capture_outputs
from harklet.kernels.decimation import from_bits
from harklet.kernels.evidence import measure
from harklet.kernels.features import analyse
from harklet.kernels.network import score
from harklet.table.table_format import MAGIC
from harklet_host.bench.machine import Machine
from harklet_host.board import specimens, trial
from harklet_host.compiler import profiles
from harklet_host.emulator.virtual import VirtualBoard
from harklet_host.testing import watch_run
from harklet_host.toolchain import linking, native
from harklet_host.toolchain.kernels import program
from harklet_host.toolchain.kernels.machine_code import MachineCode, compile_kernel
from virtual_boards import HOUSE, LAMP, ON, files_of, flashed, hiss, intents, put, table


@pytest.fixture
def miscompile(monkeypatch):
    """From then on, a kernel's machine code for a board is other than its source says."""

    def change(code, *kernels):
        def compiled(each, arch):
            return MachineCode(code, {}) if each in kernels else compile_kernel(each, arch)

        monkeypatch.setattr(native, "compile_kernel", compiled)
        monkeypatch.setattr(native, "_compile_entry", native._compile_entry.__wrapped__)

    return change


RETURN_ONE = bytes.fromhex("b803000000c3")  # mov eax, 3; ret
CRASH = bytes.fromhex("0f0b")  # ud2


def findings(result):
    return {line[:15].strip(): line[16:] for line in result.stdout.splitlines()}


def test_a_new_board_is_examined_and_left_empty(cli):
    with VirtualBoard([hiss(3)], speed=0) as virtual:
        result = cli("doctor", "--port", virtual.port)
        assert files_of(virtual) == {}
    assert result.exit_code == 0, result.output
    found = findings(result)
    assert "Raspberry Pi Pico" in found["board"] and found["firmware"] == "not installed yet"
    assert all("same bits" in found[n] for n in ("capture", "network scorer", "classic scorer"))
    assert 'heard "turn on the lamp"; load' in found["known clip"]


def test_a_flashed_board_has_its_tables_measured_and_a_dead_microphone_named(cli):
    with flashed() as virtual:
        before = files_of(virtual)
        result = cli("doctor", "--port", virtual.port)
        assert files_of(virtual) == before
    found = findings(result)
    assert result.exit_code == 1 and result.stderr.endswith("fault in: microphone\n")
    assert found["firmware"] == "installed, and of this version"
    left = [int(re.sub(r".*; |\D", "", found[name])) for name in ("lamp.hark", "house.hark")]
    assert all(80_000 < each < 120_000 for each in left) and left[0] != left[1]


@pytest.mark.parametrize(
    ("kernel", "stage"), [(analyse, "front end"), (score, "scorer"), (measure, "decision")]
)
def test_machine_code_that_is_wrong_is_never_installed(cli, miscompile, kernel, stage):
    with flashed(ON) as virtual:
        before = files_of(virtual)
        miscompile(RETURN_ONE, kernel)
        result = cli("flash", table(HOUSE), "--port", virtual.port)
        assert result.exit_code == 1 and f"the {stage} gives other bits" in result.stderr
        assert files_of(virtual) == before and intents(watch_run(virtual)) == ["switch"]


def test_the_doctor_names_the_stage_that_is_wrong(cli, miscompile):
    with VirtualBoard([hiss(3)], speed=0) as virtual:
        miscompile(RETURN_ONE, score, from_bits)
        found = findings(cli("doctor", "--port", virtual.port))
    assert found["network scorer"].startswith("FAULT: the scorer gives other bits")
    assert found["capture"].startswith("FAULT") and "same bits" in found["classic scorer"]


def test_machine_code_that_crashes_the_board_is_never_installed(cli, miscompile, monkeypatch):
    monkeypatch.setattr(trial, "_PATIENCE_S", 2)
    monkeypatch.setattr("harklet_host.board.link.Link.restart", lambda link: None)
    with flashed(ON) as virtual:
        miscompile(CRASH, score)
        result = cli("flash", table(HOUSE), "--port", virtual.port)
        assert result.exit_code == 1 and "stopped answering" in result.stderr
        assert intents(watch_run(virtual)) == ["switch"]


def test_a_table_that_would_not_start_is_refused_though_it_was_thought_to_fit(cli, monkeypatch):
    monkeypatch.setattr(profiles.Profile, "reserved_bytes", 0)
    with VirtualBoard(speed=0) as virtual:
        put(virtual, {"boot.py": b"hoard = bytearray(130_000)"})
        result = cli("flash", table(LAMP), "--port", virtual.port)
        assert result.exit_code == 1 and re.search(r"does not fit.*\d,\d{3} bytes", result.stderr)
        assert list(files_of(virtual)) == ["boot.py"]


def test_around_the_limit_of_memory_a_table_is_refused_or_else_it_starts(cli, monkeypatch):
    monkeypatch.setattr(profiles.Profile, "reserved_bytes", 0)
    fits, too_much = 80_000, 144_000
    while too_much - fits > 1000:
        hoard = (fits + too_much) // 2
        with flashed(ON) as virtual:
            put(virtual, {"boot.py": b"hoard = bytearray(%d)" % hoard, "lamp.hark": MAGIC})
            if cli("flash", table(LAMP), "--port", virtual.port).exit_code:
                too_much = hoard
            else:
                assert intents(watch_run(virtual)) == ["switch"]
                fits = hoard
    assert fits > 80_000 and too_much < 144_000


def test_the_checks_reach_every_kernel_and_a_cortex_m0_passes_them():
    ran = set()
    for content, short in (table(LAMP).read_bytes(), False), (specimens.classic_table(), True):
        script = trial.script_for(content, short)
        with Machine("armv6m", plain=True) as machine:
            check = machine.module("self_check").SelfCheck(content, zlib.crc32)
            feed, room = check.feed, machine.allocate(len(script.blocks[0]))

            def feed_from_its_memory(block, feed=feed, room=room):
                room[:] = block
                return feed(room)

            check.feed = feed_from_its_memory
            assert trial.play(check, script.blocks, script.babble) == script.expected
            noise = script.babble[1][0]
            assert machine.module("capture_check").capture_outputs(noise) == capture_outputs(noise)
            ran |= {kernel for kernel, cycles in machine.cycles().items() if cycles}
    shipped = [
        kernel for parts in linking.link(False).values() for kernel in linking.kernels_in(parts)
    ]
    unreached = {each for kernel in shipped for each in program.reached(kernel)} - ran
    assert not unreached
