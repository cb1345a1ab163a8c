"""A trained network in floating point, with its senones: what further training starts from."""

import io
import pickle
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch

from harklet_host.compiler.lexicon.phones import PHONES
from harklet_host.errors import HarkletError
from harklet_host.files import read_bytes, write_atomically
from harklet_host.learning.shipped.net import Net
from harklet_host.learning.shipped.recipe import Shape
from harklet_host.model.units import Units


@dataclass(frozen=True)
class Checkpoint:
    net: Net
    units: Units

    def save(self, path: Path) -> None:
        tying = torch.from_numpy(np.stack([self.units.first, self.units.second]))
        content = io.BytesIO()
        shape = asdict(self.net.shape)
        torch.save({"shape": shape, "tying": tying, "net": self.net.state_dict()}, content)
        write_atomically(path, content.getvalue())

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        try:
            saved = torch.load(io.BytesIO(read_bytes(path)))
            first, second = saved["tying"].numpy()
        except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError) as error:
            raise HarkletError(f"{path} is not a checkpoint like models/small.pt") from error
        net = Net(Shape(**saved["shape"]), len(saved["net"]["log_prior"]))
        net.load_state_dict(saved["net"])
        return cls(net, Units(PHONES, first, second))
