"""Which stage of listening each of the firmware's sources belongs to."""

from pathlib import Path

from harklet.kernel_language import Kernel
from harklet_host import resources

CAPTURE, FRONT_END, SCORER, SEARCH, DECISION, TABLE = STAGES = (
    "capture",
    "front end",
    "scorer",
    "search",
    "decision",
    "table",
)

# By a folder or a module at the firmware's top, or a module in `kernels`.
_NAMES = {
    CAPTURE: "__init__ capture listener report narrow decimation framing stream stages recognizer",
    FRONT_END: "frontend gate samples fft spectrum features",
    SCORER: "scorers network dense classic",
    SEARCH: "search beam advance recombination records",
    TABLE: "table",
}
_STAGE = {name: stage for stage, names in _NAMES.items() for name in names.split()}


def stage_of(source: Path) -> str:
    first, *rest = source.relative_to(resources.firmware()).with_suffix("").parts
    return _STAGE.get(rest[0] if first == "kernels" else first, DECISION)


def source_of(kernel: Kernel) -> Path:
    return Path(kernel.function.__code__.co_filename).resolve()
