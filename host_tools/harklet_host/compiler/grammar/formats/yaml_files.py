"""Tells Home Assistant's YAML from Rhino's."""

from harklet_host.compiler.grammar.formats import rhino
from harklet_host.compiler.grammar.formats.assembly import Assembly
from harklet_host.compiler.grammar.formats.yaml_document import Document


def read(assembly: Assembly) -> None:
    document = Document(assembly.source, assembly.problems)
    top = document.mapping(document.root)
    if "intents" in top or "conversation" in top:
        from harklet_host.compiler.grammar.formats import home_assistant  # it imports hassil

        home_assistant.read(assembly, document, document.mapping(top.get("conversation")) | top)
    elif "context" in top:
        rhino.read(assembly, document, top["context"])
    else:
        document.refuse(
            document.root,
            "this is neither Home Assistant's sentences, which stand under intents: and an "
            "intent's name, nor a Rhino context, which stands under context:, nor Vosk's "
            "phrases, which are a JSON array",
        )
