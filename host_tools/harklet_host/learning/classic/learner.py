"""From clips to a scorer: a flat start, Baum-Welch, then discriminative training."""

from collections import defaultdict
from collections.abc import Container

import numpy as np

from harklet.kernels.classic import ENTRIES
from harklet.scorers.classic import PAIRS
from harklet_host.learning.classic import codebooks, hmm
from harklet_host.learning.classic.baum_welch import (
    Emissions,
    Example,
    expect,
    maximise,
    smooth,
    to_scores,
)
from harklet_host.learning.classic.cepstra import Basis
from harklet_host.learning.classic.clips import Clip
from harklet_host.learning.classic.cross_entropy import train_cross_entropy
from harklet_host.learning.classic.hmm import Indices, Reals
from harklet_host.learning.classic.mce import train_mce
from harklet_host.learning.classic.scorer import BACKGROUND, SILENCES, Classic, Vocabulary, lay_out
from harklet_host.learning.lloyd import lloyd, nearest
from harklet_host.learning.personal.takes import STEP_SECONDS, Take

_STEPS_PER_PHONE, _STEPS_WITH_MANY_TAKES = 2.6, 2.1
_PHONES_PER_WORD = 7  # the most, on average
_FEW_WORDS = 10  # which must fit the smallest board, so their rows of costs are held to
_FEW_WORDS_BYTES = 24_000
_ROUNDS = 4
_MANY_TAKES = 20  # of each word
_BACKGROUND_BONUS = 0.7  # nats a step, as its few senones are broad and a word's are sharp
_CLUSTERING_STREAMS = 6  # by which silence and background are clustered


class Learner:
    """Learns the codebooks once, and then scorers from any part of the clips."""

    def __init__(self, clips: list[Clip], basis: Basis) -> None:
        self._clips, self._basis = clips, basis
        takes = [clip.take for clip in clips if clip.take and not clip.is_copy]
        said = [word for take in takes for word in take.words]
        self._has_many_takes = len(said) >= _MANY_TAKES * len(set(said))
        steps_per_phone = _STEPS_WITH_MANY_TAKES if self._has_many_takes else _STEPS_PER_PHONE
        self.vocabulary = _vocabulary(takes, steps_per_phone)
        self._senones = max(span.stop for span in self.vocabulary.values())
        spoken = [c.vectors[max(c.speech.start - 2, 0) : c.speech.stop + 2] for c in clips]
        self._codebooks = codebooks.learn(np.concatenate(spoken), self._streams())
        self._smoothing = codebooks.smoothing_matrices(self._codebooks)

        vectors = np.concatenate([clip.vectors for clip in clips])
        cuts = np.cumsum([len(clip.vectors) for clip in clips])[:-1]
        self._codes = np.split(codebooks.quantise(vectors, self._codebooks), cuts)
        labels = np.concatenate([self._flat_labels(clip) for clip in clips])
        for first, kinds in ((0, SILENCES), (BACKGROUND.start, len(BACKGROUND))):
            points = vectors.reshape(len(vectors), -1)[labels == first, : 2 * _CLUSTERING_STREAMS]
            labels[labels == first] += nearest(points, lloyd(points, kinds))
        self._labels = np.split(labels, cuts)
        self.hmms = {
            words: hmm.sentence([self.vocabulary[word] for word in words])
            for words in dict.fromkeys(clip.words for clip in clips if clip.words)
        }

    def recorded(self) -> dict[Take, Indices]:
        """The codes of each take as it was recorded."""
        pairs = zip(self._clips, self._codes, strict=True)
        return {clip.take: codes for clip, codes in pairs if clip.take and not clip.is_copy}

    def learn(self, left_out: Container[Take | None]) -> Classic:
        used = [n for n, clip in enumerate(self._clips) if clip.take not in left_out]
        spoken = [n for n in used if self._clips[n].words]
        examples = [Example(self._codes[n], self.hmms[self._clips[n].words]) for n in spoken]
        other = self._flat_counts([n for n in used if not self._clips[n].words])
        counts = self._flat_counts(spoken)
        for _ in range(_ROUNDS):
            _, counts = expect(examples, self._scores(counts + other))
        scores = self._scores(counts + other)
        if self._has_many_takes:
            codes = np.concatenate([self._codes[n] for n in used])
            posteriors = np.concatenate([self._posteriors(n, scores) for n in used])
            scores = train_cross_entropy(codes, posteriors, scores, self._smoothing)
        competitors = hmm.word_loop(list(self.vocabulary.values()))
        scores = train_mce(examples, scores, competitors, self._smoothing)
        if not self._has_many_takes:
            scores[0, :, BACKGROUND.start : BACKGROUND.stop] += _BACKGROUND_BONUS
        recorded_share = np.mean([not self._clips[n].is_copy for n in spoken])
        steps = (counts + other)[0].sum(axis=0) * recorded_share
        return Classic(self._basis, self._codebooks, scores, steps, self.vocabulary)

    def _posteriors(self, number: int, scores: Reals) -> Reals:
        """Each senone's posterior in each step of that clip."""
        if words := self._clips[number].words:
            return Emissions(self._codes[number], scores).forward_backward(self.hmms[words])[1]
        return np.asarray(self._labels[number][:, None] == np.arange(self._senones), np.float64)

    def _streams(self) -> int:
        if len(self.vocabulary) > _FEW_WORDS:
            return len(PAIRS)
        return min(_FEW_WORDS_BYTES // (self._senones * ENTRIES // 2), len(PAIRS))

    def _scores(self, counts: Reals) -> Reals:
        return to_scores(smooth(maximise(counts), self._smoothing))

    def _flat_labels(self, clip: Clip) -> Indices:
        """Every state is given an equal share of the speech."""
        states = [senone for word in clip.words for senone in self.vocabulary[word]]
        labels = np.zeros(len(clip.vectors), np.int64)
        speech = labels[clip.speech]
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
