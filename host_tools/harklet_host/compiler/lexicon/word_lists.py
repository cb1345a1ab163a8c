"""The English words that the compiler treats in a way of their own."""

from harklet_host.compiler.lexicon.phones import Phones

# What may be said anywhere, with its cost in nats. In dictation a filler must cost as much as a
# rare word, or it would stand in for "a" and "her".
FILLERS = {"uh": 2.0, "um": 2.0, "er": 2.0, "please": 2.0}
FILLERS_IN_DICTATION = {"uh": 12.0, "um": 10.0, "er": 12.0, "please": 10.0}

# A dictionary spells these as a reader would say them, not as a hesitation sounds.
HESITATIONS: dict[str, list[Phones]] = {"uh": [("AH",)], "um": [("AH", "M")], "er": [("ER",)]}
REDUCED_HESITATIONS: dict[str, list[Phones]] = {"uh": [("AX",)], "um": [("AX", "M")]}

ARTICLES = ("a", "an", "the")  # often too slight to be heard
# They lead up to a slot's value, and are hardly ever one.
FUNCTION_WORDS = {"an", "at", "by", "for", "from", "into", "my", "of", "the", "to", "with"}
POLITE_WORDS = ("please", "thanks")  # they follow a comma that is not a list's
