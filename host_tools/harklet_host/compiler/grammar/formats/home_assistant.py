"""Home Assistant's sentences: intents, each with blocks of sentences, slots and context."""

from collections import ChainMap
from collections.abc import Mapping
from typing import Any

import yaml
from hassil import check_excluded_context, check_required_context

from harklet_host.compiler.grammar.formats.assembly import Assembly, in_turn, one_of
from harklet_host.compiler.grammar.formats.hassil_forms import CONTEXT, KEYWORD, SLOT, Facts
from harklet_host.compiler.grammar.formats.hassil_lists import Block, Lists, given
from harklet_host.compiler.grammar.formats.hassil_templates import Templates
from harklet_host.compiler.grammar.formats.yaml_document import Document
from harklet_host.compiler.grammar.problems import Place
from harklet_host.compiler.grammar.syntax import NULL, VOID, Choice, Node, Tag, Token
from harklet_host.compiler.lexicon.word_lists import FILLERS, OPENING_WORDS

# Of two meanings, Home Assistant takes the one with the longest name.
_RANKED = ("name", "area", "floor")
_NEXT_BEST = 0.88  # as a weight: an eighth of a nat


def read(assembly: Assembly, document: Document, top: dict[str, yaml.Node]) -> None:
    if named := top.get("language"):
        assembly.module.language = Token(document.text(named), document.place(named))
    reader = _Reader(assembly, document, top)
    before, after = _skipped(assembly, document, document.items(top.get("skip_words")))
    for intent, node in document.mapping(top.get("intents")).items():
        if isinstance(node, yaml.SequenceNode):  # as under conversation: in configuration.yaml
            found = reader.block({"sentences": node})
        else:
            blocks = document.items(document.needed(node, "data"))
            for block in blocks:
                document.needed(block, "sentences")
            found = [each for block in blocks for each in reader.block(document.mapping(block))]
        sentences = one_of(in_turn([sentence, _preference(facts)]) for facts, sentence in found)
        assembly.add(intent, in_turn([before, sentences, after]), document.place(node))


def _preference(facts: Facts) -> Node:
    """A weight at a sentence's end, where it keeps no two sentences from sharing their words."""
    named, *placed = ((SLOT, slot) in facts for slot in _RANKED)
    rank = any(placed) if named else 2
    return Choice((NULL, VOID), (_NEXT_BEST**rank, 1)) if rank else NULL


def _skipped(assembly: Assembly, document: Document, nodes: list[yaml.Node]) -> tuple[Node, Node]:
    """What may stand before a sentence, and after it. "Can you" only ever opens one."""
    before, after = [], []
    for node in nodes:
        if (text := document.text(node).strip().lower()) not in FILLERS:
            before.append(assembly.words(text, document.place(node)))
            if text.partition(" ")[0] not in OPENING_WORDS:
                after.append(before[-1])
    return one_of([NULL, *before]), one_of([NULL, *after])


class _Reader:
    def __init__(self, assembly: Assembly, document: Document, top: dict[str, yaml.Node]) -> None:
        self._assembly = assembly
        self._document = document
        self._lists = document.mapping(top.get("lists"))
        self._rules = document.mapping(top.get("expansion_rules"))
        self._context = self._values(top.get("intent_context"))  # where the board stands
        self._templates = Templates(assembly, document)

    def _values(self, node: yaml.Node | None) -> dict[str, Any]:
        return {
            key: self._document.value(each) for key, each in self._document.mapping(node).items()
        }

    def block(self, parts: dict[str, yaml.Node]) -> list[tuple[Facts, Node]]:
        document = self._document
        defaults = self._values(parts.get("slots"))
        required = self._values(parts.get("requires_context"))
        excluded = self._values(parts.get("excludes_context"))
        if not check_excluded_context(excluded, self._context) or not check_required_context(
            required, self._context, allow_missing_keys=True
        ):
            return []
        copied = {
            key: wish["slot"] if isinstance(wish["slot"], str) else key
            for key, wish in required.items()
            if isinstance(wish, Mapping) and wish.get("slot")
        }
        keywords = {
            document.text(n).casefold() for n in document.items(parts.get("required_keywords"))
        }
        block = Block(
            ChainMap(document.mapping(parts.get("lists")), self._lists),
            ChainMap(document.mapping(parts.get("expansion_rules")), self._rules),
            required,
            excluded,
            copied,
            {*defaults, *copied.values(), *_RANKED},
            keywords,
        )
        self._templates.begin(block, Lists(self._assembly, document, block))
        found = []
        for template in document.items(parts["sentences"]):
            place = document.place(template)
            for facts, said in self._templates.sentence(template).items():
                if not keywords or KEYWORD in facts:
                    found.append(
                        (facts, in_turn([said, self._ending(block, facts, defaults, place)]))
                    )
        return found

    def _ending(self, block: Block, facts: Facts, defaults: dict[str, Any], place: Place) -> Node:
        """The slots that no word fills."""
        values = {}
        for key in block.required:
            if (CONTEXT, key) not in facts:
                if key not in self._context:
                    return self._assembly.leave_out(
                        f"it requires the context '{key}'. Give that to the values of its list, or "
                        f"to the whole file, as in intent_context: {{{key}: ...}}",
                        place,
                    )
                if key in block.copied:
                    value = self._context[key]
                    values[block.copied[key]] = (
                        value.get("value") if isinstance(value, dict) else value
                    )
        tags = []
        for slot, value in (defaults | values).items():
            if (SLOT, slot) not in facts:
                if (plain := given(value)) is None:
                    return self._assembly.leave_out(f"the slot {slot} has no plain value", place)
                tags.append(Tag(NULL, slot, plain, place))
        return in_turn(tags)
