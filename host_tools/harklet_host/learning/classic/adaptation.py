"""MAP adaptation of a model of a user's own words, to another voice or microphone."""

from dataclasses import replace

import numpy as np

from harklet_host.learning.classic import codebooks, hmm
from harklet_host.learning.classic.baum_welch import (
    Emissions,
    Example,
    expect,
    from_scores,
    maximise,
    smooth,
    to_scores,
)
from harklet_host.learning.classic.clips import make_clips
from harklet_host.learning.classic.scorer import BACKGROUND, Classic
from harklet_host.learning.personal.takes import Take
from harklet_host.model.acoustic import Model

_ROUNDS = 3
_MOST_OLD_STEPS = 4  # of a senone, about three takes: a model of many voices must still yield


class ClassicAdapter:
    def __init__(self, model: Model, takes: list[Take]) -> None:
        self._model, self._old = model, Classic.from_model(model)
        self._clips = list(make_clips(takes, self._old.basis, with_background=False))
        self._hmms = {
            take: hmm.sentence([self._old.vocabulary[word] for word in take.words])
            for take in takes
        }

    def misfits(self) -> dict[Take, float]:
        """Nats for each step of speech, by which other sounds fit a take better than its text."""
        anything = hmm.word_loop(list(self._old.vocabulary.values()), BACKGROUND)
        misfits = {}
        for clip in self._clips:
            if (take := clip.take) and not clip.is_copy:
                codes = codebooks.quantise(clip.vectors, self._old.codebooks)
                emissions = Emissions(codes, self._old.scores)
                free, _ = emissions.forward_backward(anything)
                forced, _ = emissions.forward_backward(self._hmms[take])
                misfits[take] = (free - forced) / take.steps
        return misfits

    def adapt(self, takes: list[Take]) -> Model:
        """Codebooks move, and old and new probabilities are averaged, weighted by their counts."""
        old, wanted = self._old, set(takes)
        clips = [(c, self._hmms[c.take]) for c in self._clips if c.take and c.take in wanted]
        copies = len(clips) / len(takes)
        old_steps = np.minimum(old.counts, _MOST_OLD_STEPS) + 1e-3
        speech = np.concatenate([clip.vectors[clip.speech] for clip, _ in clips])
        books = codebooks.move(old.codebooks, speech, old_steps.sum() * copies)
        smoothing = codebooks.smoothing_matrices(books)
        examples = [Example(codebooks.quantise(c.vectors, books), said) for c, said in clips]

        old_probabilities, biases = from_scores(old.scores)
        scores = old.scores
        for _ in range(_ROUNDS):
            _, counts = expect(examples, scores)
            steps = counts[0].sum(axis=0) / copies
            share = steps / (steps + old_steps)
            new_probabilities = smooth(maximise(counts), smoothing)
            scores = to_scores(share * new_probabilities + (1 - share) * old_probabilities, biases)
        adapted = replace(old, codebooks=books, scores=scores, counts=old.counts + steps)
        return adapted.to_model(self._model.info["calibration"])
