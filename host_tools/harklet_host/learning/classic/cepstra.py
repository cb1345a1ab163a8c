"""Cepstra and their differences, in the integers of the firmware's `describe`."""

import numpy as np
from numpy.typing import NDArray

from harklet.kernels.classic import CEPSTRA, HEIGHT, SHIFT
from harklet.scorers.classic import PAIRS
from harklet_host.learning.personal.extraction import Features
from harklet_host.model import filters

Basis = NDArray[np.int16]  # (CEPSTRA, filters.FEATURES)
Vectors = NDArray[np.uint8]  # (steps, len(PAIRS), 2)

_TELEPHONE_HZ = 3900
_ENERGY_GAIN = 0.9
_HEIGHT_GAIN = 0.7
_CEPSTRUM_GAIN = 1.5  # for a ripple of one unit across the bands


def make_basis(telephone: bool) -> Basis:
    """The energy, the height, and a cosine transform, liftered so that all count about as much.

    For `telephone` takes it spans only their bands, so that the model serves at either rate.
    """
    tops = filters.band_edges_hz()[2:]
    bands = int(np.sum(tops < _TELEPHONE_HZ)) if telephone else HEIGHT
    orders = np.arange(1, CEPSTRA - 1)[:, None]
    cosines = np.cos(orders * (np.arange(bands) + 0.5) * np.pi / bands)
    basis = np.zeros((CEPSTRA, filters.FEATURES))
    basis[0, -1] = _ENERGY_GAIN
    basis[1, HEIGHT] = _HEIGHT_GAIN
    basis[2:, :bands] = cosines * np.sqrt(orders) * _CEPSTRUM_GAIN * 2 / bands
    return np.asarray(np.rint(basis * 2**SHIFT / filters.FRAMES_PER_STEP), np.int16)


def describe(features: Features, basis: Basis) -> Vectors:
    frames = features.reshape(len(features), -1, filters.FEATURES).astype(np.int32) - 128
    cepstra = np.clip(frames.sum(axis=1) @ basis.T >> SHIFT, -128, 127)
    old = np.concatenate([cepstra[:1], cepstra[:-1]])
    new = np.concatenate([cepstra[1:], cepstra[-1:]])
    vectors = np.hstack([cepstra, new - old, new + old - 2 * cepstra])
    return np.asarray(np.clip(vectors + 128, 0, 255), np.uint8)[:, np.add.outer([*PAIRS], [0, 1])]
