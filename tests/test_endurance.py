"""The recogniser's heap on real MicroPython. Set HARKLET_MINUTES=60 for a whole hour."""

import json
import os
import subprocess

import numpy as np

from harklet_host import api, audio

PROGRAM = """
import gc, json, sys
import harklet

def main(table, sound, rounds):
    recognizer = harklet.Recognizer(table)
    block = bytearray(960)
    for _ in range(rounds):
        with open(sound, "rb") as file:
            gc.collect()
            held, commands, made = gc.mem_alloc(), 0, 0
            while file.readinto(block):
                before = gc.mem_alloc()
                heard = recognizer.feed(block)
                commands += len(heard)
                made += gc.mem_alloc() != before and not heard
        print(json.dumps([held, commands, made]))

main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
"""


def test_the_heap_is_flat_and_nothing_is_allocated_between_commands(
    shared, tool, linked_firmware, tmp_path
):
    speech = shared / "speech"
    talk = [audio.read(path) for path in sorted(speech.glob("sentences/*.flac"))[::30]]
    orders = [audio.read(path) for path in sorted(speech.glob("orders/*.flac"))[:3]]
    noise = audio.read(speech / "kitchen.flac")[: 10 * 16000]
    minute = np.concatenate([*orders, noise, *talk, np.zeros(60 * 16000, np.int16)])[: 60 * 16000]
    (tmp_path / "minute.raw").write_bytes(minute.tobytes())
    (tmp_path / "orders.hark").write_bytes(api.build(shared / "grammars/orders.gram"))
    (tmp_path / "main.py").write_text(PROGRAM)

    minutes = os.environ.get("HARKLET_MINUTES", "4")
    printed = subprocess.check_output(
        [tool("micropython"), "main.py", "orders.hark", "minute.raw", minutes],
        cwd=tmp_path,
        env={**os.environ, "MICROPYPATH": str(linked_firmware)},
    )
    held, commands, allocating_steps = np.array([*map(json.loads, printed.splitlines())]).T
    assert commands.min() >= 2
    assert np.ptp(held[1:]) <= 256  # the collector is conservative, so a stale pointer may linger
    # Only the end of a sentence of the grammar is looked at closely enough to allocate. Each
    # command is also made some steps before it is given, as it waits for more words.
    assert (allocating_steps - commands).max() <= 2 * 3
