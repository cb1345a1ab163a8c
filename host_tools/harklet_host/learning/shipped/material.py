"""All the sound that a recipe learns from, and the batches that are made of it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from harklet_host.compiler import grammar, lexicon
from harklet_host.compiler.lexicon import dictionary
from harklet_host.learning.bank import texts
from harklet_host.learning.bank.bank import Bank
from harklet_host.learning.bank.splicing import Splicer
from harklet_host.learning.bank.store import Store
from harklet_host.learning.bank_making import Recording, transcribed
from harklet_host.learning.scenes.batches import Batches, Voice
from harklet_host.learning.scenes.maker import Conditions, Surroundings
from harklet_host.learning.scenes.rooms import read_aachen
from harklet_host.learning.shipped.recipe import Recipe, held_out, sounds_in

_FLATTENING = 0.5  # the power of a word's count, by which it is drawn as a free word
_DICTIONARY_SHARE = 0.15  # of free words, which are then mostly names
_FREE_WORDS = 1, 1, 1, 1, 2, 2, 3  # in a row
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
        voices = [Voice(bank.speak, 1 - sum(spliced.values()), running=True)]
        if spliced:
            splicer, free_words = Splicer(bank), self._free_words()
            for path, share in spliced.items():
                draw = partial(texts.walk, grammar.load(path).automaton, free_words=free_words)
                voices.append(Voice(texts.speaker_of(draw, splicer), share))
        return Batches(self.store, voices, self.surroundings, conditions, _USES)

    def _free_words(self) -> texts.Draw:
        said = [word for word in self.words if word.isalpha() and lexicon.known(word)]
        listed = [word for word, _ in dictionary.entries() if word.isalpha()]
        ends = np.cumsum([self.words[word] ** _FLATTENING for word in said])

        def draw(rng: np.random.Generator) -> list[str]:
            return [
                listed[int(place * len(listed))]
                if kind < _DICTIONARY_SHARE
                else said[np.searchsorted(ends, place * ends[-1])]
                for kind, place in rng.random((_FREE_WORDS[rng.integers(len(_FREE_WORDS))], 2))
            ]

        return draw


def surroundings_of(recipe: Recipe, root: Path, work: Path, talkers: Store | None) -> Surroundings:
    """`talkers` serve if the recipe names none."""
    noises = Store.cached(sounds_in(root, recipe.noise), work / "noise.samples")
    if recipe.talkers:
        talkers = Store.cached(sounds_in(root, recipe.talkers), work / "talkers.samples")
    rooms = recipe.rooms and list(read_aachen(root / recipe.rooms.folder, recipe.rooms.without))
    return Surroundings(noises, talkers, rooms or [])
