"""Makes the codebook of other people's speech, which a model of own words learns to ignore.

python -m harklet_host.learning.shipped.general_speech LIBRISPEECH COMMON_VOICE models/general.npy
"""

import io
import random
from pathlib import Path

import click
import numpy as np

from harklet_host import audio
from harklet_host.files import write_atomically
from harklet_host.learning.bank import corpora
from harklet_host.learning.lloyd import lloyd
from harklet_host.learning.personal.extraction import Extractor
from harklet_host.learning.personal.takes import make_take
from harklet_host.model import filters
from harklet_host.model.packing_frontend import frontend_sections

ENTRIES = 1024
_RECORDINGS = 200  # of each corpus
_QUIETEST = 110  # an energy feature: 19 dB under the speech's peak

_folder = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("librispeech", type=_folder)
@click.argument("common_voice", type=_folder)
@click.argument("output")
def main(librispeech: Path, common_voice: Path, output: str) -> None:
    """An entry is three steps in a row, each the mean of its frames."""
    extractor, windows = Extractor(frontend_sections()), []
    for layout, root in ("librispeech", librispeech), ("common_voice", common_voice):
        found = [each for each in corpora.read(layout, root) if not corpora.held_out(each.speaker)]
        for said in random.Random(0).choices(found, k=_RECORDINGS):
            heard = extractor.extract(
                make_take("", ("speech",), audio.read(said.audio)[: 4 * audio.RATE])
            )
            steps = heard.features.reshape(len(heard.features), -1, filters.FEATURES).mean(axis=1)
            spoken = np.hstack([steps[:-2], steps[1:-1], steps[2:]])[heard.speech]
            windows.append(spoken[spoken[:, 2 * filters.FEATURES - 1] > _QUIETEST])
    content = io.BytesIO()
    entries = np.rint(lloyd(np.concatenate(windows), ENTRIES)).astype(np.uint8)
    np.save(content, entries.reshape(ENTRIES, 3, -1))
    write_atomically(output, content.getvalue())


if __name__ == "__main__":
    main()
