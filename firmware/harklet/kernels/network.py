"""One step of the network: blocks of a depthwise filter over time, a ReLU and a dense layer.

The stream is the residual path between the blocks, with 16 bits for each channel.
"""

from typing import Annotated

from ..kernel_language import Array, Struct, clamp, i8, i16, i32, kernel, u8, u16, unrolled, walk
from ..table.table_format import FEATURES, GROUP_ROWS
from .dense import COLUMN_BYTES, RUN_TOTAL, Dense, Input, Product, multiply, pair_up

_TAPS = 5


class Channel(Struct):
    taps: Annotated[Array[u8], _TAPS]  # biased by 128: for the mean, then from oldest to newest
    shifts: u8  # of the sum << 3 | of the mean's movement
    bias: u16  # biased by 2**15


class Filter(Struct):
    """A section of a model."""

    count: u16
    delay: u16  # steps, by which it looks ahead
    channels: Annotated[Array[Channel], 0]


class Past(Struct):
    """Of one channel: a moving mean of the values that have left, then the last three."""

    values: Annotated[Array[i16], 4]


class Network(Struct):
    features: Array[u8]
    past: Array[Past]
    costs: Array[u8]
    senones: i32
    filters: i32
    stream_offset: i32  # in the scratch, after the list of inputs
    sections: Annotated[Array[Array[u8]], 0]  # as `scorers.network` lists them


@kernel
def score(network: Network, scratch: Array[u8]) -> None:
    """From the features to the costs."""
    product = Product.local()
    product.pairs = Array[i32].local(256)
    product.inputs = inputs = Array[Input](scratch)
    stream = Array[i16](scratch, network.stream_offset)
    pair_up(Array[i8](network.sections[0]), product.pairs)

    for feature, value in walk(FEATURES, network.features, stream):
        value[0] = feature[0] - 128
    gather(stream, FEATURES, inputs)
    layer = Dense(network.sections[1])
    multiply(product, layer, stream, 0)

    sections, past = network.sections + 2, network.past
    for remaining in range(network.filters - 1, -1, -1):
        taps, layer = Filter(sections[0]), Dense(sections[1])
        convolve(taps, past, stream, inputs)
        multiply(product, layer, stream, remaining > 0)  # the last one narrows the stream
        sections += 2
        past += taps.count

    scores = Array[i16](inputs, gather(stream, GROUP_ROWS * layer.groups, inputs))
    multiply(product, Dense(sections[0]), scores, 0)
    to_costs(scores, network.senones, network.costs)


@kernel
def gather(values: Array[i16], count: int, inputs: Array[Input]) -> int:
    """List the values as they are, but for their limits. Returns the list's size in bytes."""
    first, room, gap = inputs, RUN_TOTAL, 0
    for value in walk(count, values):
        if value[0]:
            activation = clamp(value[0], -127, 127)
            inputs, room = _make_room(inputs, room, abs(activation))
            inputs = _put(inputs, activation, gap)
            gap = 0
        gap += COLUMN_BYTES
    return int(_put(inputs, 0, gap)) - int(first)


@kernel
def convolve(taps: Filter, past: Array[Past], stream: Array[i16], inputs: Array[Input]) -> None:
    """Filter the stream into a list, and leave in the stream its value `delay` steps ago."""
    room, gap = RUN_TOTAL, 0
    delayed = 3 - taps.delay
    for history, channels, newest in walk(taps.count, past, taps.channels, stream):
        channel, values = channels[0], history[0].values
        mean, leaving = values[0], values[1]
        total = mean * (channel.taps[0] - 128) + leaving * (channel.taps[1] - 128)
        values[0] = mean + ((leaving - mean << 1 >> (channel.shifts & 7)) + 1 >> 1)
        for age in unrolled(1, 4):
            values[age] = value = values[age + 1] if age < 3 else newest[0]
            total += value * (channel.taps[age + 1] - 128)
        newest[0] = values[delayed]
        activation = (total >> (channel.shifts >> 3)) + channel.bias - 0x8000
        if activation > 0:
            activation = min(activation, 127)
            inputs, room = _make_room(inputs, room, activation)
            inputs = _put(inputs, activation, gap)
            gap = 0
        gap += COLUMN_BYTES
    _put(inputs, 0, gap)


def _make_room(inputs: Array[Input], room: int, magnitude: int) -> tuple[Array[Input], int]:
    """End the run if its total has no room for that. Returns the list's end, and the room left."""
    room -= magnitude
    if room < 0:
        return _put(inputs, 0, 0), RUN_TOTAL - magnitude
    return inputs, room


def _put(inputs: Array[Input], activation: int, gap: int) -> Array[Input]:
    inputs[0].activation, inputs[0].gap = activation, gap
    return inputs + 1


@kernel
def to_costs(scores: Array[i16], count: int, costs: Array[u8]) -> None:
    """How far each score is below the best, up to 255."""
    best = -32768
    for score in walk(count, scores):
        best = max(best, score[0])
    for score, cost in walk(count, scores, costs):
        cost[0] = min(best - score[0], 255)
