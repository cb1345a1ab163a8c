"""How other accents say what the dictionary gives in General American."""

from harklet_host.compiler.lexicon.phones import VOWELS, Phones

_CENTRING = ("IH", "IY", "EH", "UH", "UW", "AY", "AW")  # "near" and "chair" glide to a schwa


def _non_rhotic(phones: Phones) -> Phones:
    said: list[str] = []
    for before, phone, after in zip(("", *phones), phones, (*phones[1:], ""), strict=False):
        if phone == "ER":
            said += ("AX", "R") if after in VOWELS else ("AX",)
        elif phone != "R" or before not in VOWELS or after in VOWELS:
            said.append(phone)
        elif before in _CENTRING:
            said.append("AX")
    return tuple(said)


def _cot_caught_merger(phones: Phones) -> Phones:
    pairs = zip(phones, (*phones[1:], ""), strict=True)
    return tuple("AA" if phone == "AO" and after != "R" else phone for phone, after in pairs)


def accent_variants(phones: Phones) -> list[Phones]:
    """Further pronunciations, each worth a small cost. Never `phones` itself."""
    return [way for way in (_non_rhotic(phones), _cot_caught_merger(phones)) if way != phones]


def th_stopped(phones: Phones) -> list[Phones]:
    """With "tree" for "three", as in India, Ireland and the Caribbean, and for many learners."""
    return [("T", *phones[1:])] if phones[:1] == ("TH",) else []
