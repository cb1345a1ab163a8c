"""From a grammar's text to a graph of words."""

from .compiler import Grammar, load, loads
from .problems import GrammarError

__all__ = ["Grammar", "GrammarError", "load", "loads"]
