"""Drives the front end and the scorer by themselves, and makes networks to drive them with."""

import numpy as np

from harklet.table import Table
from harklet_host.compiler.table_writer import write_table
from harklet_host.model.acoustic import Model
from harklet_host.model.network import MAX_CODE, TAPS, Block, Dense, Filter, Network
from kernel_trace import Sections, filled


def steps(portable, front, samples, chunk=1 << 20):
    """Feeds the samples, pausing at each whole step."""
    buffer = filled(portable, np.asarray(samples, "<i2").tobytes())
    done = 0
    while done < len(samples):
        done += front.take(portable.address(buffer) + 2 * done, min(chunk, len(samples) - done))
        if front.step_ready:
            yield


def features(portable, front, samples, chunk=1 << 20):
    """(frames, 33), without their bias."""
    made, scratch = b"", portable.allocate(front.scratch_bytes)
    for _ in steps(portable, front, samples, chunk):
        front.compute(portable.address(scratch))
        made += bytes(front.features)
    return np.frombuffer(made, np.uint8).reshape(-1, 33).astype(int) - 128


def costs(portable, scorer_class, sections, senones, inputs):
    """(steps, senones) for (steps, 99) features."""
    given = portable.allocate(12 + 99)  # the front end's peak, which stays at zero, comes first
    scorer = scorer_class(Sections(portable, sections, senones), portable.address(given) + 12)
    made, scratch = [], portable.allocate(scorer.scratch_bytes + 4)
    for step in inputs:
        given[12:] = (step + 128).astype(np.uint8).tobytes()
        scorer.step(portable.address(scratch))
        made.append(list(scorer.costs))
    return np.array(made)


def random_network(seed, channels=32, blocks=2, narrow=16, scores=48, extreme=False):
    """Activations are about half zero. If `extreme`, every number is at one of its limits."""
    random = np.random.default_rng(seed)

    def draw(low, high, shape, kind, limits=None):
        if extreme:
            return random.choice(limits or [low, high], shape).astype(kind)
        return random.integers(low, high + 1, shape).astype(kind)

    def dense(rows, inputs, shift):
        indices = draw(0, 15, (rows, inputs), np.uint8)
        if extreme:  # whole rows of one sign, whose sums are the largest that there can be
            indices[: rows // 2] = indices[: rows // 2, :1]
        return Dense(
            indices,
            draw(64, 255, rows, np.uint8, [0, 1, 255, 255]),
            draw(-40, 40, rows, np.int16, [-32768, 0, 32767]),
            int(random.choice([0, 8, 14, 31])) if extreme else shift,
        )

    def block(rows, shift, delay):
        taps = draw(-128, 127, (TAPS, channels), np.int8)
        shifts = draw(10, 12, channels, np.uint8, [0, 17, 31])
        biases = draw(-10, 10, channels, np.int16, [-32768, 0, 127, 32767])
        halvings = draw(0, 7, channels, np.uint8, [0, 1, 7])
        return Block(Filter(taps, halvings, shifts, biases), dense(rows, channels, shift), delay)

    return Network(
        np.rint(np.linspace(-MAX_CODE, MAX_CODE, 16)).astype(np.int8),
        dense(channels, 99, 12),
        [block(channels, 12, int(random.integers(3))) for _ in range(blocks)],
        block(narrow, 14, 0),
        dense(scores, narrow, 14),
    )


def random_features(seed, count, extreme=False):
    random = np.random.default_rng(seed)
    if extreme:
        return random.choice([-127, 0, 127], (count, 1)) * random.choice([1, 1, 1, -1], (count, 99))
    return np.clip(np.rint(random.normal(0, 25, (count, 99))), -127, 127).astype(int)


def load(sections, senones=48):
    """A table of those sections, through all of the loader's checks."""
    about = {"start": 1, "anywhere": 0, "choices": 0, "cells": 2, "tokens": 128, "intents": []}
    model = Model({"senones": senones}, sections, None)
    return Table(write_table(model.table_sections(), about, [bytes(8)], [b"[]"]))
