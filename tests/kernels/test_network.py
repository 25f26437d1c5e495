"""The scorer against the formulas that it stands for."""

import math

import numpy as np
import pytest
from support.kit import reloaded

from edgerec.kernels.batch import INPUT_BOUND, Batch
from edgerec.recommend.blend.model import Model, contributions


def batch_of(inputs):
    batch = Batch(len(inputs), inputs.shape[1], 0)
    batch.input_array[:-1] = inputs
    return batch


def naive_scores(weights, inputs):
    units = weights[:, :-1] @ inputs
    return weights[:-1, -1] @ np.maximum(units[:-1], 0) + weights[-1, -1] * units[-1]


def scores(model, inputs):
    batch = batch_of(inputs)
    model.score(batch)
    return np.array(batch.scores)


@pytest.mark.parametrize("candidates", [1, 7, 48])
def test_scores_chances_and_contributions(candidates):
    rng, model = np.random.default_rng(0), Model(list("abcde"), {"a": 1})
    model.average[:-1, -1] = rng.normal(size=len(model.average) - 1)
    inputs = rng.normal(size=(5, candidates))
    batch, expected = batch_of(inputs), naive_scores(model.average, inputs)
    model.score(batch)
    assert list(batch.scores) == pytest.approx(expected, abs=1e-4)
    assert list(batch.chances) == pytest.approx(np.exp(expected - np.logaddexp.reduce(expected)), abs=1e-4)
    assert contributions(model.average, batch).sum(axis=0) == pytest.approx(expected, abs=1e-4)


def test_the_gradient_is_that_of_the_listwise_softmax_loss():
    rng, model = np.random.default_rng(0), Model(list("abcde"), {"a": 1})
    model.weights[:-1, -1] = rng.normal(size=len(model.weights) - 1)
    inputs, offsets = rng.normal(size=(5, 7)).astype(np.float32), rng.normal(size=7)

    def loss(weights):
        logits = naive_scores(weights, inputs) + offsets
        return np.logaddexp.reduce(logits) - logits[3]

    model.learn(batch_of(inputs), 3, offsets.tolist())
    steps = np.eye(model.weights.size).reshape(-1, *model.weights.shape) * 1e-6
    slopes = [(loss(model.weights + step) - loss(model.weights - step)) / 2e-6 for step in steps]
    # The linear term's own output weight stays at 1.
    assert model.gradient.ravel() == pytest.approx([*slopes[:-1], 0], abs=1e-4)


@pytest.mark.parametrize("poison", [math.nan, math.inf, -1e30])
def test_a_value_that_is_not_finite_cannot_poison_the_model(poison):
    rng, model = np.random.default_rng(0), Model(list("abc"), {"a": 1})
    for _ in range(200):
        batch = batch_of(np.vstack([rng.normal(size=(2, 5)), [[poison] * 5]]))
        batch.bound()
        assert np.abs(batch.input_array).max() <= INPUT_BOUND
        model.learn(batch, 2)
    assert np.isfinite(model.average).all()


def test_a_saved_model_opens_with_a_new_input_and_scores_as_before():
    rng, old = np.random.default_rng(0), Model(["a", "b", "gone"], {"a": 1})
    inputs = rng.normal(size=(3, 10))
    for _ in range(50):
        old.learn(batch_of(inputs), 3)
    new = reloaded(old, Model(["a", "added", "b"], {}))
    assert scores(new, inputs[[0, 2, 1]]) == pytest.approx(scores(old, inputs * [[1], [1], [0]]), abs=1e-5)


@pytest.mark.parametrize(("inputs", "chosen", "offsets"), [(4, 0, None), (3, 5, None), (3, -1, None), (3, 0, [0.0])])
def test_a_batch_that_does_not_fit_is_refused(inputs, chosen, offsets):
    with pytest.raises((IndexError, ValueError)):
        Model(list("abc"), {}).learn(Batch(inputs, 5, 0), chosen, offsets)
