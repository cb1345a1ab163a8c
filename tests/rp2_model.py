"""As much of MicroPython's rp2 port as the captures use, in each version that is supported.

What differs between versions follows ports/rp2/rp2_pio.c and rp2_dma.c at each release's tag.
"""

import array
import ctypes
import types

WORD = 0xFFFFFFFF
TICKS_PERIOD = 1 << 30
VERSIONS = {"RP2040": range(23, 30), "RP2350": range(24, 30)}
PIO0, PERMANENT = 0x50200000, 63
ADC = {"RP2040": (0x4004C000, 36), "RP2350": (0x400A0000, 48)}  # its address, and its DREQ

# The fields of a DMA channel's control register, from bit 0 up, and their widths.
_FIELDS = "enable:1 high_pri:1 size:2 inc_read:1 {}inc_write:1 {}ring_size:4 ring_sel:1 chain_to:4 "
_FIELDS += "treq_sel:6 irq_quiet:1"
FIELDS = {"RP2040": _FIELDS.format("", ""), "RP2350": _FIELDS.format("rev:1 ", "rev:1 ")}


class Instruction:
    def __init__(self, *operation):
        self.operation = operation

    def side(self, pins):
        self.pins = pins


class Program:
    """Assembles by running the function, as `asm_pio` does. Shifts are to the left."""

    def __init__(self, function, fields, autopush):
        self.code, self.labels = [], {"wrap": 0}
        self.fields, self.autopush = fields, autopush
        operands = ["x", "y", "isr", "osr", "pins", "noblock", "x_dec", "x_not_y"]
        names = {name: name for name in operands}
        for name in ("mov", "in_", "out", "push", "pull", "set", "jmp", "nop"):
            names[name] = lambda *arguments, name=name: self._emit(name, *arguments)
        names["invert"] = lambda source: "~" + source
        names["label"] = lambda name: self.labels.update({name: len(self.code)})
        names["wrap_target"] = lambda: names["label"]("wrap")
        types.FunctionType(function.__code__, names)()

    def __len__(self):
        return self.fields

    def _emit(self, *operation):
        self.code.append(Instruction(*operation))
        return self.code[-1]

    def run(self, cycles, microphone):
        """`microphone(sck, ws)` is told the pins after each cycle, and returns SD."""
        state = dict.fromkeys(("x", "y", "isr", "osr", "pins"), 0)
        pushed, at, shifted = [], 0, 0
        for _ in range(cycles):
            instruction = self.code[at]
            at = at + 1 if at + 1 < len(self.code) else self.labels["wrap"]
            match instruction.operation:
                case "mov", target, source:
                    state[target] = state[source.lstrip("~")] ^ WORD * source.startswith("~")
                case "in_", source, bits:
                    state["isr"] = (state["isr"] << bits | state[source] % (1 << bits)) & WORD
                    shifted += bits
                    if self.autopush and shifted % 32 == 0:
                        pushed.append(state["isr"])
                case ("nop",):
                    pass
                case "out", target, bits:
                    state[target], state["osr"] = divmod(state["osr"] << bits, 1 << 32)
                case "set", target, value:
                    state[target] = value
                case "push", "noblock":
                    pushed.append(state["isr"])
                    state["isr"] = 0
                case "jmp", "x_dec", label:
                    at = self.labels[label] if state["x"] else at
                    state["x"] = (state["x"] - 1) & WORD
                case "jmp", "x_not_y", label:
                    at = self.labels[label] if state["x"] != state["y"] else at
                case other:
                    raise NotImplementedError(other)
            state["pins"] = microphone(instruction.pins & 1, instruction.pins >> 1)
        return pushed


class Channel:
    """The hardware of one DMA channel, which outlives a soft reset."""

    def __init__(self, chip, number):
        self.chip, self.number = chip, number
        self.read = self.write = self.count = self.reload = self.ctrl = 0
        self.busy = False

    def __getitem__(self, field):
        shift, width = self.chip.fields[field]
        return self.ctrl >> shift & (1 << width) - 1

    def trigger(self):
        assert self.chip.channels[self.number] in (None, "ours"), "another's channel was started"
        if self["enable"] and not self.busy:
            self.busy, self.count = True, self.reload
            if self["treq_sel"] == PERMANENT:
                self.transfer(self.read[0])

    def transfer(self, word):
        assert not self["inc_read"] and not self["ring_size"]
        self.count -= 1
        self.busy = self.count > 0
        if isinstance(self.write, list):  # registers
            channel, register = self.write[0]
            assert register == 0x2C // 4 and self["size"] == 2  # AL2_WRITE_ADDR_TRIG
            channel.write = word
            channel.trigger()
        elif self.write >> 24 == PIO0 >> 24 and self.write & 0xFFFF0 == 0x10:  # a TX FIFO
            assert not self["inc_write"]
            self.chip.push(word, 4 * (self.write - PIO0 >> 20) + (self.write >> 2 & 3))
        else:
            size = 1 << self["size"]
            assert 0 <= self.write - self.chip.ring_at <= self.chip.ring_bytes - size
            ctypes.memmove(self.write, word.to_bytes(4, "little"), size)
            self.write += size * self["inc_write"]
        if not self.busy and self["chain_to"] != self.number:
            self.chip.hardware[self["chain_to"]].trigger()


class Chip:
    """`minor` is that of MicroPython 1.x. The programs' words are given to `push`, not run."""

    def __init__(self, name="RP2040", minor=29):
        self.name, self.minor = name, minor
        self.machine_count, channel_count = (8, 12) if name == "RP2040" else (12, 16)
        self.radio, self.running, self.full_pios, self.programs = set(), set(), set(), set()
        self.channels = [None] * channel_count  # who has claimed each
        self.hardware = [Channel(self, number) for number in range(channel_count)]
        self.fields, shift = {}, 0
        for field, width in (each.split(":") for each in FIELDS[name].split()):
            self.fields[field] = shift, int(width)
            shift += int(width)
        self.pins = {}
        self.adc = dict.fromkeys((0, 8, 16), 0)  # CS, FCS and DIV
        self.samples = 0  # its clock
        self.ring_at = self.ring_bytes = 0

    def modules(self):
        chip = self

        class StateMachine:
            def __init__(self, number):
                if number >= chip.machine_count or number in chip.radio:
                    raise ValueError
                self.number = number

            def init(self, program, freq, **pins):
                assert freq == 2_048_000
                if self.number // 4 in chip.full_pios:
                    raise OSError(12)
                if self.number < 8 or chip.minor >= 26:  # else it takes another field for an offset
                    chip.programs.add(self.number // 4)
                chip.ours = self.number

            def active(self, *state):
                if state:
                    (chip.running.add if state[0] else chip.running.discard)(self.number)
                return self.number in chip.running

        class PIO:
            OUT_LOW = OUT_HIGH = JOIN_RX = None

            def __init__(self, number):
                self.remove_program = lambda program: chip.programs.remove(number)

        def asm_pio(autopush=False, **settings):
            return lambda function: Program(function, 9 if chip.minor >= 26 else 8, autopush)

        class DMA:
            count = property(lambda self: self._it.count)
            ctrl = property(
                lambda self: self._it.ctrl, lambda self, ctrl: setattr(self._it, "ctrl", ctrl)
            )

            def __init__(self):
                if None not in chip.channels:
                    raise OSError(16)
                self.channel = chip.channels.index(None)
                chip.channels[self.channel] = "ours"
                self._it = chip.hardware[self.channel]
                self.registers = [(self._it, number) for number in range(16)]

            def pack_ctrl(self, default=None, **fields):
                if default is None:
                    default = self.channel << (
                        chip.fields["chain_to"][0] if chip.minor >= 26 else 11
                    )
                    usual = ("enable", "inc_read", "inc_write", "irq_quiet")
                    fields = dict.fromkeys(usual, 1) | {"size": 2, "treq_sel": PERMANENT} | fields
                for field, value in fields.items():
                    shift, width = chip.fields[field]
                    assert 0 <= value < 1 << width
                    default = default & ~((1 << width) - 1 << shift) | value << shift
                return default

            def config(self, read, write, count, ctrl, trigger=False):
                it = self._it
                assert not it.busy
                if isinstance(write, bytearray):
                    chip.ring_bytes = len(write)
                    chip.ring_at = write = ctypes.addressof(ctypes.c_char.from_buffer(write))
                it.read, it.write, it.reload, it.ctrl = read, write, count, ctrl
                if trigger:
                    it.trigger()

            def active(self, state):
                it = self._it
                assert not state and not it["enable"], "erratum RP2350-E5"
                assert it["chain_to"] == it.number, "the same: an abort may start that channel"
                it.busy = False

            def close(self):
                chip.free(self.channel)

        class Pin:
            IN, PULL_DOWN = "in", "down"

            def __init__(self, number, *settings, pull=None):
                chip.pins[number] = (*settings, pull) if pull else settings

        class Registers:
            def __getitem__(self, at):
                offset = at - ADC[chip.name][0]
                return chip.adc[offset] | 1 << 8  # READY, or EMPTY

            def __setitem__(self, at, value):
                assert at - ADC[chip.name][0] in chip.adc
                chip.adc[at - ADC[chip.name][0]] = value

        space = types.SimpleNamespace
        return {
            "rp2": space(StateMachine=StateMachine, PIO=PIO, DMA=DMA, asm_pio=asm_pio),
            "machine": space(Pin=Pin, ADC=lambda pin: None, mem32=Registers()),
            "os": space(uname=lambda: space(machine=f"A board with {chip.name}")),
            "array": lambda kind, addresses: array.array("Q", addresses),
            "time": ticks(lambda: chip.samples // 16),
        }

    def free(self, number):
        self.channels[number] = None
        if self.minor >= 27:
            self.hardware[number].ctrl, self.hardware[number].busy = 0, False

    def soft_reset(self):
        """The ring is no longer ours to write. The converter runs on."""
        self.running.clear()
        self.programs.clear()
        self.ring_bytes = 0
        for number in range(len(self.channels)):
            self.free(number)

    def _request(self, dreq, fifo, word):
        paced = [each for each in self.hardware if each.busy and each["treq_sel"] == dreq]
        assert len(paced) <= 1
        for channel in paced:
            assert channel.read == fifo
            channel.transfer(word)

    def push(self, word, number=None):
        """A state machine puts a word into its RX FIFO, if it runs and has its program."""
        pio, machine = divmod(number := self.ours if number is None else number, 4)
        if number in self.running and pio in self.programs:
            self._request(8 * pio + 4 + machine, PIO0 + (pio << 20) + 0x20 + 4 * machine, word)

    def convert(self, reading, channel):
        """The converter reads that input, if it is set to do so at 32 kHz, for DMA."""
        if self.adc == {0: channel << 12 | 0b1001, 8: 1 << 24 | 0b1001, 16: 1499 << 8}:
            base, dreq = ADC[self.name]
            self._request(dreq, base + 12, reading)

    def advance(self, samples):
        """An I2S microphone's sample number n is n % 65536."""
        lap = max(self.ring_bytes // 2, 1)
        unseen = max(samples // lap - 2, 0) * lap  # laps that are overwritten
        self.samples += unseen
        for _ in range(samples - unseen):
            self.push(self.samples % 65536)
            self.samples += 1


def ticks(now_ms):
    """The module `time`, on a 32-bit board."""
    half = TICKS_PERIOD // 2
    return types.SimpleNamespace(
        ticks_ms=lambda: now_ms() % TICKS_PERIOD,
        ticks_diff=lambda a, b: (a - b + half) % TICKS_PERIOD - half,
    )
