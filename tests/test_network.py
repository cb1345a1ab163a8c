"""The firmware's scorer against the network's definition."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stages
from harklet import portable
from harklet.scorers.network import Scorer
from harklet.table import TableError
from harklet_host.model.network import TAPS
from harklet_host.model.packing_network import network_sections, read_network


def defined_costs(network, features, senones):
    def dense(layer, inputs):
        sums = inputs @ network.codebook.astype(int)[layer.indices].T
        return (sums * layer.scales >> layer.shift) + layer.biases

    def delayed(stream, steps):
        return np.pad(stream, ((steps, 0), (0, 0)))[: len(stream)]

    def through(block, stream):
        inputs = [delayed(stream, TAPS - 1 - n) for n in range(TAPS)]
        memory = np.zeros(stream.shape[1], int)
        for oldest in inputs[0]:
            memory += np.floor((oldest - memory) / 2.0**block.filter.halvings + 0.5).astype(int)
            oldest[:] = memory
        sums = sum(each * taps for each, taps in zip(inputs, block.filter.taps, strict=True))
        activations = np.clip((sums >> block.filter.shifts) + block.filter.biases, 0, 127)
        return dense(block.dense, activations)

    def clamp16(values):
        return np.clip(values, -32768, 32767)

    stream = clamp16(dense(network.first, features))
    for block in network.blocks:
        stream = clamp16(delayed(stream, block.delay) + through(block, stream))
    narrow = np.clip(through(network.narrowing, stream), -127, 127)
    scores = clamp16(dense(network.last, narrow))[:, :senones]
    return np.minimum(scores.max(axis=1, keepdims=True) - scores, 255)


@settings(max_examples=60)
@given(
    seed=st.integers(0, 1 << 30),
    channels=st.sampled_from([16, 96, 256]),
    blocks=st.integers(0, 3),
    senones=st.integers(1, 48),
    extreme=st.booleans(),
)
def test_the_scorer_gives_the_defined_costs(seed, channels, blocks, senones, extreme):
    network = stages.random_network(seed, channels, blocks, extreme=extreme)
    features = stages.random_features(seed, 12, extreme)
    costs = stages.costs(portable, Scorer, network_sections(network), senones, features)
    assert np.array_equal(costs, defined_costs(network, features, senones))


def test_the_random_networks_give_costs_of_every_size():
    costs = defined_costs(stages.random_network(1), stages.random_features(1, 50), 48)
    assert len(np.unique(costs)) > 100


def test_after_a_reset_the_past_is_forgotten():
    network = stages.random_network(2, channels=48, blocks=2)
    given = stages.filled(portable, bytes(range(80, 179)))
    table = stages.Sections(portable, network_sections(network), 48)
    scorer = Scorer(table, portable.address(given))
    seen, scratch = [], bytearray(scorer.scratch_bytes)
    for step in range(9):
        if step == 8:
            scorer.reset()
        scorer.step(portable.address(scratch))
        seen.append(bytes(scorer.costs))
    assert seen[8] == seen[0] != seen[7]
    assert scorer.delay == network.delay


@pytest.mark.parametrize("extreme", [False, True])
def test_a_packed_network_reads_back(extreme):
    network = stages.random_network(3, extreme=extreme)
    with np.printoptions(threshold=10**6):
        assert repr(read_network(network_sections(network))) == repr(network)


def damaged_networks():
    sections = network_sections(stages.random_network(4))
    for n, (tag, content) in enumerate(sections):
        before, after = sections[:n], sections[n + 1 :]
        yield before + after
        for changed in (content[:1], content[:-1], content + b"\0", b"\x7f" + content[1:]):
            yield [*before, (tag, changed), *after]
    yield [*sections[:2], (b"NETW", b"\x20\0\3\0" + sections[2][1][4:]), *sections[3:]]


def test_a_network_of_the_wrong_shape_is_refused():
    sound = network_sections(stages.random_network(4))
    assert stages.load(sound, 48)
    for sections, senones in [(sound, 49), *((each, 48) for each in damaged_networks())]:
        with pytest.raises(TableError, match="its model"):
            stages.load(sections, senones)
