"""Rounding weights by their effect on a layer's output."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from harklet_host.learning.network import rounding

CODEBOOK = np.arange(-30, 31, 4, dtype=np.float32)


def alike_inputs(random, columns):
    """Neighbouring columns move together, as a spectrum's bands do."""
    return np.cumsum(random.normal(size=(500, columns)), axis=1).astype(np.float32)


@settings(max_examples=20)
@given(st.integers(0, 2**32 - 1))
def test_outputs_change_less_than_by_rounding_each_weight_alone(seed):
    random = np.random.default_rng(seed)
    inputs, free = alike_inputs(random, 48), random.normal(0, 9, (32, 48)).astype(np.float32)
    together = rounding.round_columns(free, CODEBOOK, rounding.covariance_of(inputs), 48)
    alone = CODEBOOK[rounding.nearest(free, CODEBOOK)]
    assert np.isin(together, CODEBOOK).all()
    assert (inputs @ (together - free).T).std() < 0.5 * (inputs @ (alone - free).T).std()


@settings(max_examples=20)
@given(st.integers(0, 2**32 - 1))
def test_rows_that_harm_alike_make_up_for_each_other(seed):
    random = np.random.default_rng(seed)
    inputs, slopes = alike_inputs(random, 24), alike_inputs(random, 32)
    free = random.normal(0, 9, (32, 24)).astype(np.float32)
    given = free, CODEBOOK, rounding.covariance_of(inputs), 24
    both = rounding.round_columns(*given, rounding.covariance_of(slopes))
    harm, plain_harm = (
        (slopes @ (codes - free) @ inputs.T).std()
        for codes in (both, rounding.round_columns(*given))
    )
    assert np.isin(both, CODEBOOK).all()
    assert harm < 0.6 * plain_harm


def test_weights_that_are_in_the_codebook_stay():
    random = np.random.default_rng(0)
    codes, spread = (
        random.choice(CODEBOOK, (16, 24)),
        rounding.covariance_of(alike_inputs(random, 24)),
    )
    assert (rounding.round_columns(codes, CODEBOOK, spread, 24) == codes).all()
