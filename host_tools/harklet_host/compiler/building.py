"""From a grammar, or a text to dictate from, to a table that fits a board."""

import os
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

from harklet.meaning import ALIKE
from harklet.table import Table, TableError, table_format
from harklet_host.compiler import profiles, room, tuned
from harklet_host.compiler.grammar import Grammar, load
from harklet_host.compiler.grammar.automaton import Automaton
from harklet_host.compiler.graph import GraphTooLarge, compile_graph
from harklet_host.compiler.graph.pronunciations import Pronouncer
from harklet_host.compiler.migration import upgraded_table
from harklet_host.compiler.ngram.backoff import LanguageModel
from harklet_host.compiler.ngram.language import Dictation, Language
from harklet_host.compiler.ngram.replacement import (
    LM_WEIGHT_ALONE,
    LM_WEIGHT_IN_COMMAND,
    free_speech,
    replace_dictation,
    takes_dictation,
)
from harklet_host.compiler.refusals import with_refusals
from harklet_host.compiler.refusals.hazards import Hazards
from harklet_host.compiler.table_checks import check_table
from harklet_host.compiler.table_writer import write_table
from harklet_host.compiler.usage import read_log, weigh
from harklet_host.errors import HarkletError
from harklet_host.files import FilePath, read_bytes
from harklet_host.model.acoustic import Model

Report = Callable[[str], None]

_DICTATION_SHARE = 0.815  # of a board's heap. Dictation fills what it is given


def build(
    grammar: FilePath | None,
    board: FilePath | profiles.Profile = "pico",
    model: FilePath | None = None,
    *,
    dictation: Dictation | None = None,
    usage: FilePath | None = None,
    report: Report = lambda line: None,
) -> bytes:
    """The table for a grammar's file, or with no grammar for free `dictation`.

    A file that is already a table is checked and given back, in the newest format. `model` is a
    shipped model's name or a file, by default the board's. `usage` is a monitor's log. `report` is
    told of warnings.
    """
    profile = profiles.load(board)
    if grammar is not None and is_table(grammar):
        if dictation or usage:
            raise HarkletError(f"{grammar} is already built; give its grammar instead")
        return _built_table(grammar, model)
    chosen = choose_model(board, model)
    loaded = None if grammar is None else load_for(grammar, chosen)
    for warning in loaded.warnings if loaded else []:
        report(str(warning))
    if loaded and usage is not None:
        loaded = replace(loaded, automaton=_weighted(loaded.automaton, usage, report))
    elif usage is not None:
        raise HarkletError("a log weights a grammar; for dictation, give what is said as a text")
    if model is None:
        chosen = tuned_for(loaded, dictation, profile, report) or chosen
    return table_for(loaded, chosen, profile, dictation, report)


def source_of(grammar: FilePath | None, dictation: Dictation | None) -> FilePath:
    """The file after which a table or a tuned model is named."""
    if grammar is None and not (dictation and dictation.files):
        raise HarkletError("give a grammar, or a text to learn dictation from")
    return grammar or (dictation.files[0] if dictation else "")


def tuned_for(
    grammar: Grammar | None, dictation: Dictation | None, profile: profiles.Profile, report: Report
) -> Model | None:
    """The model that is kept beside them, if it was tuned to them as they now are."""

    def wanted() -> str:
        automaton = grammar.automaton if grammar else free_speech()
        return tuned.fingerprint(automaton, dictation_of(grammar, dictation))

    source = source_of(grammar.name if grammar else None, dictation)
    return tuned.tuned_model(source, profile.model, wanted, report)


def dictation_of(grammar: Grammar | None, given: Dictation | None) -> Dictation | None:
    """By default, a grammar's <DICTATION> is filled from the text beside it."""
    if given or (grammar and not takes_dictation(grammar.automaton)):
        return given
    return _text_beside(grammar)


def load_for(grammar: FilePath, model: Model) -> Grammar:
    return load(grammar, as_written=model.is_classic, own_words=model.units.own_words)


def table_for(
    grammar: Grammar | None,
    model: Model,
    profile: profiles.Profile,
    dictation: Dictation | None = None,
    report: Report = lambda line: None,
) -> bytes:
    """The table for a loaded grammar. One that is too big for the board is refused."""
    automaton = grammar.by_sound() if grammar else free_speech()
    name = grammar.name if grammar else "dictation"
    if dictation and not takes_dictation(automaton):
        raise HarkletError(f"{name} has no <DICTATION> for the text to fill; add one")
    if model.size_bytes > profile.max_table_bytes:
        raise HarkletError(
            f"the model needs {model.size_bytes:,} bytes, and the board {profile.name} has "
            f"{profile.max_table_bytes:,}. Use a smaller model (harklet train --classic makes one "
            "from your own recordings), or a larger board"
        )
    advice = f"The largest rules are {grammar.largest_rules()}" if grammar else "Add fewer words"
    try:
        if dictation := dictation_of(grammar, dictation):
            table, _ = compile_dictation(automaton, dictation, model, profile, report)
        else:
            if not model.is_classic:
                for warning in Hazards(automaton, model).stifled():
                    report(f"{name}: warning: {warning}. Choose another word, or ask to confirm")
            table = compile_automaton(with_refusals(automaton, model), model)
            if room.needed_bytes(table) > profile.max_table_bytes:
                table = compile_automaton(with_refusals(automaton, model, few=True), model)
                if room.needed_bytes(table) <= profile.max_table_bytes:
                    report(f"{name} nearly fills the board, so fewer wrong words are refused.")
    except GraphTooLarge as error:
        raise HarkletError(
            f"{name}: {error}; the board {profile.name} has "
            f"{profile.max_table_bytes - model.size_bytes:,} beside the model. {advice}"
        ) from error
    if room.needed_bytes(table) > profile.max_table_bytes:
        larger = room.boards_with_room(table)
        raise HarkletError(
            f"{name} {room.why_too_large(table, profile)}. {advice}"
            + (f". With this model it would fit: {', '.join(larger)}" if larger else "")
        )
    if automaton.lists and room.needed_bytes(table) > profile.max_table_bytes - room.SET_LIST_BYTES:
        report(
            f"{name} leaves the board {profile.name} little memory for set_list, which may raise "
            "MemoryError. Use a larger board, or build the names in with --list."
        )
    return table


def choose_model(board: FilePath | profiles.Profile, model: FilePath | None) -> Model:
    return Model.load(profiles.load(board).model if model is None else model)


def compile_grammar(grammar: Grammar, model: Model) -> bytes:
    """The table, whatever its size."""
    if takes_dictation(grammar.automaton):
        raise HarkletError(f"{grammar.name} takes dictation, so it must be built for a board")
    return compile_automaton(with_refusals(grammar.by_sound(), model), model)


def compile_dictation(
    automaton: Automaton,
    dictation: Dictation,
    model: Model,
    profile: profiles.Profile,
    report: Report,
) -> tuple[bytes, LanguageModel]:
    """The table, and the language model in it, pruned to the board."""
    language = Language(dictation, as_written=model.is_classic)
    only_dictation = automaton == free_speech()
    weight = LM_WEIGHT_ALONE if only_dictation else LM_WEIGHT_IN_COMMAND
    automaton = replace(automaton, respellings=language.respellings | automaton.respellings)
    automaton = with_refusals(automaton, model)

    def table_with(candidate: LanguageModel) -> bytes:
        replaced, free = replace_dictation(automaton, candidate, language.spellings, weight)
        return _write(replaced, model, free, only_dictation)

    def graph_bytes(candidate: LanguageModel) -> int:
        return len(table_with(candidate)) - model.size_bytes

    spare = profile.max_table_bytes - round((1 - _DICTATION_SHARE) * profile.heap_bytes)
    pronouncer = Pronouncer(automaton.respellings, model.units)
    fitted = language.fitted(pronouncer, graph_bytes, spare - model.size_bytes)
    for line in language.report(fitted):
        report(line)
    return _validated(table_with(fitted)), fitted


def compile_automaton(
    automaton: Automaton, model: Model, free: Collection[int] = (), only_dictation: bool = False
) -> bytes:
    return _validated(_write(automaton, model, free, only_dictation))


def _write(
    automaton: Automaton, model: Model, free: Collection[int], only_dictation: bool
) -> bytes:
    graph = compile_graph(automaton, model.units, free)
    description = graph.description | ({"dictation": True} if only_dictation else {})
    if any(ALIKE in spoken for spoken in automaton.respellings):
        description["alike"] = True
    return write_table(model.table_sections(), description, graph.pages, graph.labels, graph.ties)


def _validated(table: bytes) -> bytes:
    try:
        Table(table)
    except TableError as error:
        raise HarkletError(f"a board could not load this table: {error}") from error
    return table


def is_table(path: FilePath) -> bool:
    """Whether a file is meant as a table, sound or not."""
    if Path(path).suffix.lower() in (".hark", ".model"):
        return Path(path).suffix.lower() == ".hark"
    start = b""
    if os.path.isfile(path) and os.access(path, os.R_OK):
        with open(path, "rb") as file:
            start = file.read(table_format.HEADER_BYTES)
    # A list of phrases may begin with the same letters, but holds no zero byte.
    return start.startswith(table_format.MAGIC) and 0 in start


def _built_table(path: FilePath, model: FilePath | None) -> bytes:
    table = read_bytes(path)
    try:
        own = check_table(table)
    except TableError as error:
        raise HarkletError(f"cannot use {path}: {error}. Build it from its grammar") from error
    if model is not None and Model.load(model).hash != own:
        raise HarkletError(f"{path} holds another model than {model}; give its grammar instead")
    return upgraded_table(table)


def _text_beside(grammar: Grammar | None) -> Dictation:
    if grammar is None:
        raise HarkletError("give a grammar, or a text to learn dictation from")
    text = Path(grammar.name).with_suffix(".txt")
    if text == Path(grammar.name) or not text.is_file():
        raise HarkletError(
            f"{grammar.name} has a <DICTATION>, which needs samples of what is said there. "
            f"Save them as {text.name} beside it, or build it with --text FILE or --text general"
        )
    return Dictation([text])


def _weighted(automaton: Automaton, log: FilePath, report: Report) -> Automaton:
    said = read_log(log)
    weighted, used = weigh(automaton, said)
    if not used:
        raise HarkletError(f"no command in {log} is a sentence of this grammar; check both")
    report(f"Weighted by {used:,} of the {said.total():,} commands in {log}.")
    return weighted
