"""Recordings decoded once, end to end in one file, so that any stretch is at hand."""

import io
import json
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from harklet_host import audio
from harklet_host.errors import HarkletError
from harklet_host.files import write_atomically
from harklet_host.learning.cores import in_threads
from harklet_host.model.filters import FRAMES_PER_STEP, HOP

STEP = HOP * FRAMES_PER_STEP  # samples
Span = tuple[int, int]  # a first step and an end step


@dataclass(frozen=True)
class Store:
    """`spans` are the recordings'. The file is read, since mapped it would count as memory."""

    open: Callable[[], Any]
    spans: list[Span]

    @classmethod
    def of(cls, recordings: Sequence[audio.Samples]) -> "Store":
        whole = [_whole_steps(samples) for samples in recordings]
        ends = np.cumsum([len(samples) // STEP for samples in whole]).tolist()
        return cls(
            partial(io.BytesIO, np.concatenate(whole).tobytes()),
            list(zip([0, *ends], ends, strict=False)),
        )

    @classmethod
    def cached(cls, recordings: Sequence[Path], path: Path) -> "Store":
        """Those that the file at `path` lacks are added to it. One that is unreadable is empty."""
        path.parent.mkdir(parents=True, exist_ok=True)
        index = path.with_suffix(".json")
        spans = json.loads(index.read_bytes()) if index.exists() else {}
        if missing := [file for file in recordings if str(file) not in spans]:
            end = max((stop for _, stop in spans.values()), default=0)
            progress = tqdm(missing, f"reading {path.stem}", unit="clip", leave=False, disable=None)
            with path.open("ab") as out:
                out.truncate(2 * STEP * end)
                for file, samples in zip(progress, in_threads(_decoded, missing), strict=True):
                    first, end = end, end + out.write(samples) // (2 * STEP)
                    spans[str(file)] = first, end
            write_atomically(index, json.dumps(spans).encode())
        return cls(partial(path.open, "rb", 0), [tuple(spans[str(file)]) for file in recordings])

    @classmethod
    def load(cls, path: Path) -> "Store":
        """All that `cached` has put at `path`."""
        spans = json.loads(path.with_suffix(".json").read_bytes())
        return cls(partial(path.open, "rb", 0), list(map(tuple, spans.values())))

    @cached_property
    def steps(self) -> int:
        return max((end for _, end in self.spans), default=0)

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, number: int) -> audio.Samples:
        return self.read([self.spans[number]])

    def read(self, spans: Iterable[Span]) -> audio.Samples:
        """Those stretches, end to end. Past the file's end there is silence."""
        spans = list(spans)
        samples, at = np.zeros((sum(end - first for first, end in spans), STEP), np.int16), 0
        with self.open() as file:
            for first, end in spans:
                file.seek(2 * STEP * first)
                file.readinto(samples[at : at + end - first])
                at += end - first
        return samples.ravel()


def _decoded(file: Path) -> bytes:
    try:
        return _whole_steps(audio.read(file)).tobytes()
    except HarkletError as error:
        tqdm.write(f"Left out: {error}", file=sys.stderr)
        return b""


def _whole_steps(samples: audio.Samples) -> audio.Samples:
    return np.pad(samples, (0, -len(samples) % STEP), "edge")
