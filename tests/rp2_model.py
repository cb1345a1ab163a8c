"""As much of MicroPython's `rp2` as the capture uses: a PIO interpreter, and chained DMA."""

import types

RAM = 0x20000000
WORD = 0xFFFFFFFF
TICKS_PERIOD = 1 << 30


class Instruction:
    def __init__(self, *operation):
        self.operation = operation

    def side(self, pins):
        self.pins = pins


class Program:
    """Assembles by running the function, as `asm_pio` does. Shifts are to the left."""

    def __init__(self, function):
        self.code, self.labels = [], {}
        operands = ["x", "y", "isr", "osr", "pins", "noblock", "x_dec", "x_not_y"]
        names = {name: name for name in operands}
        for name in ("mov", "in_", "out", "push", "set", "jmp"):
            names[name] = lambda *arguments, name=name: self._emit(name, *arguments)
        names["invert"] = lambda source: "~" + source
        names["label"] = lambda name: self.labels.update({name: len(self.code)})
        names["wrap_target"] = lambda: names["label"]("wrap")
        types.FunctionType(function.__code__, names)()

    def _emit(self, *operation):
        self.code.append(Instruction(*operation))
        return self.code[-1]

    def run(self, cycles, microphone):
        """`microphone(sck, ws)` is told the pins after each cycle, and returns SD."""
        state = dict.fromkeys(("x", "y", "isr", "osr", "pins"), 0)
        pushed, at = [], 0
        for _ in range(cycles):
            instruction = self.code[at]
            at = at + 1 if at + 1 < len(self.code) else self.labels["wrap"]
            match instruction.operation:
                case "mov", target, source:
                    state[target] = state[source.lstrip("~")] ^ WORD * source.startswith("~")
                case "in_", source, bits:
                    state["isr"] = (state["isr"] << bits | state[source] % (1 << bits)) & WORD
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


class Chip:
    """Sample number n that the state machine gives is n % 65536."""

    def __init__(self, pios=2):
        self.machine_count = 4 * pios
        self.radio, self.running, self.full_pios, self.programs = set(), set(), set(), set()
        self.channels = [None] * 12
        self.left_armed = set()  # by a soft reset
        self.pins = {}
        self.samples = 0
        self.memory = None

    def modules(self):
        chip = self

        class StateMachine:
            def __init__(self, number):
                if number >= chip.machine_count or number in chip.radio:
                    raise ValueError
                self.number = number

            def init(self, program, freq, in_base, sideset_base):
                if self.number // 4 in chip.full_pios:
                    raise OSError(12)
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

        class DMA:
            def __init__(self):
                if None not in chip.channels:
                    raise OSError(16)
                self.channel = chip.channels.index(None)
                chip.channels[self.channel] = self
                self.registers = [(self, number) for number in range(16)]
                self.busy = self.channel in chip.left_armed

            def pack_ctrl(self, **fields):
                return {"enable": True, "chain_to": self.channel, **fields}

            def config(self, read, write, count, ctrl, trigger=False):
                assert not self.busy
                self.read, self.write, self.ctrl, self.busy = read, write, ctrl, trigger
                self.count = self.reload = count

            def active(self, state):
                assert not self.ctrl["enable"], "erratum RP2350-E5"
                self.busy = state

            def close(self):
                assert not self.busy
                chip.channels[self.channel] = None

        class Pin:
            IN, PULL_DOWN = "in", "down"

            def __init__(self, number, *settings):
                chip.pins[number] = settings

        def address(buffer):
            chip.memory = memoryview(buffer)
            return RAM

        space = types.SimpleNamespace
        return {
            "rp2": space(StateMachine=StateMachine, PIO=PIO, DMA=DMA, asm_pio=lambda **_: Program),
            "machine": space(Pin=Pin),
            "uctypes": space(bytearray_at=lambda at, size: chip.memory[at - RAM :][:size]),
            "time": space(
                ticks_ms=lambda: chip.samples // 16 % TICKS_PERIOD,
                ticks_diff=lambda a, b: (
                    (a - b + TICKS_PERIOD // 2) % TICKS_PERIOD - TICKS_PERIOD // 2
                ),
            ),
            "address": address,
        }

    def advance(self, samples):
        pio, machine = divmod(self.ours, 4)
        [filler] = [channel for channel in self.channels if getattr(channel, "busy", False)]
        assert filler.read == (0x50200020, 0x50300020, 0x50400020)[pio] + 4 * machine
        assert filler.ctrl["treq_sel"] == (4, 12, 20)[pio] + machine
        unseen = max(samples // filler.reload - 2, 0) * filler.reload  # laps that are overwritten
        self.samples += unseen
        ring = self.memory.cast("H")
        for _ in range(samples - unseen):
            ring[(filler.write - RAM) // 2] = self.samples % 65536
            self.samples += 1
            filler.write += 2
            filler.count -= 1
            if not filler.count:
                restarter = self.channels[filler.ctrl["chain_to"]]
                assert restarter.write[0] == (filler, 0x2C // 4)  # AL2_WRITE_ADDR_TRIG
                filler.write, filler.count = restarter.read[0], filler.reload
