"""How words sound."""

from .accents import accent_variants
from .dictionary import hurried
from .phones import Phones
from .pronunciation import known, pronounce
from .respelling import respell
from .written import is_foreign, readings, spoken, trim

__all__ = [
    "Phones",
    "accent_variants",
    "hurried",
    "is_foreign",
    "known",
    "pronounce",
    "readings",
    "respell",
    "spoken",
    "trim",
]
