"""From samples to a scorer: a flat start, Baum-Welch, then refinement."""

from collections import defaultdict
from collections.abc import Container

import numpy as np

from harklet.kernels.classic import ENTRIES
from harklet.scorers.classic import PAIRS
from harklet_host.learning.classic import codebooks, hmm
from harklet_host.learning.classic.baum_welch import (
    Evidence,
    Example,
    expect,
    maximise,
    smooth,
    to_scores,
)
from harklet_host.learning.classic.cepstra import Basis
from harklet_host.learning.classic.hmm import Indices, Reals
from harklet_host.learning.classic.material import Sample
from harklet_host.learning.classic.refinement import refine
from harklet_host.learning.classic.scorer import BACKGROUND, SILENCES, Classic, Vocabulary, lay_out
from harklet_host.learning.classic.sharpening import sharpen
from harklet_host.learning.lloyd import lloyd, nearest
from harklet_host.learning.personal.hearing import STEP_SECONDS
from harklet_host.learning.personal.takes import Take

_STEPS_PER_PHONE, _STEPS_WITH_MANY_TAKES = 2.6, 2.1
_PHONES_PER_WORD = 7  # the most, on average
_FEW_WORDS = 10  # which must fit the smallest board, so their rows of costs are held to
_FEW_WORDS_BYTES = 24_000
_ROUNDS = 4
_MANY_TAKES = 20  # of each word
_BACKGROUND_BONUS = 0.7  # nats a step, as its few senones are broad and a word's are sharp
_SORTING_STREAMS = 6  # by which silence and background are sorted into kinds


class Learner:
    """Learns the codebooks once, and then scorers from any part of the samples."""

    def __init__(self, samples: list[Sample], basis: Basis) -> None:
        self._samples, self._basis = samples, basis
        takes = [sample.take for sample in samples if sample.take and not sample.is_copy]
        said = [word for take in takes for word in take.words]
        self._has_many_takes = len(said) >= _MANY_TAKES * len(set(said))
        steps_per_phone = _STEPS_WITH_MANY_TAKES if self._has_many_takes else _STEPS_PER_PHONE
        self.vocabulary = _vocabulary(takes, steps_per_phone)
        self._senones = max(span.stop for span in self.vocabulary.values())
        spoken = [s.vectors[max(s.speech.start - 2, 0) : s.speech.stop + 2] for s in samples]
        self._codebooks = codebooks.learn(np.concatenate(spoken), self._streams())
        self._neighbourhoods = codebooks.neighbourhoods(self._codebooks)

        vectors = np.concatenate([sample.vectors for sample in samples])
        cuts = np.cumsum([len(sample.vectors) for sample in samples])[:-1]
        self._codes = np.split(codebooks.quantise(vectors, self._codebooks), cuts)
        labels = np.concatenate([self._flat_labels(sample) for sample in samples])
        for first, kinds in ((0, SILENCES), (BACKGROUND.start, len(BACKGROUND))):
            points = vectors[labels == first, :_SORTING_STREAMS].reshape(-1, 2 * _SORTING_STREAMS)
            labels[labels == first] += nearest(points, lloyd(points, kinds))
        self._labels = np.split(labels, cuts)
        self.hmms = {
            words: hmm.sentence([self.vocabulary[word] for word in words])
            for words in dict.fromkeys(sample.words for sample in samples if sample.words)
        }

    def recorded(self) -> dict[Take, Indices]:
        """The codes of each take as it was recorded."""
        pairs = zip(self._samples, self._codes, strict=True)
        return {sample.take: codes for sample, codes in pairs if sample.take and not sample.is_copy}

    def learn(self, left_out: Container[Take | None]) -> Classic:
        used = [n for n, sample in enumerate(self._samples) if sample.take not in left_out]
        spoken = [n for n in used if self._samples[n].words]
        examples = [Example(self._codes[n], self.hmms[self._samples[n].words]) for n in spoken]
        other = self._flat_counts([n for n in used if not self._samples[n].words])
        counts = self._flat_counts(spoken)
        for _ in range(_ROUNDS):
            _, counts = expect(examples, self._scores(counts + other))
        scores = self._scores(counts + other)
        if self._has_many_takes:
            codes = np.concatenate([self._codes[n] for n in used])
            shares = np.concatenate([self._shares(n, scores) for n in used])
            scores = sharpen(codes, shares, scores, self._neighbourhoods)
        rivals = hmm.any_of(list(self.vocabulary.values()))
        scores = refine(examples, scores, rivals, self._neighbourhoods)
        if not self._has_many_takes:
            scores[0, :, BACKGROUND.start : BACKGROUND.stop] += _BACKGROUND_BONUS
        recorded_share = np.mean([not self._samples[n].is_copy for n in spoken])
        steps = (counts + other)[0].sum(axis=0) * recorded_share
        return Classic(self._basis, self._codebooks, scores, steps, self.vocabulary)

    def _shares(self, number: int, scores: Reals) -> Reals:
        """Each senone's share of each step of that sample."""
        if words := self._samples[number].words:
            return Evidence(self._codes[number], scores).explain(self.hmms[words])[1]
        return np.asarray(self._labels[number][:, None] == np.arange(self._senones), np.float64)

    def _streams(self) -> int:
        if len(self.vocabulary) > _FEW_WORDS:
            return len(PAIRS)
        return min(_FEW_WORDS_BYTES // (self._senones * ENTRIES // 2), len(PAIRS))

    def _scores(self, counts: Reals) -> Reals:
        return to_scores(smooth(maximise(counts), self._neighbourhoods))

    def _flat_labels(self, sample: Sample) -> Indices:
        """Every state is given an equal share of the speech."""
        states = [senone for word in sample.words for senone in self.vocabulary[word]]
        labels = np.zeros(len(sample.vectors), np.int64)
        speech = labels[sample.speech]
        chain = np.array(states or [BACKGROUND.start])
        speech[:] = chain[np.arange(len(speech)) * len(chain) // max(len(speech), 1)]
        return labels

    def _flat_counts(self, chosen: list[int]) -> Reals:
        codes = np.concatenate([self._codes[n] for n in chosen])
        labels = np.concatenate([self._labels[n] for n in chosen])
        counts = np.zeros((*self._codebooks.shape[:2], self._senones))
        np.add.at(counts, (np.arange(codes.shape[1]), codes, labels[:, None]), 1)
        return counts


def _vocabulary(takes: list[Take], steps_per_phone: float) -> Vocabulary:
    """Longer words get more phones. A sentence's time is shared out by its words' letters."""
    seconds = defaultdict(list)
    for take in takes:
        letters = sum(len(word) + 2 for word in take.words)
        for word in take.words:
            seconds[word].append(take.seconds * (len(word) + 2) / letters)
    words = sorted(seconds)
    phones = np.array([np.median(seconds[word]) for word in words]) / STEP_SECONDS / steps_per_phone
    phones = np.clip(np.rint(phones), 3, 24)
    phones *= min(1, _PHONES_PER_WORD * max(len(words), _FEW_WORDS) / phones.sum())
    return lay_out({word: max(int(count), 2) for word, count in zip(words, phones, strict=True)})
