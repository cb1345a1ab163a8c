"""A network as the sections that `harklet.scorers.network` reads, and back."""

import struct
from collections.abc import Sequence

import numpy as np

from harklet.table.table_format import GROUP_ROWS, MAX_DELAY, MAX_INPUTS, NETWORK
from harklet_host.model.network import MAX_CODE, MAX_HALVINGS, TAPS, Block, Dense, Filter, Network

_BIAS = 0x8000
_ROW = np.dtype([("scale", "u1"), ("bias", "<u2")])
_CHANNEL = np.dtype([("taps", "u1", TAPS), ("shifts", "u1"), ("bias", "<u2")])


def network_sections(network: Network) -> list[tuple[bytes, bytes]]:
    if np.abs(network.codebook.astype(int)).max() > MAX_CODE:
        raise ValueError(f"a code is larger than {MAX_CODE}")
    sections = [network.codebook.astype(np.int8).tobytes(), _pack_dense(network.first)]
    for block in network.blocks:
        sections += [_pack_filter(block.filter, block.delay), _pack_dense(block.dense)]
    sections += [_pack_filter(network.narrowing.filter, 0), _pack_dense(network.narrowing.dense)]
    return [(NETWORK, section) for section in [*sections, _pack_dense(network.last)]]


def read_network(sections: Sequence[tuple[bytes, bytes]]) -> Network:
    """The network among a model's sections."""
    codebook, first, *middle, last = (content for tag, content in sections if tag == NETWORK)
    *blocks, narrowing = map(_read_block, middle[::2], middle[1::2])
    return Network(
        np.frombuffer(codebook, np.int8).copy(),
        _read_dense(first),
        blocks,
        narrowing,
        _read_dense(last),
    )


def _pack_dense(layer: Dense) -> bytes:
    rows, inputs = layer.indices.shape
    if rows % GROUP_ROWS or inputs > MAX_INPUTS:
        raise ValueError(f"the firmware cannot run a layer of {rows} rows and {inputs} inputs")
    groups = rows // GROUP_ROWS
    columns = layer.indices.astype(np.uint8).reshape(groups, GROUP_ROWS, inputs).transpose(0, 2, 1)
    pairs = columns[..., 0::2] | columns[..., 1::2] << 4
    ends = np.empty(rows, _ROW)
    ends["scale"], ends["bias"] = layer.scales, layer.biases.astype(int) + _BIAS
    body = np.hstack([pairs.reshape(groups, -1), ends.view(np.uint8).reshape(groups, -1)])
    return struct.pack("<BBxx", groups, layer.shift) + body.tobytes()


def _read_dense(section: bytes) -> Dense:
    groups, shift = section[:2]
    body = np.frombuffer(section, np.uint8, offset=4).reshape(groups, -1)
    split = body.shape[1] - GROUP_ROWS * _ROW.itemsize
    pairs = body[:, :split].reshape(groups, -1, GROUP_ROWS // 2)
    columns = np.stack([pairs & 15, pairs >> 4], axis=-1).reshape(groups, -1, GROUP_ROWS)
    ends = np.frombuffer(body[:, split:].tobytes(), _ROW)
    return Dense(
        columns.transpose(0, 2, 1).reshape(groups * GROUP_ROWS, -1).astype(np.uint8),
        ends["scale"].copy(),
        (ends["bias"] ^ _BIAS).view(np.int16),
        shift,
    )


def _pack_filter(layer: Filter, delay: int) -> bytes:
    if delay > MAX_DELAY:
        raise ValueError(f"the firmware cannot delay a block by {delay} steps")
    channels = np.empty(len(layer.shifts), _CHANNEL)
    channels["taps"] = layer.taps.T.astype(int) + 128
    channels["shifts"] = layer.shifts << 3 | layer.halvings
    channels["bias"] = layer.biases.astype(int) + _BIAS
    return struct.pack("<HH", len(channels), delay) + channels.tobytes()


def _read_block(taps: bytes, weights: bytes) -> Block:
    channels = np.frombuffer(taps, _CHANNEL, offset=4)
    layer = Filter(
        (channels["taps"].T ^ 128).view(np.int8),
        channels["shifts"] & MAX_HALVINGS,
        channels["shifts"] >> 3,
        (channels["bias"] ^ _BIAS).view(np.int16),
    )
    return Block(layer, _read_dense(weights), struct.unpack_from("<H", taps, 2)[0])
