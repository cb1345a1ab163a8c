"""Audio files of any usual format, as the mono 16-bit samples that a recogniser takes."""

from harklet_host.audio.reading import listening_rate, read, stream
from harklet_host.audio.resampling import resample
from harklet_host.audio.samples import RATE, TELEPHONE_RATE, Samples, to_samples
from harklet_host.audio.writing import write

__all__ = [
    "RATE",
    "TELEPHONE_RATE",
    "Samples",
    "listening_rate",
    "read",
    "resample",
    "stream",
    "to_samples",
    "write",
]
