"""What a network hears as it is tuned: the grammar, what is nearly it, and general speech."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

import numpy as np

from harklet_host.compiler.lexicon.relations import NUMBERS
from harklet_host.compiler.refusals.near_misses import NearMisses
from harklet_host.compiler.refusals.sounds import Sounds
from harklet_host.learning.bank import texts
from harklet_host.learning.bank.bank import Speech
from harklet_host.learning.bank.splicing import Splicer
from harklet_host.learning.bank_cache import SpeechBank
from harklet_host.learning.network.lanes import LANES
from harklet_host.learning.scenes.batches import Batches, Voice
from harklet_host.learning.scenes.maker import NEAR, Conditions
from harklet_host.learning.tuning.plan import Plan, plan_for
from harklet_host.learning.tuning.sentences import Sentences
from harklet_host.learning.tuning.slips import Slips
from harklet_host.learning.tuning.subject import Subject
from harklet_host.model.acoustic import Model

SHAPES = [(2 * LANES, 128)]
USES = 3  # of a batch

_FAR = Conditions(room=0.6)
_TAKES = 0.15
_WAKE = 0.15  # of the sentences, beside its turn among the intents: every command depends on it
_POOL = 2000  # sentences, whose words are shuffled


def _around_the_change(words: list[str], true: list[str]) -> list[str]:
    """The first wrong word, between the true ones next to it."""
    at = next(
        (n for n, pair in enumerate(zip(words, true, strict=False)) if len(set(pair)) > 1), -1
    )
    return words[-2:] if at < 0 else words[max(at - 1, 0) : at + 2]


def mixture(
    subject: Subject, model: Model, bank: SpeechBank, takes: Speech | None
) -> tuple[Batches, Plan]:
    free = texts.free_words(bank.words)
    automaton = subject.tried if subject.lists else subject.automaton
    dictated = subject.dictated(free)
    sentences = Sentences(automaton, free, dictated)
    plan = plan_for(subject, sentences)
    near_misses = NearMisses(automaton, model, dictated)
    seeded = np.random.default_rng(0)
    pool = [word for _ in range(_POOL) for word in sentences(seeded).spoken]

    def sentence(rng: np.random.Generator) -> Sequence[str]:
        words = sentences(rng).spoken
        if automaton.intents[0].wake and rng.random() < _WAKE:
            return sentences.of_intent(0, rng).spoken
        if len(words) < 3 or rng.random() >= plan.shuffled:
            return words
        firsts = rng.integers(len(pool), size=len(words) * 2 // 3)
        return [word for first in firsts for word in pool[first : first + rng.integers(1, 3)]]

    drawn = islice(iter(lambda: near_misses.draw(seeded), None), _POOL)
    wrong = [_around_the_change(each.words, each.true) for each in drawn]

    def near_miss(rng: np.random.Generator) -> Sequence[str]:
        """Several in a row: one wrong word in a long sentence would teach little."""
        luck = rng.random(max(len(sentences.bare(rng)) // 2, 1))
        return [
            word
            for own in luck
            for word in (wrong[rng.integers(len(wrong))] if wrong and own < 0.8 else free(rng))
        ]

    store, splicer = bank.taught.store, Splicer(bank.taught.bank, subject.pronouncer)
    spliced = partial(texts.speaker_of, splicer=splicer, deliberate={*NUMBERS, "oh"})
    voices = [
        Voice(store, spliced(sentence), plan.sentences),
        Voice(store, spliced(sentence, change=Slips(Sounds.of(model))), plan.slips),
        Voice(store, spliced(near_miss), plan.near_misses),
    ]
    voices.append(Voice(store, bank.taught.bank.speak, 1 - sum(v.share for v in voices), True))
    if takes:
        voices.append(Voice(takes.store, takes.bank.speak, _TAKES))
    # People dictate close by, and a far microphone's scenes cost that a sixth more errors.
    conditions = _FAR if subject.grammar else NEAR
    return Batches(voices, bank.surroundings, conditions, USES, SHAPES), plan
