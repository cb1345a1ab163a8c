"""Trying a table out on a board: whether it starts, and gives the desktop's very bits."""

import base64
import zlib
from dataclasses import dataclass

import numpy as np

from harklet.capture_check import capture_outputs
from harklet.self_check import SelfCheck
from harklet.table import Table
from harklet_host import audio
from harklet_host.board import specimens, transfer
from harklet_host.board.identity import PACKAGE
from harklet_host.board.link import BoardError, BoardLost, Link
from harklet_host.compiler import profiles
from harklet_host.errors import HarkletError
from harklet_host.toolchain import native

STAGES = ("front end", "scorer", "search", "decision")  # as `SelfCheck.checksums`
_STEP = 480
_STEP_US = 1_000_000 * _STEP // audio.RATE
_SHORT_STEPS = 12
_WORST_STEPS = 10
_TAIL_STEPS = 40  # of silence after the clip, in which its command comes
_PATIENCE_S = 20  # for any one call, of at most 140 steps
_LEAST_FREE_BYTES = profiles.SPARE_BYTES // 2  # the trial's own code takes the other half
# Babble is a pause, speech and a pause: the least and the most that a senone costs in each, and
# what silence does. Speech of each length is tried, until the grammar makes a sentence of it.
_PAUSE, _SPEECH = (40, 60, 0), (0, 12, 80)
_SPEECH_STEPS = (40, 20, 60, 10, 90, 30, 140, 50)
_PAUSE_STEPS = 12, 45
_DISMISSED = -1024  # the log odds of a sentence that is not weighed in full

Babble = tuple[bytes, bytes, int, int]  # the arguments of `SelfCheck.babble`
Checksums = list[list[int]]  # of the stages, after each step of the clip and each babble


@dataclass(frozen=True)
class Script:
    """What a board is to hear, and what the desktop makes of it."""

    blocks: list[bytes]
    babble: list[Babble]
    expected: Checksums

    def wrong_stage(self, found: Checksums) -> str | None:
        """The first to differ. All the others then come to differ too."""
        for given, wanted in zip(found, self.expected, strict=False):
            if given != wanted:
                return next(s for s, a, b in zip(STAGES, given, wanted, strict=True) if a != b)
        return None


@dataclass(frozen=True)
class Outcome:
    free_bytes: int  # while listening
    step_us: list[int]  # by the board's clock, for each step of the clip
    heard: list[str]
    wrong_stage: str | None  # the first whose bits are not the desktop's

    @property
    def load(self) -> float:
        return float(np.mean(self.step_us)) / _STEP_US

    @property
    def worst_load(self) -> float:
        sums = np.convolve(self.step_us, np.ones(_WORST_STEPS))
        return float(sums.max()) / (_WORST_STEPS * _STEP_US)


def library_in(places: transfer.Places) -> str:
    """The folder that the firmware is to be imported from."""
    return places[f"{PACKAGE}/__init__.mpy"].removesuffix("/harklet/__init__.mpy")


def blocks_of_clip(short: bool) -> list[bytes]:
    """`short` keeps just the steps around the loudest."""
    samples = np.pad(specimens.clip(), (0, -len(specimens.clip()) % _STEP)).astype("<i2")
    steps = samples.reshape(-1, _STEP)
    if short:
        first = max(int(steps.std(axis=1).argmax()) - _SHORT_STEPS // 2, 0)
        return [step.tobytes() for step in steps[first : first + _SHORT_STEPS]]
    return [step.tobytes() for step in steps] + [bytes(2 * _STEP)] * _TAIL_STEPS


def script_for(table: bytes, short: bool) -> Script:
    blocks, senones = blocks_of_clip(short), Table(table).model["senones"]
    loudest = max(blocks, key=lambda block: float(np.frombuffer(block, "<i2").std()))
    draw = np.random.default_rng(0)

    def stretch(block: bytes, least: int, most: int, silence_cost: int, steps: int) -> Babble:
        noise = draw.integers(least, most, senones + 251, np.uint8).tobytes()
        return block, noise, silence_cost, steps

    for speech_steps in _SPEECH_STEPS:
        before, after = (stretch(bytes(2 * _STEP), *_PAUSE, steps) for steps in _PAUSE_STEPS)
        babble = [before, stretch(loudest, *_SPEECH, speech_steps), after]
        check = SelfCheck(table, zlib.crc32)
        expected = play(check, blocks, babble)
        if check.best_odds > _DISMISSED:
            break
    return Script(blocks, babble, expected)


def play(check: SelfCheck, blocks: list[bytes], babble: list[Babble]) -> Checksums:
    """On this computer, as `run` does on a board."""
    checksums = []
    for block in blocks:
        check.feed(block)
        check.note_stages()
        checksums.append(check.checksums.copy())
    for arguments in babble:
        check.babble(*arguments)
        checksums.append(check.checksums.copy())
    return checksums


def run(link: Link, profile: profiles.Profile, library: str, path: str, script: Script) -> Outcome:
    """On a fresh interpreter, with the firmware that is in `library`."""
    name = path.rpartition("/")[2]
    link.stop_program()
    link.define("trial.py")
    try:
        clock_hz = profile.clock_hz * (profile.port == "esp32")  # as listening sets it
        free = link.call(
            "start", library, path, profile.capture_bytes, clock_hz, limit_s=_PATIENCE_S
        )
        if free < _LEAST_FREE_BYTES:
            raise HarkletError(_too_large(name, f"it would leave a program {free:,} bytes"))
        steps = [link.call("hear", _text(block), limit_s=_PATIENCE_S) for block in script.blocks]
        checksums = [step[0] for step in steps] + [
            link.call("babble", _text(block), _text(noise), *rest, limit_s=_PATIENCE_S)
            for block, noise, *rest in script.babble
        ]
    except BoardError as error:
        if error.reason.startswith("MemoryError"):
            raise HarkletError(_too_large(name, error.reason)) from error
        raise HarkletError(f"{name} does not run on this board: {error.reason}") from error
    except BoardLost as error:
        raise BoardLost(
            f"the board stopped answering while it ran {name}. Check its cable, and plug it in "
            "again. If this happens every time, Harklet's machine code is wrong for its chip: "
            "please report that"
        ) from error
    heard = [text for _, _, texts in steps for text in texts]
    return Outcome(free, [took_us for _, took_us, _ in steps], heard, script.wrong_stage(checksums))


def captures_agree(link: Link, arch: str) -> bool:
    """Whether the kernels of every kind of microphone give the desktop's bits."""
    words = np.random.default_rng(0).integers(0, 1 << 16, _STEP) >> np.arange(_STEP) % 7
    noise = words.astype("<u2").tobytes()  # both within each converter's range and beyond it
    with transfer.staged(link, {"capture_check.mpy": native.compile_alone("capture_check", arch)}):
        link.stop_program()
        link.define("trial.py")
        found = link.call("capture_outputs", transfer.STAGING, _text(noise), limit_s=_PATIENCE_S)
    return bool(found == capture_outputs(noise))


def _too_large(name: str, detail: str) -> str:
    return (
        f"{name} does not fit this board's memory ({detail}); see what its boot.py loads, or "
        "use a smaller grammar or model"
    )


def _text(content: bytes) -> str:
    return base64.b64encode(content).decode()
