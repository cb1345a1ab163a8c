"""Trains a shipped model: corpora, labels, network, codebook, calibration."""

from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import torch

from harklet_host.learning.calibration.calibrate import calibrate
from harklet_host.learning.calibration.scenes import Recordings
from harklet_host.learning.shipped import spectra, speech
from harklet_host.learning.shipped.augment import Sounds
from harklet_host.learning.shipped.bootstrap import (
    Labels,
    Material,
    bootstrap,
    labels_loss,
    relabel,
)
from harklet_host.learning.shipped.checkpoint import Checkpoint
from harklet_host.learning.shipped.fit import fit
from harklet_host.learning.shipped.net import Net
from harklet_host.learning.shipped.quantise import Quantised
from harklet_host.learning.shipped.recipe import Recipe, held_out
from harklet_host.learning.shipped.reshaping import reshaped
from harklet_host.model.acoustic import Model
from harklet_host.model.packing_frontend import frontend_sections
from harklet_host.model.packing_network import network_sections

_MOST_OF_A_SPEAKER = 40


def gather(recipe: Recipe, root: Path, work: Path) -> Material:
    heard = [
        (utterance, corpus.weight)
        for corpus in recipe.speech
        for utterance in corpus.read(root)
        if not held_out(utterance.speaker)
    ]
    spoken = spectra.load("speech", [utterance.audio for utterance, _ in heard], work / "spectra")
    sounds = recipe.sounds(root)
    noise = spectra.load("noise", sounds, work / "spectra")
    noise_rows = np.concatenate([noise.rows(sound) for sound in sounds])
    return Material(speech.recordings(heard, spoken), Sounds(noise.frames, noise_rows))


def quantise(net: Net, recipe: Recipe, material: Material, labels: Labels, work: Path) -> Model:
    """The model, as yet with no calibration."""
    batches = partial(material.batches, labels.aligned)
    quantised = Quantised(net, material.typical(labels.aligned), recipe.tuning.batches)
    checkpoint = work / f"{recipe.name}-tuning.pt"
    fit(quantised, net.delay, labels_loss(labels), batches, recipe.tuning, checkpoint)
    info = {"scorer": "network", "step_ms": 30, "senones": len(net.log_prior)}
    return Model(info, frontend_sections() + network_sections(quantised.integers()), labels.units)


def _carried_on(
    earlier: Checkpoint, recipe: Recipe, material: Material, labels: Labels
) -> Net | None:
    """The network to start from, if its blocks are those of the recipe."""
    old, new = earlier.net.shape, recipe.network
    if (old.channels, old.delays) != (new.channels, new.delays) or new.narrow > old.narrow:
        return None
    if old == new and recipe.senones == len(earlier.net.log_prior):
        return earlier.net
    torch.manual_seed(0)
    states, log_prior = [each.states for each in labels.aligned], labels_loss(labels).log_prior
    return reshaped(earlier, new, labels.units, states, log_prior, material.typical(labels.aligned))


def run(recipe: Recipe, root: Path, work: Path) -> Model:
    """Every stage is kept in `work`, so a second run goes on from the first."""
    root = root.resolve()  # the spectra are kept by their paths
    material, start = gather(recipe, root, work), None
    if recipe.start:
        earlier = Checkpoint.load(recipe.start)
        labels = relabel(material, earlier, recipe.senones, work / recipe.name)
        start = _carried_on(earlier, recipe, material, labels)
    else:
        folder = work / f"{recipe.senones}-senones"
        labels = bootstrap(material, recipe.senones, recipe.aligner_batches, folder)
    progress = work / f"{recipe.name}.pt"
    net = material.train(recipe.network, labels, recipe.training, progress, start)
    Checkpoint(net, labels.units).save(work / f"{recipe.name}-float.pt")
    model = quantise(net, recipe, material, labels, work)
    return calibrate(model, recordings_to_calibrate(recipe, root), recipe.caution)


def recordings_to_calibrate(recipe: Recipe, root: Path) -> Recordings:
    by_speaker = defaultdict(list)
    for _, said in recipe.unheard(root):
        by_speaker[said.speaker].append((said.audio, said.text))
    speech = [said for own in by_speaker.values() for said in own[:_MOST_OF_A_SPEAKER]]
    talk = [(said.audio, said.text) for corpus in recipe.talk for said in corpus.read(root)]
    return Recordings(speech, talk, recipe.sounds(root))
