"""Decides which rules are intents, and what <WAKE>, <ALWAYS> and <CAREFUL> say of them."""

from harklet_host.compiler.grammar.automaton import Intent
from harklet_host.compiler.grammar.digraph import components
from harklet_host.compiler.grammar.modules import FREE_SPEECH, Linked, is_list
from harklet_host.compiler.grammar.problems import Place, Problems
from harklet_host.compiler.grammar.syntax import Choice, Reference, Rule, children

WAKE, ALWAYS, CAREFUL = "WAKE", "ALWAYS", "CAREFUL"


def _listed(rule: Rule | None, linked: Linked, problems: Problems) -> list[Rule]:
    if rule is None:
        return []
    found = []
    nodes = [rule.body]
    for node in nodes:
        if isinstance(node, Choice):
            nodes += children(node)
        elif isinstance(node, Reference):
            target = linked.targets.get(node)
            if target and target.name not in (WAKE, ALWAYS, CAREFUL):
                found.append(target)
            elif target or node.name in FREE_SPEECH or is_list(node.name):
                problems.error(node.place, f"<{node.name}> cannot be listed in <{rule.name}>")
        else:
            problems.error(
                getattr(node, "place", rule.place),
                f"<{rule.name}> lists intents, not words: "
                f"write public <stop> = stop; <{rule.name}> = <stop> | <another>;",
            )
    return found


def _unused(rules: list[Rule], linked: Linked) -> list[Rule]:
    """Rules that no other uses. Of those that only use each other, the first."""
    groups = components(rules, linked.uses.__getitem__)
    group_of = {rule: number for number, group in enumerate(groups) for rule in group}
    taken = {
        group_of[r] for rule in group_of for r in linked.uses[rule] if group_of[r] != group_of[rule]
    }
    found = []
    for rule in rules:
        if group_of[rule] not in taken:
            taken.add(group_of[rule])
            found.append(rule)
    return found


def choose_intents(linked: Linked, problems: Problems) -> dict[Rule, Intent]:
    """In the order of the file, after the wake phrase."""
    main = linked.modules[0]
    special = {rule.name: rule for rule in main.rules if rule.name in (WAKE, ALWAYS, CAREFUL)}
    wake = special.get(WAKE)
    always = _listed(special.get(ALWAYS), linked, problems)
    careful = _listed(special.get(CAREFUL), linked, problems)
    ordinary = [rule for rule in main.rules if rule.name not in special]
    unused = _unused([wake, *ordinary] if wake else ordinary, linked)
    chosen = {*([rule for rule in ordinary if rule.public] or unused), *always, *careful}
    for rule in unused:
        if rule.name.upper() in (WAKE, ALWAYS, CAREFUL) and rule is not wake:
            problems.warn(rule.place, f"did you mean <{rule.name.upper()}>, in capitals?")
        elif rule not in chosen and rule is not wake:
            problems.warn(rule.place, f"<{rule.name}> is never used; is it meant to be public?")
    for reference, target in linked.targets.items():
        if target in special.values():
            problems.warn(
                reference.place, f"<{target.name}> applies by itself; take it out of this rule"
            )
    intents = {wake: Intent(WAKE, wake=True)} if wake else {}
    names = set()
    for rule in dict.fromkeys([*ordinary, *always, *careful]):
        if rule in chosen:
            if rule.name in names and rule.place.source is not main.source:
                problems.error(rule.place, f"two intents are named <{rule.name}>; rename one")
            names.add(rule.name)
            intents[rule] = Intent(rule.name, always=rule in always, careful=rule in careful)
    if not intents and not problems.errors:
        problems.error(
            Place(main.source, 0),
            "the grammar is empty; write a phrase on each line, or public <name> = words;",
        )
    return intents
