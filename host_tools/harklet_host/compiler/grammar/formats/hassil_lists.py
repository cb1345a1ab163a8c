"""Home Assistant's lists: values with their context, ranges, and wildcards."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from math import isfinite
from typing import Any

import yaml
from hassil import ListReference, check_excluded_context, check_required_context, is_template

from harklet_host.compiler.grammar import limits
from harklet_host.compiler.grammar.formats.assembly import Assembly, filling, one_of
from harklet_host.compiler.grammar.formats.hassil_forms import CONTEXT, SLOT, Forms, either, just
from harklet_host.compiler.grammar.formats.yaml_document import Document
from harklet_host.compiler.grammar.problems import Place, nearest
from harklet_host.compiler.grammar.syntax import Given, Node, Range, Tag, Token

ORDINAL_ENDINGS = ("th", "st", "nd", "rd")
_FROM_THE_HOME = ("name", "area", "floor")  # Home Assistant fills these lists as it runs
_TENTHS = {"halves": 5, "tenths": 1}


@dataclass(frozen=True)
class Block:
    """What holds for one group of an intent's sentences."""

    lists: Mapping[str, yaml.Node]
    rules: Mapping[str, yaml.Node]
    required: dict[str, Any]
    excluded: dict[str, Any]
    copied: dict[str, str]  # the slot for each required key that has one
    watched: set[str]  # slots of which it matters whether a sentence fills them
    keywords: set[str]


def given(value: Any) -> Given | None:
    """None for what a slot cannot hold."""
    items = value if isinstance(value, list) else [value]
    if all(isinstance(v, str | int) or (isinstance(v, float) and isfinite(v)) for v in items):
        return tuple(value) if isinstance(value, list) else items[0]
    return None


class Lists:
    def __init__(self, assembly: Assembly, document: Document, block: Block) -> None:
        self._assembly = assembly
        self._document = document
        self._block = block

    def forms(
        self,
        reference: ListReference,
        ending: str,
        place: Place,
        template: Callable[[yaml.Node, str], Forms],
    ) -> Forms:
        """`ending` touches the list, as in {name}'s. `template` reads a value that is one."""
        name, document = reference.list_name, self._document
        slot = "" if reference.is_capture else reference.slot_name
        facts = [(SLOT, slot)] * (slot in self._block.watched)
        if name not in self._block.lists:
            if not (span := reference.get_inline_range()):
                return just(self._missing(name, place))
            return just(self._numbers(*span, 0, Fraction(1), slot, ending, place), *facts)
        parts = document.mapping(self._block.lists[name])
        if "values" in parts:
            values = document.items(parts["values"])
            self._assembly.spend(2 * len(values), place)
            return either(self._value(each, slot, ending, template) for each in values)
        if "range" in parts:
            return just(self._range(parts["range"], slot, ending, place), *facts)
        if not document.value(parts.get("wildcard")):
            document.refuse(self._block.lists[name], "a list has values:, range: or wildcard: true")
        cause = f"{{{name}}} is a wildcard, which stands for any words. List its values instead"
        return just(self._assembly.leave_out(cause, place))

    def _missing(self, name: str, place: Place) -> Node:
        cure = f"give its values, as in lists: {{{name}: {{values: [...]}}}}"
        if name in _FROM_THE_HOME:
            return self._assembly.leave_out(
                f"Home Assistant fills {{{name}}} itself; {cure}", place
            )
        close = nearest(name, self._block.lists)
        cure = f"did you mean {{{close}}}?" if close else cure
        self._assembly.problems.refuse(place, f"there is no list {{{name}}}; {cure}")

    def _value(
        self, node: yaml.Node, slot: str, ending: str, template: Callable[[yaml.Node, str], Forms]
    ) -> Forms:
        document, block, place = self._document, self._block, self._document.place(node)
        parts = {} if isinstance(node, yaml.ScalarNode) else document.mapping(node)
        said = node if isinstance(node, yaml.ScalarNode) else document.needed(node, "in")
        context = {
            key: document.value(v) for key, v in document.mapping(parts.get("context")).items()
        }
        text = document.text(said).strip()
        if not (
            text
            and check_required_context(block.required, context, allow_missing_keys=True)
            and check_excluded_context(block.excluded, context)
        ):
            return {}
        out = document.value(parts.get("out"))
        if is_template(text):
            forms = template(said, ending)
        else:
            forms = just(self._assembly.words(text + ending, place))
            out = text if out is None else out
        values = {block.copied[key]: value for key, value in context.items() if key in block.copied}
        values = {s: v.get("value") if isinstance(v, dict) else v for s, v in values.items()}
        values |= {slot: out} if slot else {}
        for name, value in values.items():
            if value is not None and given(value) is None:
                return just(self._assembly.leave_out(f"the slot {name} has no plain value", place))
            forms = {
                facts: filling(each, name, given(value), place) for facts, each in forms.items()
            }
        known = {(SLOT, name) for name in values if name in block.watched}
        known |= {(CONTEXT, key) for key in context if key in block.required}
        return either({facts | known: each} for facts, each in forms.items())

    def _range(self, node: yaml.Node, slot: str, ending: str, place: Place) -> Node:
        document = self._document
        parts = document.mapping(node)
        try:
            low, high = (int(document.value(document.needed(node, end))) for end in ("from", "to"))
            step = int(document.value(parts["step"])) if "step" in parts else 1
            factor = Fraction(str(float(document.value(parts.get("multiplier")) or 1)))
            tenths = _TENTHS[document.text(parts["fractions"])] if "fractions" in parts else 0
        except (ValueError, TypeError, KeyError, OverflowError):
            document.refuse(
                node, "from, to, step and multiplier are numbers, and fractions is halves or tenths"
            )
        return self._numbers(low, high, step, tenths, factor, slot, ending, place)

    def _numbers(
        self,
        low: int,
        high: int,
        step: int,
        tenths: int,
        factor: Fraction,
        slot: str,
        ending: str,
        place: Place,
    ) -> Node:
        """As in hassil, the fractions follow every whole number, the last one too."""
        if low > high or step < 1 or 10 * max(-low, high) > limits.MAX_NUMBER:
            self._assembly.problems.refuse(
                place, f"a range goes upwards, to {limits.MAX_NUMBER // 10:,} at most"
            )
        wholes = range(low, high + 1, step)
        if ending in ORDINAL_ENDINGS:
            self._assembly.spend(20 * len(wholes), place)
            ranks = [(n, Token(f"{n}{ending}", place)) for n in wholes if _ending_of(n) == ending]
            return one_of(Tag(said, slot, n, place) if slot else said for n, said in ranks)
        if not tenths:
            spans = [wholes]
        elif step == 1:
            spans = [range(10 * low, 10 * high + 10, tenths)]
        else:
            spans = [range(10 * low + n, 10 * high + 10, 10 * step) for n in range(0, 10, tenths)]
        said = one_of(Range(span, 1, place, 10 if tenths else 1, factor) for span in spans)
        if ending:
            return self._assembly.leave_out(f"'{ending}' cannot be joined to a number", place)
        return Tag(said, slot, None, place) if slot else said


def _ending_of(rank: int) -> str:
    return ORDINAL_ENDINGS[rank % 10 if rank % 10 < 4 and rank % 100 // 10 != 1 else 0]
