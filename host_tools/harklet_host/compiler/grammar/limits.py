"""What a grammar may not pass. Each is well beyond what fits a board, and is quick to test."""

MAX_CHARACTERS = 1_000_000  # in one file
MAX_SYMBOLS = 100_000  # words, rule names, tags and signs, in all files together
MAX_WORD_LENGTH = 80
MAX_NESTING = 100  # groups, tags and repeats within one rule
MAX_EXPANDED = 100_000  # words, with every rule written out where it is used
MAX_GUESSED = 10_000  # different words that the dictionary lacks
MAX_NUMBER = 999_999_999  # fits a MicroPython small integer
MAX_DECIMALS = 3
MAX_SPELLED = 20_000  # numbers of a range that is not in English
MAX_DIGITS = 32  # in <DIGITS:n>
MAX_STEPS = 1_000_000  # of one stage of compiling, each about a microsecond


class OutOfSteps(Exception):
    """A stage used up its budget."""


class Budget:
    """Counts work instead of timing it, so that every computer takes the same grammars."""

    def __init__(self, words: int = 0) -> None:
        """A stage that is given `words` may also spend what a plain list of them would need."""
        self._left = MAX_STEPS + 40 * words

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise OutOfSteps
