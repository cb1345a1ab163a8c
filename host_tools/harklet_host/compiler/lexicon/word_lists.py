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

# Asides: what people say around a command or a number, with its cost in nats.
POLITE_OPENINGS = {"can you": 3.0, "could you": 3.0, "would you": 3.0, "okay": 3.0}
POLITE_OPENINGS |= {"and": 4.0, "now": 4.0}
POLITE_CLOSINGS = {"now": 5.0, "thanks": 3.0, "thank you": 3.0}
# These refuse it. "No" costs less than "now", since a wrong action is worse than a missed one.
NEGATIONS = {"don't": 3.0, "do not": 3.0, "never": 3.0}
CORRECTIONS = {"no": 4.0, "wait": 6.0, "cancel": 4.0, "later": 3.0, "tomorrow": 3.0}
BEFORE_NUMBERS = {"minus": 1.0, "negative": 1.0}
AFTER_NUMBERS = {"point": 2.0, "hundred": 0.25, "thousand": 1.0}
AMOUNTS = ("full", "half", "max")  # in a number's place

# In brackets that touch a word, the first are a part of it, and the second are not.
ENDINGS = {"s", "es", "'s", "\u2019s", "ed", "er", "ers", "est", "ing", "ly", "n't", "y", "ies"}
SHORT_WORDS = set(
    "a an at by down in is it me my no of off ok on or out pm am so to tv up us".split()  # noqa: SIM905
)
# A phrase that begins with one of these leads up to a command, and never follows it.
OPENING_WORDS = {"can", "could", "would", "will", "i", "i'd", "let's", "hey"}
