"""Reads a grammar's files, and finds the rule that each name means."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from os.path import isfile, realpath
from pathlib import Path

from harklet_host import files
from harklet_host.compiler.grammar import built_in
from harklet_host.compiler.grammar.parser import Parser
from harklet_host.compiler.grammar.problems import Problems, Source, nearest
from harklet_host.compiler.grammar.syntax import NULL, VOID, Module, Node, Reference, Rule, children
from harklet_host.errors import HarkletError

BUILT_IN: dict[str, Node] = {"NULL": NULL, "VOID": VOID}
FREE_SPEECH = ("GARBAGE", "DICTATION")  # a grammar's own rule of such a name comes first
_ENDINGS = (".gram", ".jsgf", ".jgram")
# For the rules that other notations have built in.
_RANGES = {
    **dict.fromkeys(("number", "num", "integer", "int"), "(0..100)"),
    "digit": "(0..9)",
    "digits": "(0..9)+, or <DIGITS:4>",
}


def is_list(name: str) -> bool:
    """Whether `<name>` is one that a program fills while it runs."""
    return bool(re.fullmatch(r"LIST:[\w-]+", name))


def read_source(path: files.FilePath) -> Source:
    try:
        return Source(str(path), files.read_text(path))
    except HarkletError as not_unicode:
        # A JSGF header may name another encoding. Editors leave it there when they save as UTF-8.
        data = files.read_bytes(path)
        declared = re.match(rb"#JSGF +\S+ +([\w-]+)", data)
        try:
            text = data.decode(declared[1].decode() if declared else "utf-8")
        except (LookupError, ValueError):
            raise not_unicode from None
        return Source(str(path), "\n".join(text.splitlines()))


def nodes_in(rule: Rule) -> Iterator[Node]:
    stack = [rule.body]
    while stack:
        yield (node := stack.pop())
        stack += reversed(children(node))


@dataclass
class Linked:
    """`targets` lacks only the references to built-in rules."""

    modules: list[Module] = field(default_factory=list)  # the main file first
    targets: dict[Reference, Rule] = field(default_factory=dict)
    uses: dict[Rule, list[Rule]] = field(default_factory=dict)


class _Linker:
    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        self._parser = Parser(problems)
        self._by_path: dict[str, Module] = {}
        self._rules: dict[Module, dict[str, Rule]] = {}
        self.linked = Linked()

    def add(self, source: Source) -> Module:
        known_errors = len(self._problems.errors)
        module = self._parser.parse(source)
        self._by_path[realpath(source.name)] = module
        self.linked.modules.append(module)
        rules = self._rules[module] = {}
        if len(self._problems.errors) > known_errors:
            # A rule that could not be parsed is not missing as well.
            for head in re.finditer(r"<([^<>\n]{1,200})>\s*=", source.text):
                rules[head[1]] = Rule(head[1], VOID, True, self._problems.errors[-1].place)
                self.linked.uses[rules[head[1]]] = []
        defined: dict[str, Rule] = {}
        for rule in module.rules:
            if rule.name in BUILT_IN:
                self._problems.error(rule.place, f"<{rule.name}> is built in; choose another name")
            elif (first := defined.setdefault(rule.name, rule)) is not rule:
                self._problems.error(
                    rule.place,
                    f"<{rule.name}> is already defined on line {first.place.line}; "
                    "join the two with |",
                )
        rules.update(defined)
        return module

    def link(self, module: Module) -> None:
        imported: dict[str, list[Rule]] = {}
        for reference in module.imports:
            for rule in self._import(module, reference):
                grammar = reference.name.rpartition(".")[0].rpartition(".")[2]
                for name in (rule.name, f"{grammar}.{rule.name}"):
                    if rule not in imported.setdefault(name, []):
                        imported[name].append(rule)
        for rule in module.rules:
            self.linked.uses[rule] = []
            for node in nodes_in(rule):
                if isinstance(node, Reference) and (found := self._find(module, imported, node)):
                    self.linked.targets[node] = found
                    self.linked.uses[rule].append(found)

    def _find(
        self, module: Module, imported: dict[str, list[Rule]], reference: Reference
    ) -> Rule | None:
        name, own = reference.name, self._rules[module]
        if name in own or name in BUILT_IN or name in FREE_SPEECH:
            return own.get(name)
        if is_list(name):
            return None
        grammar, _, simple = name.rpartition(".")
        if grammar and simple in own and f".{module.name}".endswith(f".{grammar}"):
            return own[simple]
        if len(found := imported.get(name, [])) > 1:
            places = " and ".join(rule.place.source.name for rule in found)
            self._problems.error(reference.place, f"<{name}> is in {places}; write <file.{name}>")
        elif not found and built_in.NAME.fullmatch(name):
            found = [built_in.rule(reference, self._problems)]
            self.linked.uses[found[0]] = []
        elif not found and grammar and simple != "*":
            found = self._import(module, reference)
        elif not found:
            cure = _cure_for_missing(
                name, [*own, *imported, *BUILT_IN, *FREE_SPEECH, "DURATION", "TIME"]
            )
            self._problems.error(reference.place, f"there is no rule <{name}>; {cure}")
        return found[0] if found else None

    def _import(self, importer: Module, reference: Reference) -> list[Rule]:
        grammar, _, name = reference.name.rpartition(".")
        if not re.fullmatch(r"[\w$-]+(\.[\w$-]+)*", grammar):
            self._problems.error(reference.place, "name a file and a rule: <file.rule> or <file.*>")
            return []
        folder = Path(importer.source.name).parent
        stems = (grammar.replace(".", "/"), grammar, grammar.rpartition(".")[2])
        path = next(filter(isfile, (folder / (s + end) for s in stems for end in _ENDINGS)), None)
        if path is None:
            missing = folder / (stems[0] + _ENDINGS[0])
            self._problems.error(reference.place, f"there is no file {missing} to import from")
            return []
        module = self._by_path.get(realpath(path)) or self.add(read_source(path))
        rules = self._rules[module]
        if name != "*" and name in rules and rules[name].public:
            return [rules[name]]
        public = {n: rule for n, rule in rules.items() if rule.public} or rules
        if name == "*" or name in public:
            return list(public.values()) if name == "*" else [public[name]]
        if name in rules:
            message = f"<{name}> is not public in {path}; write public before it there"
        else:
            close = nearest(name, public)
            message = f"{path} has no rule <{name}>" + (f"; did you mean <{close}>?" * bool(close))
        self._problems.error(reference.place, message)
        return []


def _cure_for_missing(name: str, known: list[str]) -> str:
    close = nearest(name, known)
    if re.match("(?i)list(:|$)", name):
        return "a list that the program fills is written as <LIST:contacts>"
    if span := _RANGES.get(name.lower()):
        cure = f"a spoken number is a range, as in {span}"
        return f"{cure}; or did you mean <{close}>?" if close else cure
    return f"did you mean <{close}>?" if close else f"define it, as in <{name}> = words;"


def link(source: Source, problems: Problems) -> Linked:
    linker = _Linker(problems)
    linker.add(source)
    for module in linker.linked.modules:  # grows as imports are found
        linker.link(module)
    return linker.linked
