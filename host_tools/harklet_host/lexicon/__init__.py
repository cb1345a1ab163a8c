"""How words sound."""

from .accents import accent_variants
from .phones import Phones
from .pronunciation import known, pronounce
from .written import readings, spoken

__all__ = ["Phones", "accent_variants", "known", "pronounce", "readings", "spoken"]
