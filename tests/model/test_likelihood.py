"""The compiled likelihood against its definition, and its gradients against finite differences."""

from dataclasses import replace

import numpy as np
import pytest

from um2l.fitting.links.popularity import Popularity
from um2l.model.likelihood import PairLikelihood, TripletLikelihood
from um2l.model.reasons import Reasons
from um2l.model.steps import Steps

N_ITEMS, N_PAIRS, SIGNED = 30, 700, np.array([True, True, True, False, False])


def problem(kind, rank, seed):
    rng = np.random.default_rng(seed)
    steps, offsets = rng.normal(size=(5, N_PAIRS)), rng.random(5) * ~SIGNED
    pairs = rng.integers(N_ITEMS, size=(N_PAIRS, 2))
    weights = np.tile(rng.uniform(0.5, 2, N_PAIRS // 2), 2).astype("f4")
    rates, ones = rng.uniform(0.2, 2, N_PAIRS).astype("f4"), np.ones(N_PAIRS, "f4")
    packed = Steps.of(lambda block: steps[:, block], N_PAIRS, SIGNED, offsets)
    likelihood = kind(packed, pairs, N_PAIRS // 2, weights, rates, ones, 0 * ones)
    parameters = 0.4 * rng.normal(size=(3, 1 + rank, 5))
    parameters[:, 1:, ~SIGNED] = 0
    reasons = Reasons(parameters, rng.normal(size=3), leak=-1.5, miss=-1.0)
    return likelihood, steps, reasons, 0.5 * rng.normal(size=N_ITEMS)


def transcription(likelihood, steps, reasons, popularity):
    comparisons = steps.T**2 - likelihood.steps.offsets
    odds = np.full(N_PAIRS, np.exp(reasons.leak))
    for (roots, *rows), bias in zip(reasons.parameters, reasons.biases, strict=True):
        odds += np.exp(bias - comparisons @ roots**2 - sum((row @ steps) ** 2 for row in rows))
    first, second = popularity[likelihood.pairs.T]
    is_triplets, n = isinstance(likelihood, TripletLikelihood), likelihood.n_links
    odds *= np.exp(second if is_triplets else first + second)
    listed = odds / (1 + np.exp(reasons.miss) * odds)
    if is_triplets:
        return -likelihood.weights[:n] @ np.log(listed[:n] / (listed[:n] + listed[n:]))
    linked = listed / (listed + likelihood.rates)
    return -likelihood.weights @ np.log(np.append(linked[:n], 1 - linked[n:]))


def differences(function, point):
    nudges = 1e-6 * np.eye(point.size).reshape(-1, *point.shape)
    slopes = [(function(point + h) - function(point - h)) / 2e-6 for h in nudges]
    return np.reshape(slopes, point.shape)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("rank", [0, 4])
@pytest.mark.parametrize("kind", [PairLikelihood, TripletLikelihood])
def test_the_loss_and_its_gradient(kind, rank, seed):
    bare, steps, reasons, popularity = problem(kind, rank, seed)
    likelihood = bare.with_popularity(popularity)

    def loss(popularity=popularity, **changes):
        return transcription(bare, steps, replace(reasons, **changes), popularity)

    found = likelihood.gradient(reasons)
    assert found.value == pytest.approx(loss(), rel=1e-5)
    assert likelihood.loss(reasons) == pytest.approx(loss(), rel=1e-5)
    levels = np.append(reasons.biases, [reasons.leak, reasons.miss])
    by_levels = differences(lambda x: loss(biases=x[:3], leak=x[3], miss=x[4]), levels)
    by_parameters = differences(lambda x: loss(parameters=x), reasons.parameters)
    # Only signed steps, such as differences of numbers, mix with each other.
    is_free = np.ones(by_parameters.shape, bool)
    is_free[:, 1:, ~SIGNED] = False
    for ours, expected in (
        (found.by_parameters[is_free], by_parameters[is_free]),
        (found.by_levels, by_levels),
        (likelihood.by_item(found.by_pairs, N_ITEMS), differences(loss, popularity)),
    ):
        np.testing.assert_allclose(ours, expected, rtol=1e-3, atol=2e-3)


@pytest.mark.parametrize("shape", [2.0, np.inf])
def test_the_gradient_of_popularity_in_its_own_coordinates(shape):
    rng = np.random.default_rng(0)
    traits = [rng.normal(size=(N_ITEMS, width)) for width in (2, 3)]
    own, pull = rng.normal(size=(2, N_ITEMS))
    effects, information = {1: rng.normal(size=3), 0: rng.normal(size=2)}, rng.random(N_ITEMS)
    coordinates = Popularity(
        traits, own * (shape < np.inf), effects, {0: 0.5, 1: 2.0}, shape, information
    ).coordinates()

    def value(point):
        at = coordinates.popularity(point)
        prior = at.effects[0] @ at.effects[0] + at.effects[1] @ at.effects[1] / 4
        gamma = shape * (np.expm1(at.own) - at.own).sum() if shape < np.inf else 0
        return pull @ at.values + prior + gamma

    point = 0.1 * rng.normal(size=len(coordinates.start))
    nudges = 1e-2 * np.eye(len(point))  # the traits' products are in float32
    expected = [(value(point + h) - value(point - h)) / 2e-2 for h in nudges]
    slopes = coordinates.penalised(coordinates.popularity(point), pull)[1]
    np.testing.assert_allclose(slopes, expected, rtol=1e-2, atol=1e-2)
