"""A recipe: the TOML file that says how a shipped model is trained."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harklet_host.errors import HarkletError
from harklet_host.files import read_text
from harklet_host.learning.bank import corpora
from harklet_host.learning.bank.corpora import TEST_SPEAKERS, held_out
from harklet_host.learning.network.floating import Shape
from harklet_host.learning.network.training import Schedule


@dataclass(frozen=True)
class Corpus:
    layout: str
    folder: str
    weight: float = 1.0  # how often a recording is used in an epoch
    without: list[str] = field(default_factory=list)  # texts to leave out

    def read(self, root: Path) -> list[corpora.Utterance]:
        if self.layout not in corpora.READERS:
            raise HarkletError(f"no layout {self.layout}; use one of {', '.join(corpora.READERS)}")
        folder = root / self.folder
        found = corpora.read(self.layout, folder) if folder.is_dir() else []
        if not found:
            raise HarkletError(f"found no {self.layout} recordings in {folder}; check --corpora")
        return [utterance for utterance in found if utterance.text not in self.without]


def sounds_in(root: Path, folder: str) -> list[Path]:
    return [sound.audio for sound in Corpus("sounds", folder).read(root)]


@dataclass(frozen=True)
class Recipe:
    name: str
    speech: list[Corpus]
    noise: str
    senones: int
    aligner_batches: list[int]
    network: Shape
    training: Schedule
    quantising: Schedule
    talkers: str = ""  # a folder of speech to hear behind the speaker; by default, the corpora's
    rooms: str = ""  # the folder of the Aachen Impulse Response database
    spliced: dict[Path, float] = field(default_factory=dict)  # grammars, and their shares
    talk: list[Corpus] = field(default_factory=list)  # in which no command may be heard
    caution: float = 1.0  # against such commands, for a network with accuracy to spare

    def unheard(self, root: Path) -> Iterator[tuple[Corpus, corpora.Utterance]]:
        """By speakers that are held out, other than those kept for dictation's figures."""
        for corpus in self.speech:
            for utterance in corpus.read(root):
                if held_out(utterance.speaker) and utterance.speaker not in TEST_SPEAKERS:
                    yield corpus, utterance

    @classmethod
    def read(cls, path: Path) -> "Recipe":
        """A recipe may name a `base` beside it, whose settings it adds to."""
        try:
            fields: dict[str, Any] = tomllib.loads(read_text(path))
            if "base" in fields:
                fields = tomllib.loads(read_text(path.parent / fields.pop("base"))) | fields
            fields["speech"] = [Corpus(**corpus) for corpus in fields["speech"]]
            fields["talk"] = [Corpus(**corpus) for corpus in fields.get("talk", [])]
            for key, kind in ("network", Shape), ("training", Schedule), ("quantising", Schedule):
                fields[key] = kind(**fields[key])
            shares = fields.get("spliced", {})
            fields["spliced"] = {path.parent / name: share for name, share in shares.items()}
            return cls(path.stem, **fields)
        except KeyError as error:
            raise HarkletError(f"the recipe {path} lacks {error}; see models/small.toml") from error
        except (tomllib.TOMLDecodeError, TypeError, AttributeError) as error:
            raise HarkletError(f"cannot use the recipe {path}: {error}") from error
