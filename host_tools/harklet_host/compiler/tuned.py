"""The model that `harklet tune` keeps beside a grammar, and whether it still suits that grammar."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path

from harklet_host.compiler.grammar.automaton import Automaton
from harklet_host.compiler.ngram.language import Dictation
from harklet_host.errors import HarkletError
from harklet_host.files import FilePath, read_bytes
from harklet_host.model.acoustic import Model


def path_beside(source: FilePath, base: FilePath) -> Path:
    """lamp.gram, tuned from the model "small", has lamp.small.model."""
    return Path(source).with_name(f"{Path(source).stem}.{Path(base).stem}.model")


def fingerprint(automaton: Automaton, dictation: Dictation | None) -> str:
    """Of what may be said. Comments, names and values play no part, nor the order of rules."""
    before: list[set[str]] = [set() for _ in automaton.states]
    for arc in (arc for state in automaton.states for arc in state.arcs):
        if arc.word:
            before[arc.target].add(arc.word.spoken)
    places = {
        json.dumps(
            [
                sorted(words),
                sorted({arc.word.spoken for arc in state.arcs if arc.word}),
                sorted({automaton.intents[ending.intent].wake for ending in state.endings}),
                state.garbage or number == automaton.anywhere,
            ]
        )
        for number, (words, state) in enumerate(zip(before, automaton.states, strict=True))
    }
    digest = hashlib.sha256(
        json.dumps([sorted(places), sorted(automaton.respellings.items())]).encode()
    )
    for path in filter(Path.is_file, map(Path, dictation.files if dictation else ())):
        digest.update(b" ".join(read_bytes(path).split()))
    return digest.hexdigest()[:16]


def tuned_model(
    source: FilePath, base: FilePath, wanted: Callable[[], str], report: Callable[[str], None]
) -> Model | None:
    """The one beside `source`, if it has the `wanted` fingerprint. `report` is told either way."""
    path = path_beside(source, base)
    instead = f"so the model {Path(base).stem} is used. Run `harklet tune` again"
    if not path.is_file():
        for other in (path_beside(source, name) for name in ("small", "large")):
            if other.is_file():
                report(f"{other} is tuned for another board, {instead}, with --board.")
        return None
    try:
        model = Model.load(path)
    except HarkletError as error:
        report(f"Warning: {error}; {instead}.")
        return None
    if model.tuned_to == wanted():
        report(f"Using {path}, which is tuned to {Path(source).name}.")
        return model
    if model.tuned_to:
        report(f"{Path(source).name} has changed since {path} was tuned, {instead}.")
    return None
