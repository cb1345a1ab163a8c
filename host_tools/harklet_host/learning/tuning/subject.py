"""What a model is tuned to, or estimated on: a grammar, a text for dictation, or both."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from harklet_host.compiler import building, tuned
from harklet_host.compiler.grammar import Grammar
from harklet_host.compiler.grammar.automaton import Automaton
from harklet_host.compiler.graph.pronunciations import Pronouncer
from harklet_host.compiler.lists.given import with_names
from harklet_host.compiler.lists.substitution import with_names_written_out
from harklet_host.compiler.ngram.language import Dictation, Language
from harklet_host.compiler.ngram.replacement import free_speech
from harklet_host.compiler.profiles import Profile
from harklet_host.learning.alignment import monophones
from harklet_host.learning.bank.texts import Draw
from harklet_host.model.acoustic import Model

_STAND_INS = "anna ben carlos david emma fatima george hannah ivan julia kevin laura mohammed nina"
_LONGEST_DICTATED = 12  # words


@dataclass(frozen=True)
class Subject:
    """A <LIST> that `lists` lacks has first names in trials, and any word in training."""

    grammar: Grammar | None
    dictation: Dictation | None
    profile: Profile
    lists: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @cached_property
    def automaton(self) -> Automaton:
        return self.grammar.automaton if self.grammar else free_speech()

    @cached_property
    def tried(self) -> Automaton:
        """With its lists' names."""
        return with_names_written_out(self.automaton, self._names)

    @property
    def fingerprint(self) -> str:
        return tuned.fingerprint(self.automaton, self.dictation)

    @cached_property
    def pronouncer(self) -> Pronouncer:
        added = self._language.respellings if self._language else {}
        return Pronouncer(added | self.automaton.respellings, monophones())

    def table(self, model: Model) -> bytes:
        table = building.table_for(self.grammar, model, self.profile, self.dictation)
        return with_names(table, self._names)

    def dictated(self, otherwise: Draw) -> Draw:
        """Draws stretches of the text."""
        samples = self._language.samples(self.pronouncer) if self._language else []

        def draw(rng: np.random.Generator) -> Sequence[str]:
            words = samples[rng.integers(len(samples))]
            first = rng.integers(max(len(words) - _LONGEST_DICTATED, 0) + 1)
            return words[first : first + _LONGEST_DICTATED]

        return draw if samples else otherwise

    @cached_property
    def _language(self) -> Language | None:
        return Language(self.dictation) if self.dictation else None

    @property
    def _names(self) -> dict[str, Sequence[str]]:
        return dict.fromkeys(self.automaton.lists, _STAND_INS.split()) | dict(self.lists)
