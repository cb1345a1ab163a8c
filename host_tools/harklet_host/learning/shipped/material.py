"""All the sound that a recipe learns from, and the batches that are made of it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from harklet_host.compiler import grammar
from harklet_host.compiler.grammar.walks import walk
from harklet_host.learning.bank import texts
from harklet_host.learning.bank.bank import Bank
from harklet_host.learning.bank.corpora import held_out
from harklet_host.learning.bank.splicing import Splicer
from harklet_host.learning.bank.store import Store
from harklet_host.learning.bank_making import Recording, transcribed
from harklet_host.learning.scenes.batches import Batches, Voice
from harklet_host.learning.scenes.maker import Conditions, Surroundings
from harklet_host.learning.scenes.rooms import read_aachen
from harklet_host.learning.shipped.recipe import Recipe, sounds_in

_USES = 3  # of a batch, which then costs little beside the network's passes


@dataclass(frozen=True)
class Material:
    store: Store
    speech: list[Recording]
    words: Counter[str]
    surroundings: Surroundings

    @classmethod
    def gather(cls, recipe: Recipe, root: Path, work: Path) -> "Material":
        heard = [
            (utterance, corpus.weight)
            for corpus in recipe.speech
            for utterance in corpus.read(root)
            if not held_out(utterance.speaker)
        ]
        utterances, weights = zip(*heard, strict=True)
        store = Store.cached([utterance.audio for utterance in utterances], work / "speech.samples")
        words = Counter(word for each in utterances for word in each.text.lower().split())
        speech = transcribed(utterances, weights, store)
        return cls(store, speech, words, surroundings_of(recipe, root, work, store))

    def sample(self, count: int) -> list[Recording]:
        order = np.random.default_rng(0).permutation(len(self.speech))
        return [self.speech[number] for number in order[:count]]

    def batches(
        self, bank: Bank, conditions: Conditions, spliced: Mapping[Path, float] = {}
    ) -> Batches:
        """`spliced` has grammars, and each one's share."""
        voices = [Voice(self.store, bank.speak, 1 - sum(spliced.values()), running=True)]
        if spliced:
            splicer, free_words = Splicer(bank), texts.free_words(self.words)
            for path, share in spliced.items():
                draw = partial(walk, grammar.load(path).automaton, free_words=free_words)
                voices.append(Voice(self.store, texts.speaker_of(draw, splicer), share))
        return Batches(voices, self.surroundings, conditions, _USES)


def surroundings_of(recipe: Recipe, root: Path, work: Path, talkers: Store | None) -> Surroundings:
    """`talkers` serve if the recipe names none."""
    noises = Store.cached(sounds_in(root, recipe.noise), work / "noise.samples")
    if recipe.talkers:
        talkers = Store.cached(sounds_in(root, recipe.talkers), work / "talkers.samples")
    rooms = (root / recipe.rooms).rglob("air_*.mat") if recipe.rooms else ()
    return Surroundings(noises, talkers, list(read_aachen(rooms)))
