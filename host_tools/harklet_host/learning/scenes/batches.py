"""Training batches: passages of speech with pauses between, in scenes, as features."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from harklet_host.learning.arrays import Flags, Floats, States, compiled
from harklet_host.learning.bank.passages import Passage, joined, pause, render
from harklet_host.learning.bank.store import STEP, Store
from harklet_host.learning.network.objective import Target
from harklet_host.learning.network.training import Batch
from harklet_host.learning.scenes import microphones
from harklet_host.learning.scenes.features import features, mel_powers
from harklet_host.learning.scenes.maker import Conditions, Scene, SceneMaker, Surroundings
from harklet_host.model import filters

BATCH_STEPS = 4096  # two minutes
# Short chunks are many scenes for a fresh recogniser. Long ones let its memory fill.
CHUNK_STEPS = 128, 256
_SHAPES = tuple((BATCH_STEPS // steps, steps) for steps in CHUNK_STEPS)
_PAUSES = (0.2, 100), (0.55, 25), (1.0, 1)  # the chance of each longest pause, or a longer
_STARTING_STEPS = 60  # the longest pause that a chunk starts with
_FROM_A_PAUSE = 0.35  # of the chunks whose first passage could be entered anywhere

# A talker can be told from the speaker for as long as the front end's peak stays above it.
_PEAK_DB_A_STEP = 3.01 * filters.PEAK_DECAY * filters.FRAMES_PER_STEP
_MEMORY_STEPS = 48, 100  # but the network's own memory lasts the first, and nothing the second
_FORESIGHT_STEPS = 3  # before the speaker begins, which the network's look-ahead covers

_KEPT_BATCHES = 48  # so that the uses of one lie apart

Speak = Callable[[np.random.Generator], Passage]


@dataclass(frozen=True)
class Voice:
    """A source of passages, and its share of the chunks."""

    store: Store
    speak: Speak
    share: float = 1.0
    running: bool = False  # whether a chunk may start in the middle of a passage


@compiled
def _near(speaking: Flags, after: int, before: int) -> Flags:
    near = np.zeros(len(speaking), np.bool_)
    for t in range(len(speaking)):
        if speaking[t]:
            near[max(t - before, 0) : t + after + 1] = True
    return near


def knowable(speaking: Flags, talker_db: float) -> Flags:
    """The steps in which a talker that far under the speaker can be told from the speaker."""
    memory = min(max(talker_db / _PEAK_DB_A_STEP - 15, _MEMORY_STEPS[0]), _MEMORY_STEPS[1])
    return _near(speaking, int(memory), _FORESIGHT_STEPS)


class Batches:
    """Called with a seed, it gives batches without end. Each is given `uses` times.

    A batch has one of the `shapes`, which are (chunks, steps). The `unaltered` share of the chunks
    is in no scene, and keeps its own vocal tract and microphone.
    """

    def __init__(
        self,
        voices: Sequence[Voice],
        surroundings: Surroundings,
        conditions: Conditions,
        uses: int = 1,
        shapes: Sequence[tuple[int, int]] = _SHAPES,
        unaltered: float = 0.0,
    ) -> None:
        self._voices, self._uses = voices, uses
        self._surroundings, self._conditions = surroundings, conditions
        self._shapes, self._unaltered = shapes, unaltered
        self._ends = np.cumsum([voice.share for voice in voices])

    def __call__(self, seed: int) -> Iterator[Batch]:
        rng = np.random.default_rng(seed)
        maker = SceneMaker(self._surroundings, rng)
        kept: list[Batch] = []
        while True:
            if len(kept) > _KEPT_BATCHES:
                yield kept.pop(rng.integers(len(kept)))
                continue
            count, steps = self._shapes[int(rng.integers(len(self._shapes)))]
            chunks = [
                self._chunk(steps, None if number < self._unaltered * count else maker, rng)
                for number in range(count)
            ]
            batch = Batch(np.stack([heard for heard, _ in chunks]), [own for _, own in chunks])
            kept += [batch] * (self._uses - 1)
            yield batch

    def states(self, chunks: int) -> States:
        """Those of that many chunks, end to end, without the cost of their sound."""
        rng, steps = np.random.default_rng(0), self._shapes[0][1]
        return joined([self._passage(self._voice(rng), steps, rng) for _ in range(chunks)]).states

    def _voice(self, rng: np.random.Generator) -> Voice:
        return self._voices[int(np.searchsorted(self._ends, rng.random() * self._ends[-1]))]

    def _passage(self, voice: Voice, steps: int, rng: np.random.Generator) -> Passage:
        """At least that long."""
        pieces = [voice.speak(rng)]
        if not voice.running or rng.random() < _FROM_A_PAUSE:
            pieces.insert(0, pause(rng.integers(rng.choice((3, _STARTING_STEPS)))))
        if voice.running and (spare := len(pieces[-1].states) - steps // 2) > 0:
            states, start = pieces[-1].states, rng.integers(spare)
            start += np.argmax(states[start:] == 0) if len(pieces) > 1 else 0
            pieces[-1] = pieces[-1][start:]
        length = sum(piece.durations.sum() for piece in pieces)
        while length < steps + 1:
            luck = rng.random()
            longest = next(most for chance, most in _PAUSES if luck <= chance)
            pieces += pause(int(rng.integers(longest))), voice.speak(rng)
            length += pieces[-2].durations.sum() + pieces[-1].durations.sum()
        whole = joined(pieces)
        return whole[: np.searchsorted(whole.durations.cumsum(), steps + 0.5) + 1]

    def _chunk(
        self, steps: int, maker: SceneMaker | None, rng: np.random.Generator
    ) -> tuple[Floats, Target]:
        voice = self._voice(rng)
        passage = self._passage(voice, steps, rng)
        speech = render(passage, voice.store)
        scene = maker.scene(speech, self._conditions) if maker else Scene(speech, None)
        # Frames are taken closer or further apart, which changes the tempo and not the pitch.
        edges = np.concatenate([np.zeros(1, np.float32), passage.durations.cumsum()])
        times = np.arange(1, steps * filters.FRAMES_PER_STEP + 1) / filters.FRAMES_PER_STEP
        ends = np.interp(times, edges, np.arange(len(edges)) * STEP).astype(np.int64)
        if maker:
            power = mel_powers(scene.samples, ends, microphones.warped_mel(rng))
            power = microphones.pick_up(power, rng)
        else:
            power = mel_powers(speech, ends) * microphones.from_db(microphones.USUAL_DB)
        target = Target(passage.states, edges, np.ones(steps, np.bool_))
        if scene.talker_db is not None:
            target.taught[:] = knowable(target.state_of_each_step() > 0, scene.talker_db)
        elif rng.random() < 0.08:  # a recording that starts or stops, in digital silence
            power[passage.steps[(ends - 1) // STEP] < 0] = 0
        return features(power, None if rng.random() < 0.4 else rng.normal(1.5, 2.5)), target
