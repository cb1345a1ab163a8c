"""Saves samples without loss."""

import io
from pathlib import Path

import av
import numpy as np

from harklet_host.audio.samples import RATE, Samples
from harklet_host.files import FilePath, write_atomically


def write(path: FilePath, samples: Samples, rate: int = RATE, *, overwrite: bool = True) -> None:
    """As FLAC if the name ends so, else as WAV."""
    is_flac = Path(path).suffix.lower() == ".flac"
    content = io.BytesIO()
    plain = {"fflags": "bitexact"}  # no tag that names the encoder
    with av.open(content, "w", "flac" if is_flac else "wav", container_options=plain) as media:
        track = media.add_stream("flac" if is_flac else "pcm_s16le", rate, layout="mono")
        assert isinstance(track, av.AudioStream)
        media.start_encoding()
        if len(samples):
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples)[None], "s16", "mono")
            frame.rate, frame.pts = rate, 0
            media.mux(track.encode(frame))
        media.mux(track.encode(None))
    write_atomically(path, content.getvalue(), overwrite=overwrite)
