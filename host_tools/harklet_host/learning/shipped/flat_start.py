"""The first alignments, from nothing: a Gaussian for each half of each phone."""

from collections.abc import Callable

import numpy as np
import scipy.fft
from tqdm import trange

from harklet_host.learning import alignment
from harklet_host.learning.arrays import Floats
from harklet_host.learning.bank.store import Store
from harklet_host.learning.bank_making import Recording
from harklet_host.learning.scenes.features import features, mel_powers
from harklet_host.model import filters
from harklet_host.model.units import Units

_CEPSTRA = 12
_ROUNDS = 14


def cepstra(inputs: Floats) -> Floats:
    """Each step's cepstrum and energy less the recording's mean, with two differences."""
    frames = inputs.reshape(len(inputs), filters.FRAMES_PER_STEP, filters.FEATURES)
    shape = scipy.fft.dct(frames[..., :-1], norm="ortho")[..., 1 : 1 + _CEPSTRA]
    values = np.concatenate([shape, frames[..., -1:]], axis=2)
    level = values.mean(axis=1)
    level -= level.mean(axis=0)
    around = np.pad(level, ((1, 1), (0, 0)), "edge")
    slope = around[2:] - around[:-2] + values[:, -1] - values[:, 0]
    return np.hstack([level, slope, around[2:] + around[:-2] - 2 * level])


def _even_split(inputs: Floats, said: alignment.Transcript, units: Units) -> Floats:
    """Scores that spread the phones evenly over the loud part of a recording."""
    energy = inputs[:, filters.FEATURES - 1]
    loud = np.flatnonzero(energy >= (np.percentile(energy, 10) + energy.max()) / 2)
    phones = said.phones[said.phones > 0]
    halves = np.column_stack([units.first[phones, 0], units.second[phones, 0]]).ravel()
    scores = np.zeros((len(inputs), units.second.max() + 1), np.float32)
    scores[:, 0] = 1
    steps = np.arange(loud[0], loud[-1] + 1)
    scores[steps, 0] = -1
    scores[steps, halves[np.arange(len(steps)) * len(halves) // len(steps)]] = 2
    return scores


def _gaussians(
    values: Floats, senones: np.typing.NDArray[np.uint16], count: int
) -> Callable[[Floats], Floats]:
    """A scorer of cepstra. A senone with few examples stays near the mean of them all."""
    member = (senones[:, None] == np.arange(count)).astype(np.float32)
    seen = member.sum(axis=0)[:, None] + 5
    means = (member.T @ values + 5 * values.mean(axis=0)) / seen
    variances = (member.T @ values**2 + 5 * (values**2).mean(axis=0)) / seen - means**2
    constant = (means**2 / variances + np.log(variances)).sum(axis=1)
    linear, square = (means / variances).T, (0.5 / variances).T
    return lambda x: np.asarray(0.3 * (x @ linear - x**2 @ square - constant / 2), np.float32)


def flat_start(store: Store, speech: list[Recording]) -> Callable[[Floats], Floats]:
    """A scorer of features for `monophones()`, by Viterbi training."""
    units = alignment.monophones()
    senone_of = alignment.senone_map(units)
    inputs = [features(mel_powers(store[recording.number])) for recording in speech]
    values = [cepstra(one) for one in inputs]
    scores = [_even_split(one, r.said, units) for one, r in zip(inputs, speech, strict=True)]
    for _ in trange(_ROUNDS, desc="flat start", unit="round", mininterval=5):
        paths = [alignment.align(s, r.said, units) for s, r in zip(scores, speech, strict=True)]
        scorer = _gaussians(
            np.concatenate([one for one, path in zip(values, paths, strict=True) if path]),
            senone_of[np.concatenate([path.states for path in paths if path])],
            int(senone_of.max()) + 1,
        )
        scores = [scorer(one) for one in values]
    return lambda heard: scorer(cepstra(heard))
