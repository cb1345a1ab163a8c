"""From a grammar's text to a graph of words."""

from harklet_host.compiler.grammar.compiler import Grammar, load, loads
from harklet_host.compiler.grammar.problems import GrammarError

__all__ = ["Grammar", "GrammarError", "load", "loads"]
