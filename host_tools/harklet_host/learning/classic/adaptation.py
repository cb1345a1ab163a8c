"""Fits a model of a user's own words to another voice or microphone."""

from dataclasses import replace

import numpy as np

from harklet_host.errors import HarkletError
from harklet_host.learning.classic import codebooks, hmm
from harklet_host.learning.classic.baum_welch import (
    Evidence,
    Example,
    expect,
    from_scores,
    maximise,
    smooth,
    to_scores,
)
from harklet_host.learning.classic.material import prepare
from harklet_host.learning.classic.scorer import BACKGROUND, Classic
from harklet_host.learning.personal.hearing import STEP_SECONDS
from harklet_host.learning.personal.takes import Take
from harklet_host.model.acoustic import Model

_ROUNDS = 3
_MOST_OLD_STEPS = 4  # of a senone, about three takes: a model of many voices must still yield


class ClassicAdapter:
    def __init__(self, model: Model, takes: list[Take]) -> None:
        self._model, self._old = model, Classic.from_model(model)
        for take in takes:
            if unknown := set(take.words) - set(self._old.vocabulary):
                raise HarkletError(
                    f"{take.name}: the model was not trained on '{min(unknown)}'; "
                    "leave that take out, or train a new model with it"
                )
        self._samples = list(prepare(takes, self._old.basis, with_background=False))
        self._hmms = {
            take: hmm.sentence([self._old.vocabulary[word] for word in take.words])
            for take in takes
        }

    def misfits(self) -> dict[Take, float]:
        """Nats for each step of speech, by which other sounds fit a take better than its text."""
        anything = hmm.any_of(list(self._old.vocabulary.values()), BACKGROUND)
        misfits = {}
        for sample in self._samples:
            if (take := sample.take) and not sample.is_copy:
                codes = codebooks.quantise(sample.vectors, self._old.codebooks)
                heard = Evidence(codes, self._old.scores)
                gap = heard.explain(anything)[0] - heard.explain(self._hmms[take])[0]
                misfits[take] = gap * STEP_SECONDS / take.seconds
        return misfits

    def adapt(self, takes: list[Take]) -> Model:
        """Codebooks move, and old and new chances are averaged, each weighted by its counts."""
        old, wanted = self._old, set(takes)
        samples = [(s, self._hmms[s.take]) for s in self._samples if s.take and s.take in wanted]
        copies = len(samples) / len(takes)
        old_steps = np.minimum(old.counts, _MOST_OLD_STEPS) + 1e-3
        speech = np.concatenate([sample.vectors[sample.speech] for sample, _ in samples])
        books = codebooks.move(old.codebooks, speech, old_steps.sum() * copies)
        neighbourhoods = codebooks.neighbourhoods(books)
        examples = [Example(codebooks.quantise(s.vectors, books), said) for s, said in samples]

        old_chances, biases = from_scores(old.scores)
        scores = old.scores
        for _ in range(_ROUNDS):
            _, counts = expect(examples, scores)
            steps = counts[0].sum(axis=0) / copies
            share = steps / (steps + old_steps)
            chances = share * smooth(maximise(counts), neighbourhoods) + (1 - share) * old_chances
            scores = to_scores(chances, biases)
        adapted = replace(old, codebooks=books, scores=scores, counts=old.counts + steps)
        return adapted.to_model(self._model.info["calibration"])
