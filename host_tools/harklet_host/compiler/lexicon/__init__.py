"""English: text normalisation, pronunciations, and the words that are treated specially.

Only the grammar of spoken numbers is elsewhere, in `grammar.values`.
"""

from harklet_host.compiler.lexicon.accents import accent_variants, th_stopped
from harklet_host.compiler.lexicon.dictionary import with_vowel_reduction
from harklet_host.compiler.lexicon.phones import Phones
from harklet_host.compiler.lexicon.pronunciation import guess_ahead, known, pronounce, unknown
from harklet_host.compiler.lexicon.respelling import respell
from harklet_host.compiler.lexicon.written import is_foreign, readings, spoken, trim

__all__ = [
    "Phones",
    "accent_variants",
    "guess_ahead",
    "is_foreign",
    "known",
    "pronounce",
    "readings",
    "respell",
    "spoken",
    "th_stopped",
    "trim",
    "unknown",
    "with_vowel_reduction",
]
