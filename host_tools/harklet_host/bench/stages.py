"""Which stage of listening each of the firmware's modules belongs to."""

CAPTURE, FRONT_END, SCORER, SEARCH, DECISION, TABLE = STAGES = (
    "capture",
    "front end",
    "scorer",
    "search",
    "decision",
    "table",
)

_MODULES = {
    CAPTURE: "listener report capture i2s pio narrow",
    FRONT_END: "frontend levels spectrum fft",
    SCORER: "network activations dense layers classic",
    SEARCH: "viterbi search beam advance records doubt",
    TABLE: "stages table loader graph model",
}
_STAGE = {module: stage for stage, modules in _MODULES.items() for module in modules.split()}


def stage_of(name: str) -> str:
    """Of a module or a kernel: "fft", "fft_thumb.transform"."""
    return _STAGE.get(name.replace(".", "_").partition("_")[0], DECISION)
