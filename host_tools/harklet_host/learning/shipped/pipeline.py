"""Trains a shipped model: alignments, network, codebook, calibration."""

from collections import defaultdict
from pathlib import Path

from harklet_host.compiler import grammar
from harklet_host.learning.calibration.calibrate import calibrate
from harklet_host.learning.calibration.scenes import Recordings
from harklet_host.learning.network.floating import FloatNetwork
from harklet_host.learning.network.objective import Objective
from harklet_host.learning.network.quantising import quantise
from harklet_host.learning.network.training import train
from harklet_host.learning.scenes.maker import Conditions
from harklet_host.learning.shipped.bootstrap import bootstrap
from harklet_host.learning.shipped.material import Material
from harklet_host.learning.shipped.recipe import Recipe
from harklet_host.model.acoustic import Model
from harklet_host.model.packing_frontend import frontend_sections
from harklet_host.model.packing_network import network_sections

_MOST_OF_A_SPEAKER = 40


def uncalibrated(recipe: Recipe, material: Material, work: Path) -> Model:
    bank, units = bootstrap(material, recipe, work)
    objective = Objective(units, bank.spoken_states())
    network = FloatNetwork.fresh(recipe.network, objective.log_prior)
    batches = material.batches(bank, Conditions(), recipe.spliced)
    train(network, objective, batches, recipe.training, work / f"{recipe.name}.npz")
    checkpoint = work / f"{recipe.name}-quantising.npz"
    integers = quantise(network, objective, batches, recipe.quantising, checkpoint)
    info = {"scorer": "network", "step_ms": 30, "senones": len(network.log_prior)}
    return Model(info, frontend_sections() + network_sections(integers), units)


def run(recipe: Recipe, root: Path, work: Path) -> Model:
    """Every stage is kept in `work`, so a second run goes on from the first."""
    root = root.resolve()  # the samples are kept by their paths
    material = Material.gather(recipe, root, work)
    model = uncalibrated(recipe, material, work)
    recordings = recordings_to_calibrate(recipe, root)
    largest = max(recipe.spliced, key=recipe.spliced.__getitem__, default=None)
    commands = grammar.load(largest).automaton if largest else None
    return calibrate(model, recordings, material.surroundings, commands, recipe.caution)


def recordings_to_calibrate(recipe: Recipe, root: Path) -> Recordings:
    by_speaker = defaultdict(list)
    for _, said in recipe.unheard(root):
        by_speaker[said.speaker].append((said.audio, said.text))
    speech = [said for own in by_speaker.values() for said in own[:_MOST_OF_A_SPEAKER]]
    talk = [(said.audio, said.text) for corpus in recipe.talk for said in corpus.read(root)]
    return Recordings(speech, talk)
