"""YAML as nodes, which know their lines, and in which `on` is still a word."""

import re
from typing import Any, NoReturn

import yaml

from harklet_host.compiler.grammar import limits
from harklet_host.compiler.grammar.problems import Place, Problems, Source

_STANDARD = "tag:yaml.org,2002:"
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # ten times as fast, where it is built


class Document:
    """An absent or empty node is an empty mapping or list. Any other surprise is an error."""

    def __init__(self, source: Source, problems: Problems) -> None:
        self._source = source
        self._problems = problems
        self._lines = [0, *(end.end() for end in re.finditer("[\n\x85\u2028\u2029]", source.text))]
        self._constructor = yaml.constructor.SafeConstructor()
        try:
            self._check_depth()
            self.root: yaml.Node | None = yaml.compose(source.text, _Loader)
        except yaml.YAMLError as error:
            self._invalid(error)

    def _check_depth(self) -> None:
        """The composer recurses in C."""
        depth = 0
        for event in yaml.parse(self._source.text, _Loader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > limits.MAX_NESTING:
                raise RecursionError

    def _invalid(self, error: yaml.YAMLError) -> NoReturn:
        place = self._at(getattr(error, "problem_mark", None))
        cause = getattr(error, "problem", None) or getattr(error, "reason", "")
        self._problems.refuse(
            place,
            f"this is not valid YAML: {cause}. Indent with spaces, and put sentences in quotes",
        )

    def _at(self, mark: Any) -> Place:
        line = min(mark.line, len(self._lines) - 1) if mark else 0
        offset = self._lines[line] + (mark.column if mark else 0)
        return Place(self._source, min(offset, len(self._source.text)))

    def place(self, node: yaml.Node | None) -> Place:
        return self._at(node and node.start_mark)

    def refuse(self, node: yaml.Node | None, message: str) -> NoReturn:
        self._problems.refuse(self.place(node), message)

    def mapping(self, node: yaml.Node | None) -> dict[str, yaml.Node]:
        if node is None or node.tag == _STANDARD + "null":
            return {}
        if not isinstance(node, yaml.MappingNode):
            self.refuse(node, "expected names here, each followed by a colon; check the indents")
        own: set[str] = set()
        for key, _ in () if any(k.tag.endswith("merge") for k, _ in node.value) else node.value:
            if (name := self.text(key)) in own:
                self._problems.warn(self.place(key), f"this {name}: replaces the one before it")
            own.add(name)
        try:
            self._constructor.flatten_mapping(node)
        except yaml.YAMLError as error:
            self._invalid(error)
        entries = {self.text(key): (key, value) for key, value in node.value}
        node.value = list(entries.values())  # merges of merges must not multiply
        return {name: value for name, (_, value) in entries.items()}

    def items(self, node: yaml.Node | None) -> list[yaml.Node]:
        if node is None or node.tag == _STANDARD + "null":
            return []
        if not isinstance(node, yaml.SequenceNode):
            self.refuse(node, "expected a list here, with a - before each item")
        return list(node.value)

    def needed(self, node: yaml.Node, name: str) -> yaml.Node:
        return self.mapping(node).get(name) or self.refuse(node, f"this needs {name}:")

    def text(self, node: yaml.Node) -> str:
        """Just as it is written, whatever YAML would make of it."""
        if not isinstance(node, yaml.ScalarNode):
            self.refuse(node, "expected text here; put it in quotes")
        if not node.tag.startswith(_STANDARD):
            self.refuse(node, f"{node.tag} is not followed; put what it stands for here")
        return self._problems.check_escapes(self.place(node), str(node.value))

    def value(self, node: yaml.Node | None) -> Any:
        """What YAML makes of it, as the file's own product would get it."""
        if isinstance(node, yaml.ScalarNode):
            self.text(node)
        try:
            return node and self._constructor.construct_object(node, deep=True)
        except (yaml.YAMLError, ValueError, KeyError, AttributeError):
            self.refuse(node, "this is not a plain value; put it in quotes")
