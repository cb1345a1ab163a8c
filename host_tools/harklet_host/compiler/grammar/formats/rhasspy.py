"""Rhasspy's sentences.ini, with the lists in the folder `slots` beside it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harklet_host import files
from harklet_host.compiler.grammar.formats.assembly import Assembly, Brackets
from harklet_host.compiler.grammar.formats.rhasspy_outputs import Item, Outputs
from harklet_host.compiler.grammar.limits import MAX_CHARACTERS
from harklet_host.compiler.grammar.problems import Place, Source, nearest
from harklet_host.compiler.grammar.syntax import Range
from harklet_host.errors import HarkletError

_PLAIN = r"[^][(){}<>|!\s]"
_TOKEN = re.compile(
    rf"<(?P<rule>[^<>]+)>|\{{(?P<tag>[^{{}}]+)\}}|:(?P<output>\([^()]*\)|{_PLAIN}*)"
    rf"|!(?P<converter>{_PLAIN}*)|(?P<word>(?:(?!:){_PLAIN})+)|\S"
)
_RANGE = re.compile(
    r"(?:\$rhasspy/number,|(?=[-\d]+\.\.))(-?\d{1,9})(?:\.\.|,)(-?\d{1,9})(?:,(\d{1,9}))?"
)
_BUILT_IN = {
    "rhasspy/days": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "rhasspy/months": "January February March April May June July August September October "
    "November December",
}

_Line = tuple[str, Place]


def read(assembly: Assembly) -> None:
    reader, outputs = _Reader(assembly), Outputs(assembly)
    for intent, (text, place) in reader.sentences:
        assembly.add(intent, outputs.node(reader.template(text, intent, place)), place)


def _lines(source: Source) -> Iterator[_Line]:
    for line in re.finditer(r"(?m)^[^\S\n]*([^#;\s].*)", source.text):
        text = re.split(r"\s[#;](?:\s|$)", line[1], maxsplit=1)[0]
        yield text.strip(), Place(source, line.start(1))


class _Reader:
    def __init__(self, assembly: Assembly) -> None:
        self._assembly = assembly
        self._problems = assembly.problems
        self._rules: dict[str, _Line] = {}  # by Intent.name
        self._made: dict[str, Item | None] = {}  # None while it is being made
        self.sentences: list[tuple[str, _Line]] = []
        intent = rule = ""
        for text, place in _lines(assembly.source):
            if section := re.fullmatch(r"\[([^][|]+)\]", text):
                intent, rule = section[1].strip(), ""
            elif not intent:
                self._problems.refuse(place, "sentences.ini begins with an intent: [LightOn]")
            elif "=" in text:
                name, _, body = text.partition("=")
                self._rules[rule := f"{intent}.{name.strip()}"] = body, place
            elif rule and place.column > self._rules[rule][1].column:
                self._rules[rule] = f"{self._rules[rule][0]} {text}", self._rules[rule][1]
            else:
                if text.startswith("["):
                    self._problems.warn(place, r"Rhasspy takes this for an intent; write \[ there")
                self.sentences.append((intent, (text, place)))
                rule = ""

    def template(self, text: str, intent: str, place: Place) -> Item:
        tokens = _TOKEN.finditer(text.replace("\\[", "["))
        return self._group(self._assembly.nest(tokens, "|", place), intent, place)

    def _group(self, brackets: Brackets, intent: str, place: Place) -> Item:
        ways = [self._sequence(parts, intent, place) for parts in brackets.alternatives]
        return Item(place, [*ways, []] if brackets.opener == "[" else ways)

    def _sequence(
        self, parts: list[Brackets | re.Match[str]], intent: str, place: Place
    ) -> list[Item]:
        items: list[Item] = []
        for part in parts:
            if isinstance(part, Brackets):
                items.append(self._group(part, intent, place))
            elif part["rule"]:
                items.append(self._rule(part["rule"].strip(), intent, place))
            elif part["word"]:
                items.append(self._word(part["word"], intent, place))
            elif part["output"] is not None:
                touches = items and not part.string[part.start() - 1].isspace()
                said = [items.pop()] if touches else []
                items.append(Item(place, [said], output=part["output"].strip("()").split()))
            elif not items or not part.lastgroup:
                self._problems.refuse(place, f"{part[0][:40]} is out of place, or never closed")
            elif part["tag"]:
                named, *converters = part["tag"].strip().split("!")
                slot, colon, output = named.partition(":")
                tagged = Item(place, [[items.pop()]], converters=converters, slot=slot.strip())
                items.append(
                    replace(tagged, output=output.strip("() ").split()) if colon else tagged
                )
            elif part["converter"]:
                items.append(Item(place, [[items.pop()]], converters=[part["converter"]]))
        return items

    def _word(self, word: str, intent: str, place: Place) -> Item:
        if span := _RANGE.fullmatch(word):
            low, high = sorted([int(span[1]), int(span[2])])
            if not (step := int(span[3] or 1)):
                self._problems.refuse(place, "a range's step is above 0")
            return Item(place, Range(range(low, high + 1, step), 1, place))
        if re.search(r"\d\.\.", word):
            self._problems.refuse(place, "a range is written 0..100, or with a step 0..100,5")
        if not word.startswith("$"):
            return Item(place, word)
        if word not in self._made:
            self._made[word] = None
            lines = self._slot_lines(word[1:], place)
            self._made[word] = Item(
                place, [[self.template(text, intent, at)] for text, at in lines]
            )
        return self._made[word] or self._problems.refuse(place, f"{word} holds itself")

    def _rule(self, name: str, intent: str, place: Place) -> Item:
        full = name if "." in name else f"{intent}.{name}"
        if full not in self._rules:
            close = nearest(full, self._rules)
            cure = f"did you mean <{close}>?" if close else f"define it, as in {name} = words"
            self._problems.refuse(place, f"there is no rule <{name}>; {cure}")
        if full not in self._made:
            self._made[full] = None
            text, at = self._rules[full]
            self._made[full] = self.template(text, full.rpartition(".")[0], at)
        return self._made[full] or self._problems.refuse(place, f"<{name}> holds itself")

    def _slot_lines(self, name: str, place: Place) -> list[_Line]:
        folder, program = Path(self._assembly.source.name).parent, name.partition(",")[0]
        if not re.fullmatch(r"\w[\w.-]{0,99}(/\w[\w.-]{0,99}){0,9}", program):
            self._problems.refuse(place, f"${name} must name a file inside the folder slots")
        path = folder / "slots" / program
        if name == program and path.is_file():
            try:
                text = files.decode_text(files.read_bytes(path, MAX_CHARACTERS), path)
            except HarkletError as error:
                self._problems.refuse(place, str(error))
            if not (lines := list(_lines(Source(str(path), text)))):
                self._assembly.leave_out(f"{path} is empty", place)
            return lines
        if name in _BUILT_IN:
            return [(word, place) for word in _BUILT_IN[name].split()]
        if name == program and not (folder / "slot_programs" / program).is_file():
            self._problems.refuse(place, f"there is no file {path}, for the values of ${name}")
        self._assembly.leave_out(f"${name} is a program. Save what it prints as {path}", place)
        return []
