"""Recordings decoded once, end to end in one file, so that any stretch is at hand."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from harklet_host import audio
from harklet_host.files import write_atomically
from harklet_host.model.filters import FRAMES_PER_STEP, HOP

STEP = HOP * FRAMES_PER_STEP  # samples


@dataclass(frozen=True)
class Store:
    """`spans` has each recording's first step and end step."""

    samples: audio.Samples
    spans: list[tuple[int, int]]

    @classmethod
    def of(cls, recordings: Sequence[audio.Samples]) -> "Store":
        whole = [_whole_steps(samples) for samples in recordings]
        ends = np.cumsum([len(samples) // STEP for samples in whole]).tolist()
        return cls(np.concatenate(whole), list(zip([0, *ends], ends, strict=False)))

    @classmethod
    def cached(cls, recordings: Sequence[Path], path: Path) -> "Store":
        """Those that the file at `path` lacks are added to it."""
        path.parent.mkdir(parents=True, exist_ok=True)
        index = path.with_suffix(".json")
        spans = json.loads(index.read_bytes()) if index.exists() else {}
        if missing := [file for file in recordings if str(file) not in spans]:
            end = max((stop for _, stop in spans.values()), default=0)
            with path.open("ab") as out:
                out.truncate(2 * STEP * end)
                for file in tqdm(missing, f"reading {path.stem}", unit="clip", mininterval=5):
                    size = out.write(_whole_steps(audio.read(file)).tobytes())
                    first, end = end, end + size // (2 * STEP)
                    spans[str(file)] = first, end
            write_atomically(index, json.dumps(spans).encode())
        samples = np.asarray(np.memmap(path, np.int16, "r"))
        return cls(samples, [tuple(spans[str(file)]) for file in recordings])

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, number: int) -> audio.Samples:
        first, end = self.spans[number]
        return self.samples[first * STEP : end * STEP]


def _whole_steps(samples: audio.Samples) -> audio.Samples:
    return np.pad(samples, (0, -len(samples) % STEP), "edge")
