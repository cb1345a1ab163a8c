"""What a network hears as it learns a user's words."""

from dataclasses import replace

import numpy as np

from harklet_host.learning.bank import texts
from harklet_host.learning.bank.passages import Passage, pause
from harklet_host.learning.bank_cache import SpeechBank
from harklet_host.learning.network.lanes import LANES
from harklet_host.learning.own_words.material import Material
from harklet_host.learning.own_words.own_units import OwnUnits
from harklet_host.learning.own_words.speaking import Pieces, Strangers, Try
from harklet_host.learning.personal.voices import speech_of
from harklet_host.learning.scenes.batches import Batches, Speak, Voice
from harklet_host.learning.scenes.maker import Conditions

_CONDITIONS = Conditions(room=0.6, talker=0.1, noise_db=(4, 15, 50))
_CHUNK_STEPS, _WORDS_A_CHUNK = 96, 4
_SHAPES = [(2 * LANES, _CHUNK_STEPS)]
_USES = 3
_SPEEDS = {0.85: 1.0, 0.925: 1.0, 1.0: 2.0, 1.075: 1.0, 1.175: 1.0}
_TRIES = 20
_MADE_UP = 0.3  # of the strangers' sentences
# Shares of the chunks. The words are said by the user and by strangers; so is what is none of them.
_TAKES, _STRANGERS = 0.2, 0.24
_PIECES, _OTHER_TAKES, _OTHER_WORDS, _TALK = 0.13, 0.05, 0.21, 0.17


def _persistent(speak: Try, otherwise: Speak) -> Speak:
    """A bank may lack some sound, and a few takes may make no new word."""

    def again(rng: np.random.Generator) -> Passage:
        return next(filter(None, (speak(rng) for _ in range(_TRIES))), None) or otherwise(rng)

    return again


def mixture(material: Material, own: OwnUnits, bank: SpeechBank) -> Batches:
    def recoded(speak: Speak, as_own: bool = False) -> Speak:
        recoding = own.recoding(as_own)

        def said(rng: np.random.Generator) -> Passage:
            passage = speak(rng)
            return replace(passage, states=recoding[passage.states])

        return said

    def sentence(rng: np.random.Generator) -> Passage | None:
        if rng.random() < _MADE_UP:
            return strangers.say(strangers.made_up(rng), rng)
        words = material.texts[int(rng.integers(len(material.texts)))]
        return strangers.say(words[rng.integers(max(len(words) - _WORDS_A_CHUNK, 0) + 1) :], rng)

    strangers = Strangers(bank.taught.bank, material.sounds, own, texts.free_words(bank.words))
    takes, talk = speech_of(material.taught, _SPEEDS), recoded(bank.taught.bank.speak)
    pieces = _persistent(Pieces(takes.bank, material.sounds).say, lambda rng: pause(10))
    are_long = any(len(take.states) > _CHUNK_STEPS for take in material.taught)
    talk_share = _TALK + 1 / material.breadth - 1
    voices = [
        Voice(takes.store, recoded(takes.bank.speak, as_own=True), _TAKES, running=are_long),
        Voice(takes.store, recoded(pieces), _PIECES),
        Voice(bank.taught.store, _persistent(sentence, talk), _STRANGERS),
        Voice(bank.taught.store, _persistent(strangers.other_word, talk), _OTHER_WORDS),
        Voice(bank.taught.store, talk, talk_share, running=True),
    ]
    if material.others:
        others = speech_of(material.others, _SPEEDS)
        voices.append(Voice(others.store, recoded(others.bank.speak), _OTHER_TAKES))
    return Batches(voices, bank.surroundings, _CONDITIONS, _USES, _SHAPES)
